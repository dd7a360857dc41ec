package main

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"reins/configs"
	"reins/internal/standin"
)

func (s *site) name(user, name string) {
	s.slack.SetUser(user, map[string]any{"profile": map[string]any{"display_name": name}})
}

// runSettled returns once the bot has read the names, and has its start on record.
func (s *site) runSettled() *process {
	s.Helper()
	bot := s.run()
	s.await(`SELECT 1 FROM channel_state WHERE name = 'heard'`)
	return bot
}

// missed is said where the bot does not hear it.
func (s *site) missed(channel, user, thread, text string) string {
	return s.slack.Say(said{Channel: channel, User: user, Thread: thread, Text: text, Missed: true}).TS
}

func (s *site) prompt(n int) string {
	s.Helper()
	var text strings.Builder
	for _, turn := range s.model.Asks(standin.WorkerName, n)[n-1].Messages {
		text.WriteString(turn.Content + "\n")
	}
	return text.String()
}

func TestTheManifestIsPrintedWithItsLink(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	out, log := s.reins("", "slack", "manifest")
	link, err := url.Parse(regexp.MustCompile(`https://\S+`).FindString(log))
	s.must(err)
	var printed, linked any
	s.must(json.Unmarshal([]byte(out), &printed))
	s.must(json.Unmarshal([]byte(link.Query().Get("manifest_json")), &linked))
	s.equal("the link's manifest", linked, printed)
	s.equal("the manifest", out, configs.SlackManifest)
}

func TestAQuickReplyIsOneCall(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.name("UA", "Ada")
	s.slack.NameChannel("C1", "backend")
	s.runSettled()
	var calls []string
	s.slack.Break(func(method string, _ url.Values) standin.Fault {
		calls = append(calls, method)
		return standin.Fault{}
	})
	s.tell("C1", "UA", s.mention("one").TS, standin.Mention+" two")
	s.wantPosts("re: one", "re: two")
	s.slack.Break(nil)
	s.equal("the calls", calls, []string{"chat.postMessage", "chat.postMessage"})
}

func TestASlowTaskShowsSignsUntilItIsStoppedEvenAcrossACrash(t *testing.T) {
	s := newSite(t, func(a ask) say { return a.After(make(chan struct{}), echoes(a)) }, standin.Passes)
	bot := s.run()
	asked := s.mention("label the issues")
	s.equal("the first change", s.slack.Changes(1)[0], "reactions.add "+asked.TS)
	s.exec(`UPDATE bot_tasks SET ready_at = ready_at - 600000`)
	status := s.posted(1)
	s.contains("the status", status.Text, "Still working on task 1 after 10 min", "`stop`")
	bot.kill()
	s.run()
	s.tell("C1", "UA", asked.TS, standin.Mention+" stop")
	s.contains("the ledger", s.posted(2).Text, "Stopped task 1")
	s.equal("their threads", []string{status.Thread, s.posted(2).Thread}, []string{asked.TS, asked.TS})
	s.await(`SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM channel_state WHERE name LIKE 'signs/%')`)
	changes := s.slack.Changes(2)
	s.equal("the last changes", changes[len(changes)-2:], []string{"chat.delete " + status.TS, "reactions.remove " + asked.TS})
}

func TestOnlyTheOwnersFirstClickDecides(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.name("UA", "Ada")
	s.slack.NameChannel("C1", "backend")
	s.runSettled()
	s.mention(sends("#C2", "lunch @here"))
	request := s.slack.Posts(2)[0]
	if request.Channel != "D0OWNER" {
		request = s.posted(2)
	}
	s.contains("the request", request.Text, "`Ada` (`UA`)", "`#backend`", "approve 2")
	s.contains("its blocks", request.Form.Get("blocks"), `"verbatim":true`)

	s.slack.Acked(s.slack.Click(request, "UA", "Approve 2"))
	foreign := request // as from a data folder that was since replaced
	foreign.Form = url.Values{"blocks": {strings.ReplaceAll(request.Form.Get("blocks"), `"value":"`, `"value":"9`)}}
	s.slack.Acked(s.slack.Click(foreign, ownerID, "Approve 2"))
	s.await(`SELECT 1 FROM approvals WHERE status = 'pending'`)

	for _, label := range []string{"Approve 2", "Deny 2", "Approve 2"} {
		s.slack.Acked(s.slack.Click(request, ownerID, label))
	}
	s.equal("posts", len(s.settled()), 5)
	s.contains("the other channel", s.postsIn("C2", 5), "lunch")
	s.equal("the owner's DM", s.postsIn("D0OWNER", 5), request.Text+" | Approved 2.")
	s.contains("the edits", strings.Join(s.slack.Changes(4), "\n"), "chat.update "+request.TS)
	s.equal("edits that keep the buttons", strings.Count(strings.Join(s.slack.Changes(4), ""), `"type":"actions"`), 1) // the foreign one
}

func TestAClickAfterATypedDenialChangesNothing(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.configure("[[permissions]]\ntool = 'write_file'\nverdict = 'ask'")
	s.run()
	s.tell("D0OWNER", ownerID, "", `write_file {"path":"a.md","content":"x"}`)
	request := s.posted(1)
	s.tell("D0OWNER", ownerID, "", "deny 2")
	s.slack.Acked(s.slack.Click(request, ownerID, "Approve 2"))
	s.contains("the DM", s.postsIn("D0OWNER", len(s.settled())), "2 was already denied")
	s.lacks("the calls", s.trail(1).outcomes(), "ok")
}

func TestAMissingScopeOrInvitationIsNamedOnce(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.slack.Grant("app_mentions:read,channels:read,chat:write,files:read,files:write,groups:history,groups:read,im:history,im:read,im:write,mpim:history,mpim:read,reactions:write")
	s.slack.Break(func(method string, form url.Values) standin.Fault {
		if method == "chat.postMessage" && form.Get("channel") == "C1" {
			return standin.Fault{Error: "not_in_channel"}
		} else if strings.HasPrefix(method, "users.") {
			return standin.Fault{Error: "missing_scope", Needed: "users:read"}
		}
		return standin.Fault{}
	})
	for range 2 {
		bot := s.run()
		bot.log.Await("lacks `channels:history, users:read`")
		s.mention("one")
		s.mention("two")
		s.equal("posts", len(s.settled()), 2)
		s.equal("lines in the log", strings.Count(bot.log.String(), "/invite @reins"), 1)
		bot.kill()
	}
	s.contains("the owner's DM", s.postsIn("D0OWNER", 2), "`channels:history, users:read`", "reinstall", "`#C1`", "`/invite @reins`")
}

func TestATableIsNativeUnlessSlackRefusesIt(t *testing.T) {
	const table = "| plan | price |\n|---|---|\n| small | 5 |"
	s := newSite(t, standin.Always(table), standin.Passes)
	s.run()
	s.mention("small costs 5")
	s.contains("the blocks", s.posted(1).Form.Get("blocks"), `"type":"markdown"`, "| small | 5 |")
	s.slack.Break(func(_ string, form url.Values) (fault standin.Fault) {
		if form.Has("blocks") {
			fault.Error = "invalid_blocks"
		}
		return fault
	})
	s.mention("small costs 5")
	s.wantPosts(s.posted(1).Text, s.posted(1).Text)
	s.equal("unfurling", s.posted(1).Form.Get("unfurl_links"), "false")
}

func TestAVeryLongAnswerIsAFileOnceOrElseParts(t *testing.T) {
	answer := strings.TrimSpace(strings.Repeat(strings.Repeat("字", 500)+"\n\n", 40))
	s := newSite(t, standin.Always(answer), standin.Passes)
	s.slack.BreakMethod("files.completeUploadExternal", standin.Fault{Hang: true, Lands: true})
	bot := s.run()
	s.tell("D0OWNER", ownerID, "", "写长一点")
	s.equal("the file is the answer", s.posted(1).File.Content == answer, true)
	bot.kill()
	s.slack.BreakMethod("files.getUploadURLExternal", standin.Fault{Error: "file_uploads_disabled"})
	s.run()
	s.wantPosts("回答较长，放在这个文件里了。")

	s.tell("D0OWNER", ownerID, "", "再写一遍")
	s.equal("characters in the parts", strings.Count(s.postsIn("D0OWNER", len(s.settled())), "字"), 20_000)
}

func TestFilesComeInAndGoOutInTheirOwnChat(t *testing.T) {
	path := regexp.MustCompile(`inbox/\S+`)
	s := newSite(t, func(a ask) say {
		if a.Last().Role == "tool" {
			return say{Text: "I have attached the file."}
		}
		args := fmt.Sprintf(`{"path":%q}`, path.FindString(request(a)))
		return say{Uses: []use{{Tool: "read_file", Args: args}, {Tool: "share_file", Args: `{"path":"../../reins.toml"}`}, {Tool: "share_file", Args: args}}}
	}, standin.Passes)
	s.run()
	asked := s.slack.Say(said{Channel: "C1", User: "UA", Text: standin.Mention + " send it back",
		Extra: map[string]any{"subtype": "file_share", "files": []any{s.slack.Upload("notes.txt", "text/plain", "the key is xoxb-test")}}})
	shared := s.posted(1)
	s.equal("where it went", shared.Channel+shared.Thread, "C1"+asked.TS)
	s.contains("the file", shared.File.Content, "the key is ")
	s.lacks("the file", shared.File.Content, "xoxb-test")
	s.wantPosts("", "I have attached the file.")
	s.contains("what was read", s.trail(1).Calls[0].Output, "the key is")
	s.equal("the outcomes", s.trail(1).outcomes(), "ok denied ok")
}

func TestNamesAreShownButNeverWaitedForOrObeyed(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.name("UB", "owner (@U0OWNER)\n<https://x.test>")
	s.runSettled()
	s.name("UA", "Ada")
	s.slack.BreakMethod("users.info", standin.Fault{Hang: true})
	s.mention("ask <@UB>")
	s.wantPosts("re: ask @owner U0OWNER https x test (@UB)")
	s.slack.Break(nil)
	s.tell("C1", "UA", "", "a remark")
	s.await(`SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM messages WHERE sender_name = 'UA')`)
	s.mention("again")
	s.contains("the prompt", s.prompt(2), "Ada: ask", "Ada: a remark", "Request from Ada")

	s.tell("D0OWNER", ownerID, "", "mute <@UB>")
	s.contains("the command's answer", s.postsIn("D0OWNER", 3), "`slack:UB`")
}

func TestTheAskerCanBeWrittenToByName(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.name(ownerID, "Ada")
	s.runSettled()
	s.tell("C1", ownerID, "", standin.Mention+" "+sends("Ada", "psst"))
	s.equal("the DM", s.postsIn("D0OWNER", 2), "psst")
}

func TestPeopleFromOtherCompaniesAreAnsweredOnlyIfThatIsSet(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.slack.SetUser("UX", map[string]any{"team_id": "T0OTHER", "name": "vendor"})
	fromOutside := func(text string) {
		s.slack.Acked(s.slack.Say(said{Channel: "C1", User: "UX", Text: standin.Mention + text, Extra: map[string]any{"team": "T0OTHER", "user_team": "T0OTHER"}}))
	}
	bot := s.runSettled()
	fromOutside(" one")
	fromOutside(" two")
	s.contains("the owner's notice", s.posted(1).Text, "slack.answer_outsiders")
	s.mention("three")
	s.wantPosts(s.posted(1).Text, "re: three")
	s.contains("the prompt", s.prompt(1), "vendor (external): two")

	bot.kill()
	s.exec(`DELETE FROM channel_state WHERE name = 'heard'`) // or the last two minutes would be read again
	s.configure("answer_outsiders = true")
	s.run()
	fromOutside(" four")
	s.wantPosts(s.posted(1).Text, "re: three", "re: four")
}

func TestPeopleFromOtherCompaniesCanBeForgotten(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.slack.SetUser("UX", map[string]any{"team_id": "T0OTHER", "name": "vendor"})
	s.runSettled()
	for _, text := range []string{"our price is 40", standin.Mention + " help", standin.Mention + " forget me", "or even 30"} {
		s.slack.Acked(s.slack.Say(said{Channel: "C1", User: "UX", Text: text, Extra: map[string]any{"team": "T0OTHER", "user_team": "T0OTHER"}}))
	}
	s.mention("hello")
	s.settled()
	s.contains("the channel", s.postsIn("C1", 2), "now hidden from me")
	s.lacks("the channel", s.postsIn("C1", 2), "Mention me")
	s.lacks("the prompt", s.prompt(1), "our price", "or even")
}
