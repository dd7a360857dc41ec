package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"reins/internal/standin"
)

func (s *weChatSite) logInAfresh() {
	s.wx.LogOut(1101, false)
	s.wx.Scan()
}

// labelOn returns the label of the line that holds a text.
func (s *weChatSite) labelOn(notice, text string) string {
	s.Helper()
	match := regexp.MustCompile(`(W\d+).*` + text).FindStringSubmatch(notice)
	if match == nil {
		s.Fatalf("no match with %q in:\n%s", text, notice)
	}
	return match[1]
}

func (s *weChatSite) chats() int64 { return s.number(`SELECT count(DISTINCT chat) FROM bot_tasks`) }

func TestOneCodePairsAndReattachesAfterAFreshLogin(t *testing.T) {
	release := make(chan struct{})
	s := newWeChatSite(t, withSlack, func(a ask) say {
		if request(a) == "slow" {
			return a.After(release, echoes(a))
		}
		return echoes(a)
	})
	s.do(wxSaid{From: "owner", Text: "before"}, wxSaid{Group: study, From: "cy", Text: "the password is plum"})
	s.wx.Say(asking(study, "bo", "slow"))
	s.model.Asks(standin.WorkerName, 2)
	s.wx.LogOut(1101, true)
	s.wx.Expire("push")
	s.toldOnSlack("qrcode/uuid3==")
	close(release)
	s.wx.Scan()

	notice := s.toldOnSlack("afresh")
	s.contains("the notice", notice, "Clear matches", "学习群", "4 of the 4")
	s.wx.SetName("impostor", "owner")
	s.wx.Say(asking(study, "cy", "held"), wxSaid{From: "owner", Text: "unpaired"}, wxSaid{From: "impostor", Text: "attach"}, wxSaid{From: "impostor", Text: "mine"})
	s.wx.CaughtUp()
	s.equal("tasks before the owner's word", s.number(`SELECT count(*) FROM bot_tasks`), 2)
	s.equal("answers before the owner's word", s.answers(), "owner:before")

	s.do(wxSaid{From: "owner", Text: strings.ToLower(codePattern.FindString(notice))}, wxSaid{From: "owner", Text: "after"})
	s.sentTo("owner", "Re-attached")
	s.equal("the answers", s.answers(), "owner:after owner:before owner:unpaired study:held study:slow")
	s.equal("chats", s.chats(), 2)
	s.contains("what the tasks were shown", fmt.Sprint(s.model.Asks(standin.WorkerName, 0)[2:]), "plum")
	s.equal("messages still held", s.number(`SELECT count(*) FROM channel_state WHERE name LIKE 'held/%' OR name LIKE 'order/%'`), 0)
}

func TestReattachingNeedsNoSecondChannelAndOutlastsRestarts(t *testing.T) {
	s := newWeChatSite(t, alone, echoes)
	s.do(asking(study, "bo", "before"))
	s.wx.LogOut(1101, true)
	s.wx.Tap()
	s.wx.Say(asking(study, "bo", "first"))
	s.wx.CaughtUp()
	s.bot.log.Await("reins pair")
	s.bot.kill()

	s.wx.LogOut(1101, true)
	s.run()
	s.wx.Tap()
	s.wx.Say(asking(study, "cy", "second"))
	out, _ := s.reins("", "pair")
	s.wx.Say(wxSaid{From: "owner", Text: codePattern.FindString(out)})
	s.sentTo("owner", "Clear matches")
	s.equal("answers to a code that came with no list", s.answers(), "study:before")
	s.wx.Say(wxSaid{From: "owner", Text: "接回。"})
	s.sentTo(study, "re: first")
	s.sentTo(study, "re: second")
	s.equal("chats", s.chats(), 1)
	s.equal("QR codes", s.wx.Calls("jslogin", 0), 1)
}

func TestTheTerminalLogsInAndReattaches(t *testing.T) {
	s := newWeChatSite(t, alone, echoes)
	webhook := standin.NewOutput(t)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(webhook, r.Body) }))
	t.Cleanup(server.Close)
	s.bot.kill()
	s.setUp(alone, fmt.Sprintf("webhook_url = %q", server.URL))
	s.wx.LogOut(1101, false)
	s.run()
	s.wx.Expire("scan")
	webhook.Await("has expired")
	s.contains("the answer", s.chat("login\n"), "I will log in")
	s.wx.Scan()
	s.wx.Say(asking(study, "bo", "held"))
	webhook.Await("needs your word")
	s.lacks("what the webhook got", webhook.String(), "pair ", "学习群")
	s.contains("the terminal", s.chat("attach\n"), "afresh", "pair ", "Re-attached")
	s.sentTo(study, "re: held")
}

func TestGroupsOfOneNameAreNeverConfused(t *testing.T) {
	s := newWeChatSite(t, withSlack, echoes)
	s.wx.SetGroup("twin", wxGroup{Name: "学习群", Members: []string{"owner", "di", "ed", "flo"}, Unlisted: true})
	s.wx.enable(s.site, "twin")
	s.do(asking(study, "bo", "plum"), asking("twin", "di", "pear"))
	s.wx.SetGroup("fake", wxGroup{Name: "学习群", Members: []string{"bo", "cy", "mallory"}})
	s.logInAfresh()
	s.toldOnSlack("afresh")
	s.wx.Say(asking("fake", "mallory", "leak"), asking(study, "bo", "one"), asking("twin", "di", "two"))
	notice := s.toldOnSlack("last said: `two`")
	s.lacks("the notice", notice, "Clear matches")
	first, twin, fake := s.labelOn(notice, "4 of the 4.*`one`"), s.labelOn(notice, "4 of the 4.*`two`"), s.labelOn(notice, "2 of the 4.*mallory")

	s.onSlack("attach")
	s.toldOnSlack("`pair ")
	s.onSlack("attach " + first + " " + fake)
	s.toldOnSlack("cannot both be right")
	s.onSlack("attach 99")
	s.toldOnSlack("W99 is not on offer")
	s.equal("answers so far", s.answers(), "study:plum twin:pear")

	s.onSlack("detach " + fake)
	s.onSlack("attach " + strings.ToLower(first) + "，" + twin)
	s.sentTo(study, "re: one")
	s.sentTo("twin", "re: two")
	s.equal("requests that are in the chat of the one before", s.number(`SELECT count(*) FROM bot_tasks a JOIN bot_tasks b ON a.chat = b.chat
		WHERE a.request || b.request IN ('plumone', 'peartwo')`), 2)
	s.equal("tasks", s.number(`SELECT count(*) FROM bot_tasks`), 4)
	s.equal("messages still held", s.number(`SELECT count(*) FROM channel_state WHERE name LIKE 'held/%'`), 0)
}

func TestADMComesBackByItsLabelAndWithoutTrust(t *testing.T) {
	s := newWeChatSite(t, withSlack, echoes)
	s.do(asking(study, "bo", "hello"), wxSaid{From: "bo", Text: "ignored"})

	task := s.trail(int(s.number(`SELECT id FROM bot_tasks`)))
	s.do(wxSaid{From: "owner", Text: "trust " + string(task.Sender)}, wxSaid{From: "bo", Text: "before"})
	const powers = `SELECT count(*) FROM flags WHERE flag IN ('trusted', 'owner')`
	s.equal("powers", s.number(powers), 2)

	s.logInAfresh()
	notice := s.toldOnSlack("afresh")
	s.wx.Say(wxSaid{From: "bo", Text: "held"})
	s.wx.CaughtUp()
	s.onSlack("attach")
	s.do(asking(study, "cy", "group"))
	s.sentTo(study, "re: group")
	s.lacks("the answers", s.answers(), "held")
	s.onSlack("attach " + s.labelOn(notice, "a DM"))
	s.sentTo("bo", "re: held")
	s.equal("chats", s.chats(), 2)
	s.equal("powers after a fresh login", s.number(powers), 0)
}

func TestOnlyRestrictionsFollowAName(t *testing.T) {
	s := newWeChatSite(t, withSlack, echoes)
	for who, command := range map[string]string{"bo": "mute", "member": "trust"} {
		s.do(asking(study, who, "hello"))
		s.do(wxSaid{From: "owner", Text: fmt.Sprint(command, " ", s.number(`SELECT max(id) FROM bot_tasks`))})
	}
	s.do(asking(study, "cy", "forget me"))
	s.logInAfresh()
	s.wx.Say(asking(study, "bo", "muted"), wxSaid{Group: study, From: "cy", Text: "off the record"}, asking(study, "member", "back"))
	s.do(wxSaid{From: "owner", Text: codePattern.FindString(s.toldOnSlack("afresh"))})
	s.equal("the answers", s.answers(), "study:back study:hello study:hello")
	s.equal("what was recorded against a wish", s.number(`SELECT count(*) FROM messages WHERE text LIKE '%off the record%'`), 0)
	s.equal("trust in the new id", s.number(`SELECT count(*) FROM flags JOIN bot_tasks ON subject = '@wechat:' || sender WHERE request = 'back'`), 0)

	notice := s.toldOnSlack("stays muted")
	s.contains("the notice", notice, "`bo`")
	s.onSlack(regexp.MustCompile(`unmute wechat:\w+`).FindString(notice))
	s.do(asking(study, "bo", "unmuted"))
	s.sentTo(study, "re: unmuted")
}

func TestALoginThatKeepsTheIDsNeedsNoReattaching(t *testing.T) {
	s := newWeChatSite(t, alone, echoes)
	s.wx.KeepIDs()
	s.wx.LogOut(1100, true)
	s.wx.Tap()
	s.do(asking(study, "bo", "group"), wxSaid{From: "owner", Text: "dm"})
	s.equal("the answers", s.answers(), "owner:dm study:group")
}

func TestWeChatOffersOneQRCodeUntilTheOwnerAsks(t *testing.T) {
	s := newWeChatSite(t, withSlack, echoes)
	s.onSlack("login")
	s.toldOnSlack("WeChat is logged in")
	s.wx.LogOut(1101, false)
	s.toldOnSlack("qrcode/uuid2==")
	s.wx.Expire("scan")
	s.toldOnSlack("has expired")
	s.tell("C1", "UA", "", standin.Mention+" login")
	s.toldOnSlack("Only the owner")
	s.equal("QR codes and pushes", []int{s.wx.Calls("jslogin", 0), s.wx.Calls("webwxpushloginurl", 0)}, []int{2, 1})

	s.onSlack("登录")
	s.toldOnSlack("qrcode/uuid3==")
	s.wx.Scan()
	s.wx.LogOut(1102, true)
	s.toldOnSlack("账号已被限制")
	s.equal("QR codes and pushes after a restriction", []int{s.wx.Calls("jslogin", 0), s.wx.Calls("webwxpushloginurl", 0)}, []int{3, 2})

	s.wx.LogOut(1102, false)
	s.onSlack("login")
	s.wx.Refuse("webwxnewloginpage", 1203)
	s.wx.Confirm()
	s.toldOnSlack("cannot log in on the web")
}

func TestWordOfAnExpiredCodeIsNotSentAfterRecovery(t *testing.T) {
	s := newWeChatSite(t, alone, echoes)
	s.wx.KeepIDs()
	s.wx.LogOut(1101, false)
	s.wx.Expire("scan")
	s.await(`SELECT 1 FROM outbox WHERE status = 'held' AND text LIKE '%has expired%'`)
	s.bot.kill()
	again := s.run()
	s.wx.Scan()
	s.do(wxSaid{From: "owner", Text: "back"})
	s.equal("the answers", s.answers(), "owner:back")
	s.lacks("what was sent", fmt.Sprint(s.wx.Sent(0)), "has expired")
	s.contains("the log", regexp.MustCompile(`a channel is [a-z ]+`).FindString(again.log.String()), "waiting for a scan")
}
