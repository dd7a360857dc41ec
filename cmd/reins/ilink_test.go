package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
)

func newILink(t *testing.T, worker standin.Script) (*site, ilinkPlatform) {
	s, l := newSite(t, worker, standin.Passes), ilinkPlatform{standin.StartILink(t)}
	s.configure(besideSlack + l.settings())
	return s, l
}

func (p ilinkPlatform) post(text string) standin.ILinkPost {
	for n := 1; ; n++ {
		if post := p.Posts(n)[n-1]; strings.Contains(post.Text, text) {
			return post
		}
	}
}

func (p ilinkPlatform) ask(text string) {
	p.say(theOwner, ownersDM, text)
	p.post("re: " + text)
}

func (s *site) wantOwnerOnILink(want int) {
	s.Helper()
	s.equal("owners", s.number(`SELECT count(*) FROM flags WHERE flag = 'owner' AND subject = '@ilink:`+standin.ILinkUser+`'`), want)
}

func TestILinkLoginGoesThroughEveryStatus(t *testing.T) {
	s, l := newILink(t, echoes)
	l.Scan("wait", "expired", "scaned", "verify_code_blocked", "scaned_but_redirect", "need_verifycode", "scaned")
	bot := s.start("1111\r\n\n４８ ２１\r\n", "run")
	l.ask("你好")
	s.wantOwnerOnILink(1)
	s.contains("the terminal", bot.log.String(), "/q/3", "too many wrong numbers", "that number was wrong")
	s.contains("the code", bot.out.String(), "█")
	s.lacks("the terminal", bot.log.String(), l.Token())
	s.lacks("what Slack heard of a code that makes an owner", fmt.Sprint(s.settled()), "/q/")

	token := l.Token()
	bot.kill()
	s.run()
	l.ask("again")
	s.equal("the token after a restart", l.Token(), token)
}

func TestILinkStopsShowingCodesThatNobodyScans(t *testing.T) {
	s, l := newILink(t, echoes)
	l.Scan("expired", "binded_redirect", "expired", "need_verifycode")
	bot := s.run()
	bot.log.Await("reconnect ilink")
	s.contains("the log", bot.log.String(), "already bound")
	s.wantOwnerOnILink(0)
	s.tell("D0OWNER", ownerID, "", "reconnect ilink")
	bot.log.Await("type the number")
	s.tell("D0OWNER", ownerID, "", "ilink code "+standin.ILinkVerifyCode)
	l.ask("hello")
}

func TestILinkStaleTokenIsToldAndMendedFromAPhone(t *testing.T) {
	s, l := newILink(t, echoes)
	bot := s.run()
	l.ask("before")
	earlier := s.calm("ilink")
	l.Scan("wait")
	l.Expire()
	s.slackHears(l.URL + "/q/2")
	l.say(theOwner, ownersDM, "meanwhile")

	l.ScanAs("stranger@im.wechat")
	l.Scan("expired", "expired")
	bot.log.Await("refused a scan")
	s.await(`SELECT 1 FROM channel_health WHERE state = 'logged out'`)
	s.wantOwnerOnILink(1)

	l.ScanAs(standin.ILinkUser)
	s.tell("D0OWNER", ownerID, "", "reconnect ilink")
	l.post("re: meanwhile")
	s.equal("words of recovery", s.slackHearsAfter(earlier, "iLink is logged in"), 1)
	s.equal("alerts", s.slackHearsAfter(earlier, "no longer accepts"), 1)
}

func TestILinkKeepsATokenThatIsStillBound(t *testing.T) {
	s, l := newILink(t, echoes)
	s.run()
	l.ask("before")
	token := l.Token()
	l.Doubt()
	l.ask("after")
	s.equal("the token", l.Token(), token)
}

func TestILinkOutageIsToldOnce(t *testing.T) {
	s, l := newILink(t, echoes)
	s.run()
	l.ask("before")
	earlier := s.calm("ilink")
	l.SetDown(true)
	s.slackHearsAfter(earlier, "iLink is down")
	l.SetDown(false)
	s.equal("words of recovery, with no message to prove it", s.slackHearsAfter(earlier, "iLink is up again"), 1)
	s.equal("alerts", s.slackHearsAfter(earlier, "iLink is down"), 1)
}

func TestILinkHearsOnlyItsOwnerAndNoOldHistory(t *testing.T) {
	s, l := newILink(t, echoes)
	l.say(theOwner, ownersDM, "to another program")
	l.Pass(time.Hour)
	l.Say("stranger@im.wechat", standin.ILinkText("let me in"))
	s.run()
	l.Drained()
	l.Say(standin.ILinkUser, map[string]any{"type": 3, "voice_item": map[string]any{"text": "明天几点"}})
	l.post("re: 明天几点")
	s.equal("tasks", s.number(`SELECT count(*) FROM bot_tasks`), 1)
}

func TestILinkQuotesByIDOutlastARestart(t *testing.T) {
	s, l := newILink(t, standin.Always("an answer"))
	bot := s.run()
	question := l.Say(standin.ILinkUser, standin.ILinkText("a question"))
	answer := l.post("an answer").ID
	s.settled()
	bot.kill()
	s.run()
	asked := 1
	for id, want := range map[uint64]string{answer: "quoted from reins: an answer", question: "quoted from someone: a question", 7: "which reins cannot read"} {
		item := standin.ILinkText("go on")
		item["ref_msg"] = map[string]any{"svr_id": id}
		l.Say(standin.ILinkUser, item)
		asked++
		s.contains("the request", request(s.model.Asks(standin.WorkerName, asked)[asked-1]), want)
	}
}

func TestILinkFilesAreDecrypted(t *testing.T) {
	s, l := newILink(t, readsItsFile)
	s.run()
	for text, whole := range map[string]bool{"第一章": true, "第二章": false} {
		l.Say(standin.ILinkUser, l.File("../笔记.txt", []byte(text), whole))
		l.post("got: " + text)
	}
}

func TestILinkShowsTypingUntilTheAnswer(t *testing.T) {
	release := make(chan struct{})
	s, l := newILink(t, func(a ask) say { return a.After(release, echoes(a)) })
	s.run()
	l.say(theOwner, ownersDM, "slow")
	l.Typing(true)
	close(release)
	l.Typing(false)
}

func TestILinkNeverRepeatsWhatMayHaveLanded(t *testing.T) {
	s, l := newILink(t, echoes)
	s.run()
	l.FailNext(http.StatusGatewayTimeout)
	l.say(theOwner, ownersDM, "hello")
	s.await(`SELECT 1 FROM outbox WHERE status = 'unknown'`)
}

// postReports puts letters in the outbox, as scheduled runs do.
func (s *site) postReports(n int) {
	db := standin.OpenDB(s, s.dir)
	s.must(db.Write(s.Context(), func(tx *store.Tx) (err error) {
		for i := 1; i <= n && err == nil; i++ {
			_, err = tasks.Post(tx, tasks.Letter{Chat: chat.NewID("ilink", standin.ILinkUser), Text: fmt.Sprint("report ", i)})
		}
		return err
	}))
	s.must(db.Close())
}

func (s *site) awaitHeld(n int) {
	s.Helper()
	s.await(fmt.Sprintf(`SELECT count(*) FROM outbox WHERE channel = 'ilink' AND ended_at = 0 HAVING count(*) = %d AND count(*) FILTER (WHERE status = 'held') = %[1]d`, n))
}

func TestILinkHoldsLettersForAClosedWindowAndSpendsTheNextWell(t *testing.T) {
	release := make(chan struct{})
	s, l := newILink(t, func(a ask) say {
		if request(a) == "good morning" {
			return a.After(release, echoes(a))
		}
		return echoesOrWrites(a)
	})
	bot := s.run()
	l.ask("good night")
	l.Pass(25 * time.Hour)
	s.postReports(12)
	s.mention("take a note")
	s.awaitHeld(13)
	s.slackHears("Not delivered")
	s.equal("tries", l.Refusals(2), 2)
	bot.kill()
	s.run()

	l.say(theOwner, ownersDM, "good morning")
	l.Posts(8)
	s.awaitHeld(6)
	close(release)
	s.awaitHeld(4)
	var got []string
	for _, post := range l.Posts(11)[1:] {
		got = append(got, strings.TrimPrefix(post.Text, "report "))
	}
	s.contains("the first", got[0], "write_file")
	s.equal("the next", got[1:9], []string{"1", "2", "3", "4", "5", "6", "re: good morning", "7"})
	s.contains("the last", got[9], "8\n", "until you write again")

	l.ask("more please")
	l.post("report 12")
	s.equal("letters, each sent once", len(l.Posts(16)), 16)
	s.equal("tries on a closed window: two for each, and at most two for the restart", l.Refusals(4) <= 6, true)
}
