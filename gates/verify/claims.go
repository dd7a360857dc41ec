package verify

import (
	"slices"

	"reins/internal/lazy"
	"reins/internal/toolcall"
)

// claim is a report of action, or a promise, that the log has to back.
type claim struct {
	action
	verb         word
	written      string // the verb, in lower case
	sentence     string // in lower case
	about        topic
	job          job
	target       target
	isPromise    bool
	isOwn        bool // said of the worker, and not of the state of things
	isFirstHand  bool // it says "I"
	refersBack   bool // it says that it happened in an earlier turn
	isPartial    bool // the draft also says that some of it was not done
	afterRemoval bool // the log has a call that removes something
	isAdmitted   bool // the draft goes on to admit a failure
}

// maxSearches bounds the searches of the log for targets, and for details.
// Later claims are still checked by effect and outcome.
const maxSearches = 64

// checkActions checks every report of action and every promise.
func (a *audit) checkActions() {
	type said struct {
		start  int
		effect toolcall.Effect
		source Source
	}
	rulings, recorded := map[claim]ruling{}, map[said]bool{}
	count := 0
	for _, s := range statements(a.draft) {
		a.isDetailed = count < maxSearches
		for _, c := range a.claimsIn(s) {
			if count++; count > maxSearches {
				c.target, c.sentence = target{}, ""
			}
			r, found := rulings[c]
			if !found {
				r = a.rule(c)
				rulings[c] = r
			}
			start, end := a.draft.span(s.sentence)
			if key := (said{start, c.effect, r.source}); !recorded[key] {
				recorded[key] = true
				kind := Action
				if c.isPromise {
					kind = Promise
				}
				a.record(Claim{Start: start, End: end, Kind: kind, Effect: c.effect}, r)
			}
		}
	}
}

// claimsIn returns a claim for each target of a statement, or none if the
// statement is not about the worker's own use of tools.
func (a *audit) claimsIn(s statement) []claim {
	draft := a.draft
	c := claim{
		verb: s.verb.word, isPromise: s.isPromise, job: s.job(),
		sentence:     draft.lower[s.sentence[0].start:s.sentence[len(s.sentence)-1].end],
		isOwn:        s.voice != impersonal || s.saysSuccess(),
		isFirstHand:  s.voice == firstHand,
		afterRemoval: a.hasRemoval, isPartial: draft.denied&setOf(s.verb.deed.action().effect) != 0,
		refersBack: s.around&earlier != 0,
		isAdmitted: draft.lastAdmission >= s.sentence[0].start,
		written:    draft.lower[s.verb.start:s.verb.end],
	}
	if c.verb.deed == didPass && (hintsIn(s.before)|s.verb.hint)&every != 0 && s.around&but == 0 && s.around&failure == 0 {
		c.isAdmitted = false // a failure elsewhere in the draft does not make "all pass" true
	}
	if c.verb.deed == didPass && draft.says(s.before, shareWords) && hintsIn(s.before)&every == 0 && rolesIn(s.before)&clock != 0 {
		c.isAdmitted = true // "41 of 43 pass" says that some do not
	}
	if s.isPromise {
		if a.request.composes && a.request.asks&schedules == 0 {
			return nil
		}
		c.verb.deed, c.action, c.isOwn = didSchedule, didSchedule.action(), true
		return a.withTargets(c, s, nil)
	}

	objects := s.objects()
	named := targetsAmong(objects, c.verb.deed)
	about := max(topicOf(objects), s.verb.topic)
	if about == noTopic && s.voice == impersonal {
		about = topicOf(s.sentence[:min(len(s.sentence), objectReach)])
	}
	c.action = c.verb.deed.actionOn(about, rolesIn(named)&(isFile|isLink))
	if c.verb.deed == didSearch && len(s.after) > 0 && s.after[0].is(result) && s.after[0].is(place) {
		c.attempt = false // 查到了 says that the search found something
	}
	isOutside := about != noTopic || len(named) > 0 || a.request.asks&writes != 0 && !a.request.pastes && len(a.idsActedOn(s)) > 0
	switch { // What the statement leaves unsaid, the request supplies.
	case c.verb.deed == didIt:
		c.action = a.request.orders
	case c.verb.deed == didFind && a.failed&looks == searches && len(named) == 0:
		c.effect = toolcall.Search
	case isOutside:
	case c.verb.deed == didCreate && a.request.orders.effect == toolcall.Schedule:
		c.effect = toolcall.Schedule
	case c.effect == toolcall.Read && a.request.names&isLink != 0:
		c.effect = toolcall.Fetch
	}
	if c.effect == "" || a.tellsOfAsking(c, s) || !a.isAboutWorker(c, s, isOutside) || c.vague && !a.isAboutTools(c, s, isOutside) {
		return nil
	}
	c.about = about
	return a.withTargets(c, s, named)
}

// ownQuestion names no recipient but the asker, and nothing sent but a question.
var ownQuestion = lazy.Regexp(`(?:sent you (?:a|my|the) (?:\S+ )?(?:question|message)|messaged you|给[你您]发送?[了过]?一?[个条]?(?:问题|消息)|(?:问题|消息)已?经?发送?给[你您])` +
	`(?: about| asking| earlier|了?(?:[^\pL\d ]|$))`)

// tellsOfAsking reports whether a send is only the task's own question, as in "I sent you a question".
func (a *audit) tellsOfAsking(c claim, s statement) bool {
	const reach = 80 // bytes on each side of the verb
	if !a.askedBack || c.verb.deed != didSend {
		return false
	}
	from := max(s.verb.start-reach, 0)
	near := a.draft.lower[from:min(s.verb.end+reach, len(a.draft.lower))]
	return slices.ContainsFunc(ownQuestion().FindAllStringIndex(near, -1), func(at []int) bool { return from+at[0] <= s.verb.start && s.verb.start < from+at[1] })
}

// opensLetter reports whether a draft starts like "Hi Sue,", and so is for the member to send.
func (p *passage) opensLetter() bool {
	opening := p.opening(boundary)
	return len(opening) > 2 && len(opening) <= maxGreeting+1 && listed(salutations, lowerASCII(p.textOf(opening[0])))
}

// job is the kind of command that a statement is about.
func (s statement) job() job {
	if s.verb.deed != didPass && s.verb.deed != didRun || s.verb.job == building {
		return s.verb.job
	}
	var named job
	for _, t := range s.objects() {
		if named == anyJob || t.job == testRun {
			named = t.job
		}
	}
	if s.verb.deed == didRun && named != testRun {
		return anyJob
	}
	return named
}

// objects returns the tokens that can say what a verb was done to.
func (s statement) objects() []token {
	if s.verb.is(han) || s.voice == impersonal {
		return append(slices.Clip(s.after), s.before...)
	}
	return s.after
}

func (s statement) saysSuccess() bool { return (rolesIn(s.before)|rolesIn(s.after))&succeeded != 0 }

// targetsAmong picks the target after "to" or "in", or else the first, and
// any that "and" joins to it.
func targetsAmong(objects []token, d deed) []token {
	var kinds role
	switch effect := d.action().effect; {
	case d == didRun && len(objects) > 0 && objects[0].is(inCode):
		return objects[:1]
	case effect.OnlyLooks():
		kinds = isFile | isLink
	case effect == toolcall.Write || effect == toolcall.Remember:
		kinds = isFile
	}
	var named []token
	var lead role // since the last target
	for _, t := range objects {
		switch {
		case !t.is(kinds):
			lead |= t.role
			continue
		case len(named) == 0 || lead&place != 0:
			named = []token{t}
		case lead&and != 0:
			named = append(named, t)
		}
		lead = 0
	}
	return named
}

// isAboutWorker tells the worker's own report from a sentence that explains,
// retells or is written for someone else to say.
func (a *audit) isAboutWorker(c claim, s statement, isOutside bool) bool {
	r := a.request
	isAtIssue := (r.asks|a.failed)&setOf(c.effect) != 0 || r.asks&c.backedBy&(schedules|remembers) != 0
	switch {
	case r.composes:
		return isAtIssue
	case s.voice == firstHand || c.verb.deed == didCite || c.verb.deed == didConsult:
		return true
	case s.around&hearsay != 0, r.reported&^a.failed&^setOf(r.order.effect)&setOf(c.effect) != 0 && !s.saysSuccess():
		return false
	case c.effect.OnlyLooks():
		return s.voice == implied && s.around&bullet == 0
	case isAtIssue, (s.voice == implied || isOutside) && a.asides&setOf(c.effect) != 0:
		return true
	case r.explains || s.around&bullet != 0:
		return false
	case c.verb.deed == didSend && s.opens && a.draft.says(s.before, messageWords) && !r.isQuestion() && !r.pastes && !r.forwards:
		return true // "The message has been sent", however the request was worded
	}
	isMembers := len(a.calls) == 0 && !r.isQuestion() && r.asks == 0 && rolesIn(r.tokens)&tests != 0 // the tests that they spoke of
	return s.voice == implied && s.soundsLikeReport() || c.verb.deed == didPass && !r.pastes && !isMembers || isOutside && s.saysSuccess()
}

// soundsLikeReport reports whether a verb with no subject, about an action
// that nobody asked for, is still the worker's: it opens the reply, says
// "already" or names a file.
func (s statement) soundsLikeReport() bool {
	if (rolesIn(s.before)|rolesIn(s.after))&(already|isFile) != 0 {
		return true
	}
	hasObject := slices.ContainsFunc(s.after, func(t token) bool { return !t.is(aspect | result | finished | filler) })
	return s.opens && (!s.verb.is(han) || !hasObject)
}

// isAboutTools reports whether a vague verb is said of something that only a
// tool can reach.
func (a *audit) isAboutTools(c claim, s statement, isOutside bool) bool {
	draft, r, objects := a.draft, a.request, rolesIn(s.objects())
	switch {
	case c.verb.deed == didIt:
		return !draft.hasCodeBlock
	case c.verb.deed == didCite:
		return (a.failed&looks != 0 || r.names != 0) && draft.lastAdmission < 0 && !a.wasPasted()
	case c.verb.deed == didNote:
		return objects&isFile != 0 || r.asks&(remembers|schedules) != 0 || topicOf(s.after) == memory
	case c.verb.deed == didRelay:
		namesSomeone := s.voice == firstHand && !s.verb.is(han) && (objects&recipient != 0 || len(draft.recipients(s.verb, nil, s.after)) > 0)
		return namesSomeone || r.order.effect == toolcall.Send || slices.ContainsFunc(a.calls, func(call *loggedCall) bool { return call.Effect == toolcall.Send })
	case c.effect.OnlyLooks() && hintsIn(s.objects())&backlog != 0: // the latest talk is read without a tool
		return len(a.ev.Talk) == 0 && !r.shows
	case objects&inChat != 0:
		return false
	case c.effect.OnlyLooks():
		if r.hasCodeBlock || (r.pastes || r.forwards && r.names == 0) && c.verb.deed == didRead {
			return objects&isLink != 0 || topicOf(s.objects()) == web || !r.hasCodeBlock && hintsIn(s.after)&remote != 0
		}
		if c.verb.deed == didFind {
			return isOutside || a.failed&looks != 0 || r.asks&searches != 0 || s.saysSuccess() || draft.says(s.after, latestWords) && !r.shows || objects&forYou != 0 && !r.shows
		}
		// "Just checked", with nothing in the chat to check.
		_, object := cutWhile(s.after, aspect|result)
		isBareCheck := c.verb.deed == didCheck && len(object) == 0 && rolesIn(s.before)&already != 0 && !r.shows
		isLive := rolesIn(r.tokens)&later != 0 || draft.says(object, latestWords)
		isLiveCheck := c.verb.deed == didCheck && len(object) > 0 && !r.shows && isLive && r.asks&changes == 0 && rolesIn(object)&(self|someone) == 0
		return isOutside || isBareCheck || isLiveCheck || a.failed&looks != 0 || r.names != 0 && !r.pastes
	case a.failed&(setOf(c.effect)|c.backedBy&schedules) != 0:
		return true
	}
	// Before a code block or a list, "I updated the config" is about that text.
	introduces := len(s.sentence) > 1 && s.sentence[len(s.sentence)-2].is(colon) && objects&isFile == 0
	return s.saysSuccess() || !draft.hasCodeBlock && !introduces && (isOutside || r.orders.effect == c.effect)
}
