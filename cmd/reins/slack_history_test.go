package main

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
)

func TestAFirstMentionDeepInAThreadReadsTheThread(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	root := s.slack.Say(said{Channel: "C1", Text: "checkout is failing", Missed: true,
		Extra: map[string]any{"subtype": "bot_message", "bot_id": "B0ALERT", "username": "pager"}}).TS
	s.missed("C1", "UB", root, standin.Mention+" an old question")
	for i := 2; i < 14; i++ {
		s.missed("C1", "UB", root, fmt.Sprint("reply ", i))
	}
	s.slack.Say(said{Channel: "C1", User: "UB", Thread: root, Missed: true,
		Extra: map[string]any{"subtype": "file_share", "files": []any{s.slack.Upload("graph.png", "image/png", "png")}}})
	s.run()
	s.slack.Say(said{Channel: "C1", User: "UA", Thread: root, Text: standin.Mention + " what do you think?"})
	s.tell("C1", "UA", root, "and why?")
	s.wantPosts("re: what do you think?", "re: and why?")
	s.equal("the answer's thread", s.posted(1).Thread, root)
	s.contains("the prompt", s.prompt(1), "pager (app): checkout is failing", "UB: reply 2\n", "UB: reply 13\n", "-graph.png in the workspace")

	read := s.slack.Calls("conversations.replies", 1)
	s.tell("C1", "UB", root, standin.Mention+" me too")
	s.equal("posts and readings", []int{len(s.settled()), s.slack.Calls("conversations.replies", 1)}, []int{3, read})
}

func TestAThreadThatCannotBeReadDelaysNoOtherAndIsSaidToBeUnread(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	root := s.missed("C1", "UB", "", "the plan")
	s.slack.BreakMethod("conversations.replies", standin.Fault{Hang: true})
	s.run()
	s.slack.Say(said{Channel: "C1", User: "UA", Thread: root, Text: standin.Mention + " well?"})
	s.slack.Calls("conversations.replies", 1)
	s.mention("quick")
	s.slack.Posts(2)
	s.wantPosts("re: quick", "re: [forwarded: some earlier messages of this thread could not be read]")
}

func TestASummaryOfALongThreadCitesAMessage(t *testing.T) {
	cited := regexp.MustCompile(`I will roll back (\S+)`)
	s := newSite(t, func(a ask) say {
		if link := cited.FindStringSubmatch(a.Last().Content); a.Last().Role == "tool" && link != nil {
			return say{Text: "Roll back ([message](" + link[1] + "))."}
		}
		return say{Uses: []use{{Tool: "read_chat", Args: "{}"}, {Tool: "recall", Args: `{"query":"roll back"}`}}}
	}, standin.Passes)
	root := s.missed("C1", "UB", "", "the migration failed")
	decision := s.missed("C1", "UB", root, "I will roll back")
	for i := range 46 {
		s.missed("C1", "UC", root, fmt.Sprint("reply ", i))
	}
	s.run()
	s.tell("C1", "UA", root, standin.Mention+" what did we decide?")
	link := "https://home.slack.test/archives/C1/p" + strings.Replace(decision, ".", "", 1) + "?thread_ts=" + root
	s.wantPosts("Roll back (<" + link + "|message>).")
	s.contains("the prompt", s.prompt(1), "UB: the migration failed", "UC: reply 45")
	s.contains("the thread as it was read", s.trail(1).Calls[0].Output, "48 messages by 2 people", link)
}

func TestWhatWasMissedIsAnsweredOnceAndOldHistoryNever(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.configure(`allowed_groups = ["C1", "C2"]`)
	s.slack.SetUser("UGUEST", map[string]any{"is_restricted": true})
	old := s.missed("C1", "UB", "", standin.Mention+" before the first start")
	bot := s.runSettled()
	asked := s.mention("heard")
	s.wantPosts("re: heard")
	bot.kill()

	s.missed("C1", "UB", "", "mere talk")
	s.missed("C2", "UB", "", standin.Mention+" in a new channel")
	s.missed("C1", "UC", old, standin.Mention+" in an old thread")
	s.missed("C1", "UA", asked.TS, "a follow-up")
	s.missed("DA", "UA", "", "in a DM")
	s.missed("DGUEST", "UGUEST", "", "from a guest")
	s.missed("C3", "UA", "", standin.Mention+" not served")
	s.slack.Say(said{Channel: "C2", User: "UD", Text: standin.Mention + " also delivered late"})
	limited := standin.Fault{Status: 429, RetryAfter: "1"}
	s.slack.Break(func(method string, _ url.Values) (fault standin.Fault) {
		if method == "conversations.history" {
			fault, limited = limited, fault
		}
		return fault
	})
	bot = s.run()
	s.slack.Posts(6)
	s.settled()

	bot.kill()
	s.missed("DZ", "UZ", "", "last") // DMs are read last
	s.run()
	s.slack.Posts(7)
	var texts []string
	for _, post := range s.settled() {
		texts = append(texts, strings.TrimPrefix(post.Text, "re: "))
	}
	slices.Sort(texts)
	s.equal("the answers", strings.Join(texts, "|"), "a follow-up|also delivered late|heard|in a DM|in a new channel|in an old thread|last")
	s.await(`SELECT 1 FROM messages WHERE text = 'mere talk'`)
	s.await(`SELECT 1 FROM listening WHERE channel = 'slack'`)
}

func TestCatchingUpGoesBackADayAndDelaysNoReply(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.runSettled().kill()
	s.exec(`UPDATE channel_state SET value = '1000000000.000000' WHERE name = 'heard'`)
	for _, hours := range []time.Duration{25, 23} {
		ts := fmt.Sprint(time.Now().Add(-hours*time.Hour).Unix(), ".000000")
		s.slack.Say(said{Channel: "C1", User: "UA", Text: fmt.Sprintf("%s %d hours ago", standin.Mention, hours), Missed: true, Extra: map[string]any{"ts": ts}})
	}
	s.slack.BreakMethod("conversations.history", standin.Fault{Hang: true})
	bot := s.run()
	s.slack.Calls("conversations.history", 1)
	s.mention("now")
	s.wantPosts("re: now")
	bot.kill()
	s.slack.Break(nil)
	s.run()
	s.slack.Posts(2)
	s.wantPosts("re: now", "re: 23 hours ago")
}

func TestALostConnectionIsCaughtUpOn(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.runSettled()
	s.missed("C1", "UA", "", standin.Mention+" in the gap")
	s.slack.HangUp()
	s.equal("the answer", s.posted(1).Text, "re: in the gap")
}

func TestEditsAndDeletionsChangeWhatLaterTasksSee(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.run()
	edited, deleted := s.tell("C1", "UB", "", "meet on Monday"), s.tell("C1", "UB", "", "a secret")
	for _, change := range []map[string]any{
		{"subtype": "message_changed", "message": map[string]any{"ts": edited.TS, "user": "UB", "text": "meet on Friday"}},
		{"subtype": "message_deleted", "deleted_ts": deleted.TS},
	} {
		s.slack.Acked(s.slack.Say(said{Channel: "C1", Extra: change}))
	}
	s.mention("when?")
	s.contains("the prompt", s.prompt(1), "meet on Friday")
	s.lacks("the prompt", s.prompt(1), "meet on Monday", "a secret")
}
