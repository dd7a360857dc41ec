//go:build unix

package main

import (
	"fmt"
	"testing"
	"time"

	"reins/internal/standin"
)

func (s *site) restoredFrom(packed string) (restored *site, report string) {
	restored = s.elsewhere()
	report, _ = restored.reins(packed, "restore", "-")
	return restored, report
}

func TestARestoredBotDoesNotAnswerAgainWhatWeChatSendsAgain(t *testing.T) {
	standin.NeedSQLite(t, "a server is restored into a new database")
	s, l, wx := newSite(t, echoes, standin.Passes), ilinkPlatform{standin.StartILink(t)}, startWeChat(t)
	s.configure(l.settings() + wx.settings())
	bot := s.run()
	wx.logIn(s)
	l.ask("before")
	s.settled()
	packed, _ := s.reins("", "backup", "-")
	l.ask("since")
	wx.do(s, wxSaid{From: "owner", Text: "since"})
	bot.kill()

	restored, _ := s.restoredFrom(packed)
	restored.run()
	l.ask("new")
	wx.do(restored, wxSaid{From: "owner", Text: "new", Age: -time.Second}) // its clock has whole seconds
	s.equal("requests taken again", restored.number(`SELECT count(*) FROM bot_tasks WHERE request = 'since'`), 0)
	s.equal("new requests", restored.number(`SELECT count(*) FROM bot_tasks WHERE request = 'new'`), 2)
}

func TestARestoreRevivesNoLoginNumberOrOneTimeJob(t *testing.T) {
	standin.NeedSQLite(t, "a server is restored into a new database")
	s := newSite(t, planner(echoes), standin.Passes)
	s.chat(job("in 1h", "pay the bill") + "\n" + job("in 3h", "later") + "\n" + reminder("in 1h", "tea") + "\n")
	bot := s.run()
	s.visit(bot)
	bot.kill()
	s.exec(`UPDATE schedules SET due_at = 1000 WHERE text <> 'later'`)
	packed, _ := s.reins("", "backup", "-")
	s.chat("since\n")
	lost := s.number(`SELECT id FROM bot_tasks WHERE request = 'since'`)

	restored, report := s.restoredFrom(packed)
	s.contains("the report", report, "One-time jobs", "logged out")
	s.equal("paused schedules", restored.count(`SELECT count(*) FROM schedules WHERE state = 'paused'`), 1)
	restored.chat("new\n")
	s.equal("a number that is used again", restored.number(`SELECT id FROM bot_tasks WHERE request = 'new'`) <= lost+100, false)
	s.equal("runs of the job", restored.count(`SELECT count(*) FROM bot_tasks WHERE request = 'pay the bill'`), 0)
	s.equal("logins", restored.count(`SELECT count(*) FROM console_logins`), 0)
	restored.chat(fmt.Sprint("resume ", restored.number(`SELECT id FROM schedules WHERE state = 'paused'`), "\n"))
	s.equal("runs of the job once resumed", restored.count(`SELECT count(*) FROM bot_tasks WHERE request = 'pay the bill'`), 1)
}
