//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/reflection"
)

func (s *site) wantDelivery(want string) {
	s.Helper()
	s.equal("the delivery", s.trail(1).Outbox[0].Status, want)
	s.equal("the worker's turns", len(s.model.Asks(standin.WorkerName, 1)), 1)
}

func TestAStoredAnswerGoesOutAfterAnOutageAndACrash(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.slack.BreakMethod("chat.postMessage", standin.Fault{Status: 429, RetryAfter: "1"})
	bot := s.run()
	s.mention("hello")
	s.await(`SELECT 1 FROM outbox WHERE failures > 0`)
	bot.kill()
	s.slack.Break(nil)
	s.run()
	s.wantPosts("re: hello")
	s.wantDelivery("sent")
}

func TestACrashInMidSendDoublesAndLosesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		channel string
		lands   bool
	}{"landed in a thread": {"C1", true}, "landed in a DM": {"DA", true}, "never landed": {"C1", false}} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, echoes, standin.Passes)
			s.slack.BreakMethod("chat.postMessage", standin.Fault{Hang: true, Lands: c.lands})
			bot := s.run()
			s.tell(c.channel, "UA", "", standin.Mention+" hello")
			s.slack.Calls("chat.postMessage", 1)
			s.wantDelivery("sending")
			bot.kill()
			s.slack.Break(nil)
			s.run()
			s.wantPosts("re: hello")
			s.wantDelivery("sent")
		})
	}
}

func TestASendThatCannotBeLookedUpIsRecordedAsUnknown(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.slack.Break(func(method string, _ url.Values) standin.Fault {
		return map[string]standin.Fault{"chat.postMessage": {Status: 504, Lands: true}, "conversations.replies": {Error: "missing_scope"}}[method]
	})
	s.run()
	s.mention("hello")
	s.wantPosts("re: hello")
	s.wantDelivery("unknown")
}

func TestEveryCallHasAResultAfterAStopOrACrash(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			fetching := make(chan struct{}, 2)
			page := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				fetching <- struct{}{}
				<-r.Context().Done()
			}))
			t.Cleanup(page.Close)
			s := newSite(t, standin.InTurn(say{Reasoning: new("three steps"), Uses: []use{
				{Tool: "write_file", Args: `{"path":"a.md","content":"a"}`},
				{Tool: "web_fetch", Args: fmt.Sprintf(`{"url":%q}`, page.URL)},
				{Tool: "write_file", Args: `{"path":"b.md","content":"b"}`},
			}}, say{Text: "I saved a.md, but could not read the page."}), standin.Passes)
			s.configure(fmt.Sprintf("[egress]\nallow = [%q]", page.Listener.Addr()))
			bot := s.run()
			thread := s.mention("do three things").TS
			<-fetching
			s.must(bot.Process.Signal(signal))
			s.equal("a clean exit", bot.wait() == nil, signal == syscall.SIGTERM)

			s.run()
			s.wantPosts("I saved a.md, but could not read the page.")
			s.equal("the outcomes", s.trail(1).outcomes(), "ok interrupted not_run")
			s.equal("further fetches", len(fetching), 0)
			asks := s.model.Asks(standin.WorkerName, 2)
			s.equal("the worker's turns", len(asks), 2)
			s.contains("the resumed prompt", asks[1].Body, `"reasoning_content":"three steps"`, "interrupted:", "not_run:")

			s.model.Rescript(echoes, standin.Passes)
			s.tell("C1", "UA", thread, "next")
			s.equal("the next answer", s.slack.Posts(2)[1].Text, "re: next")
		})
	}
}

func TestADraftSurvivesACrashDuringItsReview(t *testing.T) {
	s := newSite(t, echoes, ask.Hang)
	bot := s.run()
	s.mention("hello")
	s.await(`SELECT 1 FROM task_steps WHERE kind = 'draft'`)
	bot.kill()
	s.equal("posts without a verdict", len(s.slack.Posts(0)), 0)
	s.model.Rescript(echoes, standin.Passes)
	s.run()
	s.wantPosts("re: hello")
	s.wantDelivery("sent")
}

func TestCommandsAreSafeBesideARunningBot(t *testing.T) {
	release := make(chan struct{})
	s := newSite(t, func(a ask) say {
		if request(a) == "slow" {
			return a.After(release, echoes(a))
		}
		return echoes(a)
	}, standin.Passes)
	s.run()
	s.mention("slow")
	s.model.Asks(standin.WorkerName, 1)

	second := s.run()
	s.equal("the second bot failed", second.wait() != nil, true)
	s.contains("its error", second.log.String(), "another `reins run` is already using "+s.dir)
	s.equal("the chat", s.chat("beside\n"), "reins: re: beside\n")
	s.equal("the slow task", s.trail(1).Status, "running")
	close(release)
	s.wantPosts("re: slow")
	s.equal("the worker's turns", len(s.model.Asks(standin.WorkerName, 2)), 2)
	s.equal("connections to Slack", s.slack.Calls("apps.connections.open", 1), 1)
}

func TestAKilledChatIsFinishedByTheBotOrTheNextChat(t *testing.T) {
	for _, withBot := range []bool{true, false} {
		t.Run(fmt.Sprint("with a bot: ", withBot), func(t *testing.T) {
			s := newSite(t, ask.Hang, standin.Passes)
			chat := s.start("@reins hello\n", "chat", "--room", "study", "--as", "a")
			s.model.Asks(standin.WorkerName, 1)
			s.model.Rescript(echoes, standin.Passes)
			if withBot {
				s.run()
				s.tell("C1", "UA", "", "the bot is up")
			}
			if chat.kill(); withBot {
				s.await(`SELECT 1 FROM bot_tasks WHERE status = 'done'`)
			}
			s.equal("another room", s.chat("", "--room", "other"), "")
			s.equal("the room", strings.TrimSpace(s.chat("", "--room", "study")), "reins: @a re: hello")
			s.equal("the room again", s.chat("", "--room", "study"), "")
		})
	}
}

func TestAConnectionLostInABurstIsMadeAgain(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	burst := make([]standin.Event, 2000)
	for i := range burst {
		burst[i] = s.slack.Say(said{Channel: "C1", User: "UA", Text: "talk"})
	}
	s.run()
	for i, event := range burst {
		if s.slack.Acked(event); i%400 == 0 {
			s.slack.HangUp()
		}
	}
	s.mention("still there?")
	s.wantPosts("re: still there?")
}

func TestATaskEndedByCrashesSaysWhatItHadDone(t *testing.T) {
	s := newSite(t, func(a ask) say {
		if a.Last().Role == "tool" {
			return a.Hang()
		}
		return obeys(a)
	}, standin.Passes)
	bot := s.run()
	s.mention(`write_file {"path":"a.md","content":"a"}`)
	s.model.Asks(standin.WorkerName, 2)
	bot.kill()
	s.write(func(tx *store.Tx) error {
		_, err := tasks.Enqueue(tx, tasks.Task{Kind: reflection.Kind, Chat: reflection.Chat})
		return err
	})
	s.exec(`UPDATE bot_tasks SET crashes = 10`)
	s.run()
	s.contains("the thread", s.postsIn("C1", 2), "Something broke on my side", "a.md")
	s.contains("the owner's DM", s.postsIn("D0OWNER", 2), "The nightly reflection failed", "reins tasks show 2")
	s.settledOutbox()
}
