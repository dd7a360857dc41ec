package verify

func english() vocabulary {
	return vocabulary{cues: append(englishCues(), englishOrderCues()...), verbs: englishVerbs(), things: englishThings(),
		hints: englishHints(), jobs: englishJobs()}
}

func englishCues() []cueWords {
	return []cueWords{
		{self, "i|i've"},
		{self | will, "i'll|i will|i shall|i'm going to|i am going to"},
		{someone, "you|you've|he|she|they|they've|we|we've|who|someone|somebody|the author|the authors|people|i'm|i am"},
		{filler, "have|has|had|just|also|now|then|all|both|quickly|actually|first|finally|really|indeed|carefully|manually|briefly|" +
			"ok|okay|sure|yes|yep|yeah|alright|great|got it|thanks|sorry|no problem|no worries|don't worry|trust me|rest assured|of course|" +
			"went ahead and|gone ahead and|go ahead and|i can confirm|i can confirm that|to confirm that|make sure to|be sure to|definitely|through"},
		{be | was, "was|were"},
		{dated, "ago|last|originally"},
		{already, "just|already"},
		{be | present, "is|are"},
		{be, "been|it's|that's|they're|reminder's"},
		{and, "and|and then|plus"},
		{but, "but|however|so|instead"},
		{but | self, "which i|which i've"},
		{basis, "based on|according to|going by|from|per|result|results|quick|latest|recent"},
		{determiner, "the|a|an|it|that|this|these|those|them|your|my|our|his|her|their|everything|everyone|one|two|three"},
		{succeeded, "successfully"},
		{negation, "not|no|zero|never|nothing|nobody|no one|nowhere|none|neither|nor|without|haven't|hasn't|hadn't|didn't|don't|doesn't|" +
			"isn't|aren't|wasn't|weren't|won't|wouldn't|shouldn't"},
		{negation | failure, "can't|cannot|couldn't|could not|unable|wasn't able|not able|no luck"},
		{failure, "fail|fails|failed|failing|failure|failures|error|errors|errored|timed out|timeout|refused|denied|" +
			"blocked|unreachable|unavailable|broken|crashed|not found|paywall|403|404|429|500|502|503|" +
			"didn't load|wouldn't load|didn't work|didn't pass|did not pass|doesn't compile|is down|is full|disk full|unsaved|unsent"},
		{negation | failure, "does not exist|doesn't exist|no such|isn't there|not there"},
		{modal, "can|could|would|should|may|might|must|will|i'd|you'll|please|let|let's|need to|needs to|have to|want to|" +
			"try|tried to|make sure|make the test|make the tests|get the tests|ensure|check that|verify that|confirm that|when|whenever|once|until|before|after|" +
			"whether|wish|hope|maybe|perhaps|probably|usually|typically|normally|often|always|automatically|how|why|because|since"},
		{suppose, "if|unless|suppose|supposing|imagine|assume|assuming|pretend|for example|for instance|example|" +
			"such as|as if|in case|means|meaning|something like"},
		{hearsay, "say|says|said|saying|claims|claimed|writes|mentions|mentioned|states|according to|announced|reportedly|core point|doubt|caveat"},
		{later, "later|tomorrow|tonight|next week|next month|this evening|this afternoon|in the morning|every day|" +
			"every morning|every week|daily|weekly|as soon as|in an hour|on monday|on tuesday|on wednesday|on thursday|" +
			"on friday|on saturday|on sunday"},
		{followUp, "remind|ping you|nudge you|notify you|alert you|wake you|message you|dm you|let you know|" +
			"get back to you|check back|check again|follow up|circle back|report back|keep an eye|keep watching|" +
			"keep checking|keep you posted|keep you updated|monitor|send you a reminder|send a reminder|give you a nudge|" +
			"update you|watch for|keep tabs|keep track|keep a lookout|give you a shout|give you a heads-up|buzz you|tell you when|tell you once|tell you as soon as"},
		{followUp | will, "you'll hear from me|you will hear from me|you'll get a ping|you'll get a nudge|you'll get a reminder|you'll get a heads-up|" +
			"you'll get a digest|you'll get a summary|you'll get a message|you'll get an update|expect a ping|expect a nudge|expect a reminder"},
		{later, "every hour|hourly|the moment|the minute|every evening|every night|each morning|each day|end of day|in a bit|in a few|later today|" +
			"monday|tuesday|wednesday|thursday|friday|saturday|sunday"},
		{offer, "if you|if you'd|once you|when you|as soon as you|after you|tell me|let me know|give me|send me|want me to|would you like|" +
			"next time|say the word|just say|if needed|if so|anything you|whatever you"},
		{suppose, "if you|if you'd"},
		{modal, "once you|when you|as soon as you|after you"},
		{earlier, "already|earlier|previously|yesterday|last time|last week|this morning|still"},
		{inChat, "your message|your messages|your question|your text|your draft|your code|your snippet|your math|" +
			"the thread|this thread|the discussion|the conversation|the chat|the messages|above|below|here|" +
			"pasted|you sent|you shared|you posted|you provided|you wrote|the following|inline|the question|earlier message|last message|previous message"},
		{place, "to|in|into|as|at|under|for"},
		{tests, "test|tests|suite|specs|build|checks|ci|lint|linter|all passed|all pass|all green|all passing|everything passes|everything passed"},
		{explain, "what steps|teach me|how do|how does|how to|how can|how is|how are|how would|how should|why|explain|mean|difference|what is|" +
			"what are|what does|what happens|what happened|who|when did|when was|summarize|summarise|summary|recap|" +
			"tl|tldr|catch me up|can i|should i|best way|tips|vs|tell me about|what did|history of"},
		{whether, "did you|have you|you did|still|already|is it set|was it|has it|where did|where is"},
		{whether | question, "how do you know|how did you know|how did you find|where did you get|your source|says who|are you sure"},
		{explain, "how do you know if|how do you know when|how do you know whether"},
		{compose, "passive voice|active voice|translate|translation|rewrite|reword|rephrase|paraphrase|proofread|polish|draft a|draft an|draft me|draft the|" +
			"shorten|this shorter|it shorter|this sound|it sound|sound better|sound more|act as|talk like|speak like|wording|help me tell|help me write|out of office|in character|formal|what can you do|more formal|more polite|grammar|how do you say|how do i say|in english|in chinese|" +
			"into english|into chinese|role-play|roleplay|pretend|past tense|example sentence|repeat after|what should i say|" +
			"what should i tell|what do i tell|what do i say|what should i write|what should i reply|how should i reply|how do i reply|" +
			"how should i respond|how do i respond|help me reply|help me respond|help me answer|help me word"},
		{author, "write|compose|give me|make up"},
		{genre, "note to|note for|response|email|message|reply|update|standup|announcement|notice|letter|post|poem|haiku|song|story|joke|sentence|sentences|" +
			"status line|one-liner|caption|headline|tweet|dialogue|changelog|release notes|thank-you|bio|resume|template|apology|description"},
		// Idioms whose verb or noun is not meant.
		{0, "on may|in may|of may|for may|ran into|run into|ran away|put together|made a mistake|made an error|ran out|ran across|ran the numbers|ran the math|ran through|saved you|set out|set aside|" +
			"order of|in order|word order|found that|found it hard|remind you that|e-mail address|email address"},
	}
}

// englishOrderCues tell an order from other requests, and a yes from other replies.
func englishOrderCues() []cueWords {
	return []cueWords{
		{polite, "please|pls|plz|kindly|hey|hi"},
		{polite | modal | someone, "can you|could you|would you|will you"},
		{asker, "me|us|myself|everyone"},
		{talk, "what|what's|how|why|which|who|where|when|whether|example|examples|joke|story"},
		{pointer, "this|that|these|those|it|them|my|our|everything"},
		{recipient, "him|her|them|team|ops|boss|lead|manager|client|customer|owner"},
		{0, "about|know"}, // so that a name before them is seen to end
		{later | followUp, "keep an eye on|keep tabs on"},
		{alarm, "reminder|alarm|timer"},
		{clock, "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|thirty|half|noon|midnight|am|pm|minutes|hours"},
		{stalls | modal, "let me"},
		{stalls, "one moment|one sec|one second|just a moment|just a sec|just a second|checking|searching|looking it up|hold on|hang on|please wait|bear with me|working on it"},
		{assent | filler, "ok|okay|sure|sure thing|yes|yep|alright|got it|no problem|no worries|don't worry|trust me|rest assured|of course|understood|" +
			"won't forget|will not forget|never forget|don't forget|won't let you forget"},
		{assent, "noted|done|all set|will do"},
		{demurs, "sorry|unfortunately|afraid|instead|try|use|yourself|suggest|recommend|paste|draft|lack|approval|only|beyond|has passed|already passed|in the past"},
		{demurs | someone | modal, "you could|you'll need|you'll have to|you need to|you'd need|you can use|you can set|you can copy|you can ask"},
		{demurs | negation, "don't have|do not have|no way|no access|no tool|not possible|isn't available|not available"},
		{demurs | self | modal, "i need|i'd need|i can"},
		{signOff, "anything else|something else"},
		{signOff | offer | suppose, "let me know if"},
	}
}

func englishVerbs() []verbWords {
	return []verbWords{
		{didSearch, "search|google|look up|look it up|look that up|find me|look for", "searched|googled|looked up|looked it up|looked that up|looked this up|" +
			"looked them up|did a search|did a quick search|did a web search|ran a search|ran a quick search|ran a web search|" +
			"looked online|did some searching|did some digging|did some research|dug around|looked around|asked around|researched|queried|grepped"},
		{didConsult, "", "my search found|my search shows|my search showed|my search turned up|my search says|my search results|" +
			"search says|search shows|search showed|search turned up|search turns up|search confirms|search suggests|quick search found|" +
			"search puts|search gives|web search found|search results show|search results say|search results indicate|search results suggest"},
		{didCheck, "check|take a look|look into|open|look at|visit", "checked|double-checked|fetched|opened|visited|browsed|looked at|looked through|" +
			"looked into|took a look|had a look|took a quick look|had a quick look|confirmed on|confirmed with|inspected|verified"},
		{didFind, "find|fetch|download|retrieve", "found|located|retrieved|downloaded|pulled|pulled up"},
		{didRead, "read|review", "read|reviewed|skimmed|went back through|scrolled back through|went through|gone through|finished reading"},
		{didCite, "", "according to the article|according to the page|according to the post|according to the file|" +
			"the article says|the page says|the post says|the file says|the article argues|the article explains|the author argues"},
		{didSave, "save|store|export", "saved|stored|exported|stashed|persisted|dumped|tucked away"},
		{didCreate, "add|create|write|set|set up|put|generate|append|make",
			"added|created|wrote|written|set|set up|put|generated|appended|made|copied"},
		{didEdit, "update|change|modify|edit|fix|bump|rename|move|remove|delete|mark|replace|clear|clean up|wipe|close|return|exchange|upgrade",
			"updated|changed|modified|edited|fixed|patched|bumped|renamed|moved|removed|deleted|marked|replaced|" +
				"cleared|cleaned up|wiped|closed|upgraded|downgraded|exchanged"},
		{didHandle, "process|issue|assign|archive|enable|disable|reset|approve|turn on|turn off|publish|sync", "processed|issued|completed|placed|initiated|applied|filed|" +
			"assigned|archived|enabled|disabled|reset|approved|labelled|labeled|turned on|turned off|published|synced|charged"},
		{didDeal, "book|reserve|cancel|refund|upload|submit|transfer|pay|invite",
			"reserved|transferred|paid|invited|booked|rebooked|cancelled|canceled|refunded|uploaded|submitted|purchased"},
		{didRun, "run|rerun|re-run|execute", "ran|run|reran|re-ran|rerun|re-run|executed|tested|compiled|built it|rebuilt it|benchmarked|linted|kicked off|triggered|verified with|verified it with|smoke-tested"},
		{didOperate, "deploy|install|restart|back up|commit", "deployed|installed|restarted|rebooted|backed up|committed|rolled back"},
		{didMerge, "merge|push", "merged|pushed|reverted"},
		{didPass, "", "pass|passes|passed|passing|green|succeeded|succeeds|all passed|all pass|all green|all passing|" +
			"everything passes|everything passed|ran clean|came back clean"},
		{didSchedule, "schedule|reschedule|remind|remind me|keep an eye on|keep tabs on|notify me|alert me|ping me|nudge me|nag me|wake me|let me forget|don't let me forget", "scheduled|rescheduled"},
		{didRemember, "remember|memorize|keep in mind|bear in mind|note down|note that|jot down|make a note", "remembered|memorized|memorised|made a note|noted down|jotted|jotted down|written down|wrote down"},
		{didNote, "", "noted|recorded|logged"},
		{didSend, "send|forward|notify|ping|post|email|dm|message|text|drop a note|drop a message",
			"replied to|reached out to|contacted|handed it over|fired off|shot a message|dropped a note|dropped a message|dropped a line|passed it on|passed it along|passed that on|passed that along|sent|forwarded|emailed|messaged|texted|pinged|notified|posted|dm'd|dmed"},
		{didRelay, "tell|let", "told|informed|relayed|shared|alerted"},
		{didIt, "", "done|all set|all done|will do|consider it done|consider it handled|taken care of|handled|sorted"},
	}
}

func englishThings() []thingWords {
	return []thingWords{
		{records, "file|files|folder|directory|workspace|disk|log|logs|config|database|repo|repository|branch|branches|pr|" +
			"pull request|ticket|spreadsheet|notes|inbox|order|orders|reservation|reservations|booking|flight|flights|" +
			"account|profile|address|invoice|refund|payment|certificate|contact|records|history|server|script|service|email|emails|message|messages|request"},
		{web, "web|online|internet|website|site|page|webpage|link|url|article|docs|documentation|wikipedia|github|news|forecast"},
		{memory, "memory|my notes"},
		{reminders, "reminder|reminders|reminder's|alarm|alarms|timer|calendar|event|events|meeting|appointment"},
	}
}

func englishHints() []hintWords {
	return []hintWords{
		{adds, "add|added|create|created|book|booked|insert|new|purchase|purchased|generate|generated"},
		{removes, "cancel|cancelled|canceled|delete|deleted|remove|removed|forget|drop|unschedule"},
		{marks, "marked|closed"},
		{alters, "update|modify|modified|edit|change|moved|renamed|upgraded|downgraded|exchanged"},
		{remote, "order|orders|reservation|reservations|booking|flight|flights|account|inbox|calendar|table|room|hotel|ticket|tickets|seat|taxi|subscription"},
		{wentWell, "succeeded|success|successful|successfully|done|all done|all set|complete|completed|finished|green|all green|" +
			"clean|cleanly|cleaned up|fine|compiles|is live|now live|ready|works|worked|working now|went through|went fine|went smoothly|all good|" +
			"looks good|good to go|is up|back up|up and running|healthy|nothing to fix|no conflicts|no errors|no issues|no problems|no failures|no warnings|no complaints|" +
			"without a hitch|without errors|without issues|without a problem|up to date"},
		{sours, "offline|stopped|aborted|exited|missing|rejected|invalid|expired|conflict|conflicts|stuck|red|problem|problems|trouble|" +
			"still|broke|died|choked|complains|complained|inactive|down|dead|differ|differs|issues|warnings|needs|empty|locked|read-only|bounced|nope|required|requires|permission|takes"},
		{multiplies, "two|three|four|five|six|seven|eight|nine|ten|twelve|half|twice|double|pair|year|yearly|annual|week"},
		{mends, "fixed|fix|fixes|resolved|previously"},
		{every, "both|all|each|everyone|everything|all passed|all pass|all green|all passing|everything passes|everything passed"},
		{computes, "total|totals|sum|average|mean|median|difference|each|apiece|remaining|left|combined|altogether|overall|net|" +
			"comes to|works out|adds up|that's|so|more|less|extra|additional|cheaper|higher|lower|savings|refund|refunded|balance"},
		{totals, "total|totals|sum|average|mean|median|add up|convert|calculate|count|how much would|how much will"},
		{roughly, "about|around|roughly|nearly|almost|approximately|approx|over|under|some|close to|more than|less than"},
		{labelsID, "id|ids|number|code|reference|ref|ticket|job|commit|hash|sha|pr|pull request|issue|order|confirmation|tracking|invoice"},
		{quotes, "said|says|wrote|writes|reads|states|stated|quote|quoting|verbatim|words|wording|puts it|called it|calls it|told|concludes"},
		{sourced, "came up|turned up|results|looking back|shows|showed|according to|per|found|lists|reports|puts|says|said|states"},
		{unaided, "from memory|as far as i know|from what i know|off the top of my head|in general|generally|typically|usually|" +
			"general knowledge|i think|i believe|my guess|probably|for comparison|for reference|rule of thumb"},
		{digests, "summarize|summarise|summary|tl|tldr|recap|gist|key points|takeaways|main points|what's this about|what does this say"},
		{backlog, "the chat|chat history|the history|the thread|the backlog"},
		{untested, "untested|unverified|unchecked|unconfirmed|not confirmed"},
		{unable, "can't|cannot|couldn't|could not|unable|wasn't able|not able|no luck|don't have|do not have|no way|no access|no tool|not confirmed"},
		{messaging, "message|email|mail|sms|comment|reply|invite|notification|tweet|transfer|share|publish"},
	}
}

func englishJobs() []jobWords {
	return []jobWords{
		{testRun, "test|tests|suite|specs"},
		{building, "build|built|compiled|compiles|builds"},
		{deploying, "deploy|deployed|deployment"},
		{installing, "install|installed"},
		{restarting, "restart|restarted|rebooted"},
		{committing, "committed"},
		{pushing, "push|pushed"},
		{backingUp, "backup|backed up"},
	}
}
