package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
)

func TestWeChatFirstLoginWarnsAndIgnoresHistory(t *testing.T) {
	t.Parallel()
	s := startWeChatSite(t, withSlack, echoes)
	s.wx.Say(wxSaid{Group: study, From: "bo", Text: atBot + "old", Age: time.Hour}, wxSaid{From: "owner", Text: "older", Age: time.Hour})
	s.bot.log.Await("accounts have been restricted")
	s.toldOnSlack("https://login.weixin.qq.com/qrcode/uuid1==")
	s.wx.logIn(s.site)
	s.toldOnSlack("WeChat is logged in.")
	s.contains("the first word in the group", s.sentTo(study, "Enabled"), "学习群 (#1).")
	s.wx.Replay(60)
	s.do(asking(study, "bo", "new"))
	s.equal("the answers", s.answers(), "study:new")
	s.contains("the terminal", s.bot.out.String()+s.bot.log.String(), "▄")
}

func TestWeChatReplayAnswersOnlyWhatIsNew(t *testing.T) {
	s := newWeChatSite(t, alone, echoes)
	s.wx.SetGroup("late", wxGroup{Name: "late", Members: []string{"owner", "bo"}})
	s.do(asking("late", "bo", "before it was enabled"))
	s.wx.enable(s.site, "late")
	for i := range 40 {
		if s.wx.Say(wxSaid{Group: study, From: "cy", Text: fmt.Sprint("talk ", i)}); i%8 == 0 {
			s.wx.Say(asking(study, fmt.Sprint("m", i), fmt.Sprint(i)))
		}
	}
	s.do()
	s.bot.kill()
	s.wx.Say(asking(study, "bo", "meanwhile"))
	s.wx.Replay(60)
	s.run()
	s.do()
	s.equal("the answers", s.answers(), "study:0 study:16 study:24 study:32 study:8 study:meanwhile")
	s.equal("talk that is stored", s.number(`SELECT count(*) FROM messages WHERE text LIKE 'talk %'`), 40)
	s.equal("QR codes", s.wx.Calls("jslogin", 0), 1)
}

func TestWeChatLosesNothingToKillsInABurst(t *testing.T) {
	s := newWeChatSite(t, alone, echoes)
	const count = 900
	for burst := range slices.Chunk(slices.Repeat([]wxSaid{{Group: study, From: "cy", Text: "talk again"}}, count), count/3) {
		fetches := s.wx.Calls("webwxsync", 0)
		s.wx.Say(burst...)
		s.wx.Calls("webwxsync", fetches+2)
		s.bot.kill()
		s.bot = s.run()
	}
	s.do()
	s.equal("talk that is stored", s.number(`SELECT count(*) FROM messages WHERE text LIKE 'talk %'`), count)
}

func TestWeChatFollowsItsNicknameInAGroup(t *testing.T) {
	s := newWeChatSite(t, alone, echoes)
	nickname := func(name string) {
		group := studyGroup()
		group.Nicknames = map[string]string{standin.WeChatBot: name, "cy": "小缰 AI🐎二号", "bo": "阿波"}
		s.wx.SetGroup(study, group)
	}
	says := func(from, text string) wxSaid { return wxSaid{Group: study, From: from, Text: text} }
	nickname("小缰 AI🐎")
	s.do(says("bo", "@小缰 AI🐎\u2005a"), says("member", "@小缰 AI🐎 b"), says("cy", "c @小缰 AI🐎"), says("bo", "@小缰 AI🐎二号\u2005not me"))
	s.equal("an answer", s.sentTo(study, "re: a"), "@阿波\u2005re: a")

	nickname("Horse")
	s.wx.Announce(study)
	s.do(says("member", "@小缰 AI🐎\u2005no longer"), says("bo", "@Horse\u2005d"))
	s.equal("the answers", s.answers(), "study:a study:b study:c study:d")
}

func TestWeChatEndsAnExchangeWithAnotherBot(t *testing.T) {
	s := newWeChatSite(t, alone, func(a ask) say { return say{Text: "re: " + request(a) + " " + atBot} })
	s.wx.SetGroup(study, wxGroup{Name: "学习群", Members: []string{"owner", "bo", "otherbot"}})
	s.do(asking(study, standin.WeChatBot, "from its own phone"))
	s.equal("tasks from its own messages", s.number(`SELECT count(*) FROM bot_tasks`), 0)
	rounds := 0
	for ; rounds < 20 && strings.Count(s.answers(), "study:") == rounds; rounds++ {
		s.do(asking(study, "otherbot", "收到，谢谢"))
	}
	if rounds < 2 || rounds > 10 {
		t.Errorf("the exchange lasted %d rounds", rounds)
	}
	s.sentTo("owner", "otherbot")
	s.do(asking(study, "bo", "still here"))
	s.contains("the answers", s.answers(), "study:still here")
}

func TestWeChatGivesATaskWhatWasQuotedOrShared(t *testing.T) {
	s := newWeChatSite(t, alone, standin.Always("noted"))
	prompt := func(all ...wxSaid) string {
		earlier := len(s.model.Asks(standin.WorkerName, 0))
		s.do(all...)
		shown := s.model.Asks(standin.WorkerName, earlier+1)[earlier].Last().Content
		asked := s.trail(int(s.number(`SELECT max(id) FROM bot_tasks`))).Request
		s.contains("what the model was shown", shown, strings.Split(asked, "\n")...)
		return asked
	}
	quoting := func(from, name, quoted, text string) wxSaid {
		return wxSaid{Group: study, From: from, Text: standin.WeChatQuote(name, quoted, text)}
	}
	const title, link = "给 Agent 加一道验收", "https://article.test/s?a=1&copy=2"
	s.do(wxSaid{Group: study, From: "cy", Card: title, Link: link})
	for i := range 45 { // more than a task is shown of the talk
		s.wx.Say(wxSaid{Group: study, From: "cy", Text: fmt.Sprint("talk ", i)})
	}
	s.contains("a quoted card", prompt(quoting("bo", "cy", "[链接]"+title, atBot+"这篇靠谱吗")), title, link, "这篇靠谱吗")
	s.contains("a card quoted by its title", prompt(quoting("member", "cy", title, atBot+"精读")), link, "精读")
	s.contains("a quoted image", prompt(quoting("m1", "cy", "[图片]", atBot+"这是什么")), "image")
	s.contains("a quoted answer", prompt(quoting("m2", standin.WeChatBot, "@bo\u2005noted", "go on")), "go on")

	tasks := s.number(`SELECT count(*) FROM bot_tasks`)
	s.do(quoting("m3", "bo", atBot+"an old mention", "agreed"), quoting("m3", standin.WeChatBot, "what it never said", "really"))
	s.equal("tasks after quotes that ask nothing", s.number(`SELECT count(*) FROM bot_tasks`), tasks)

	s.do(wxSaid{Group: study, From: "cy", Recall: s.wx.Say(wxSaid{Group: study, From: "cy", Text: "a slip"})})
	s.equal("recalled messages", s.number(`SELECT count(*) FROM messages WHERE text LIKE '%a slip%' AND role = 'hidden'`), 1)
}

func TestWeChatDownloadsAFileAfterARestart(t *testing.T) {
	s := newWeChatSite(t, alone, func(a ask) say {
		if a.Last().Role == "tool" {
			return say{Text: "re: " + a.Last().Content}
		}
		path := regexp.MustCompile(`quoted: file (\S+)`).FindStringSubmatch(a.Last().Content)
		return say{Uses: []use{{Tool: "read_file", Args: fmt.Sprintf(`{"path":%q}`, path[1])}}}
	})
	s.bot.kill()
	s.run()
	s.do(wxSaid{Group: study, From: "bo", File: "notes.txt", Body: "the file's words"})
	s.do(wxSaid{Group: study, From: "cy", Text: standin.WeChatQuote("bo", "[文件]notes.txt", atBot+"read it")})
	s.contains("the answers", s.answers(), "the file's words")
}

func TestWeChatStoresNothingFromStrangers(t *testing.T) {
	s := newWeChatSite(t, alone, echoes)
	s.wx.SetGroup("family", wxGroup{Name: "family", Members: []string{"bo", "cy"}})
	s.wx.SetName("impostor", "owner")
	s.do(wxSaid{Group: "family", From: "bo", Text: "private"}, asking("family", "bo", "private"), wxSaid{From: "impostor", Text: "private"})
	s.sentTo("owner", "family")
	s.equal("what is stored", s.number(`SELECT (SELECT count(*) FROM messages WHERE text LIKE '%private%')
		+ (SELECT count(*) FROM channel_state WHERE `+standin.AsText("value")+` LIKE '%private%')`), 0)
	s.do(asking(study, "impostor", "pause"))
	s.sentTo(study, "Only the owner")
	s.lacks("the chats that were written to", fmt.Sprint(s.wx.Sent(0)), "{family", "{impostor")
}

func TestWeChatOutlastsFaultsWithoutLosingOrRepeating(t *testing.T) {
	release := make(chan struct{})
	s := newWeChatSite(t, alone, func(a ask) say { return a.After(release, echoes(a)) })
	s.wx.Say(asking(study, "bo", "during an outage"))
	s.model.Asks(standin.WorkerName, 1)
	s.wx.SetOffline(true)
	s.wx.Calls("webwxsync", s.wx.Calls("webwxsync", 0)+1)
	close(release)
	s.await(`SELECT 1 FROM bot_tasks WHERE status = 'done'`)
	s.wx.SetOffline(false)
	s.sentTo(study, "re: during an outage")

	s.wx.Refuse("webwxsync", standin.WeChatHangUp)
	s.wx.Refuse("webwxsendmsg", standin.WeChatHangUp)
	s.do(asking(study, "cy", "cut short"))
	s.equal("sends of unknown fate", s.number(`SELECT count(*) FROM outbox WHERE status = 'unknown'`), 1)

	s.wx.Refuse("webwxsendmsg", 1204, 1204, 1204)
	s.do(asking(study, "member", "refused"))
	s.equal("refusals", s.number(`SELECT count(*) FROM outbox WHERE status = 'refused' AND cause LIKE '%1204%'`), 1)
	s.equal("the answers", s.answers(), "study:cut short study:during an outage")
	s.lacks("the log", s.bot.log.String(), "secret-")
	s.equal("causes with a key in them", s.number(`SELECT count(*) FROM outbox WHERE cause || text LIKE '%secret-%'`), 0)
}

// BenchmarkWeChatIntake times a real process from the wire to the disk, in a group of 400.
func BenchmarkWeChatIntake(b *testing.B) {
	s := startWeChatSite(b, alone, echoes)
	group := studyGroup()
	var burst []wxSaid
	for i := range 2000 {
		if len(group.Members) < 400 {
			group.Members = append(group.Members, fmt.Sprint("m", i))
		}
		burst = append(burst, wxSaid{Group: study, From: group.Members[i%400], Text: fmt.Sprintf("第 %d 条：小库直接塞进上下文就行，成本再算算 🐎", i)})
	}
	s.wx.SetGroup(study, group)
	s.wx.logIn(s.site)
	said := 0
	for b.Loop() {
		s.wx.Say(burst...)
		s.wx.CaughtUp()
		said += len(burst)
	}
	b.ReportMetric(float64(said)/b.Elapsed().Seconds(), "messages/s")
	s.bot.kill()
	s.equal("messages on disk", s.number(`SELECT count(*) FROM messages WHERE text LIKE '第 %'`), said)
}
