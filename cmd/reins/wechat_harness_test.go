package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"reins/internal/standin"
)

type (
	wxSaid  = standin.WeChatSaid
	wxGroup = standin.WeChatGroup
)

const (
	atBot = "@" + standin.WeChatBot + "\u2005"
	study = "study"
)

func studyGroup() wxGroup {
	return wxGroup{Name: "学习群", Members: []string{"owner", "member", "bo", "cy"}}
}

// weChatPlatform is an account in one group, with the owner among its friends.
type weChatPlatform struct{ *standin.WeChat }

func startWeChat(t testing.TB) weChatPlatform {
	p := weChatPlatform{standin.StartWeChat(t)}
	p.SetGroup(study, studyGroup())
	return p
}

func TestWeChatKeepsTheContract(t *testing.T) {
	testContract(t, "wechat", func(t *testing.T) platform { return startWeChat(t) })
}

func (p weChatPlatform) settings() string {
	return fmt.Sprintf("[wechat]\nenabled = true\nbase_url = %q\nsends_per_minute = 6000\n", p.URL)
}

func (weChatPlatform) hasGroups() bool { return true }

func (p weChatPlatform) logIn(s *site) {
	p.Scan()
	p.pair(s)
	p.enable(s, study)
}

func (p weChatPlatform) pair(s *site) {
	out, _ := s.reins("", "pair")
	p.do(s, wxSaid{From: "owner", Text: codePattern.FindString(out)})
}

func (p weChatPlatform) enable(s *site, group string) {
	p.do(s, wxSaid{Group: group, From: "owner", Text: atBot + "enable"})
}

// do returns once the bot has done all that some messages cause.
func (p weChatPlatform) do(s *site, all ...wxSaid) {
	s.Helper()
	p.Say(all...)
	p.CaughtUp()
	s.settled()
}

func (p weChatPlatform) say(from person, in place, text string) func() {
	message := wxSaid{From: string(from), Text: text}
	if in == theGroup {
		message.Group, message.Text = study, atBot+text
	}
	p.Say(message)
	return func() { p.Replay(60) }
}

func (p weChatPlatform) delivered(n int) (all []delivery) {
	for _, sent := range p.Sent(n) {
		all = append(all, delivery{map[string]place{study: theGroup, "owner": ownersDM}[sent.To], sent.Text})
	}
	return all
}

func (p weChatPlatform) throttle() { p.Refuse("webwxsendmsg", 1205) }

func (p weChatPlatform) logOut(s *site) func() {
	p.LogOut(1101, false)
	return func() {
		p.Scan()
		out, _ := s.reins("", "pair")
		p.Say(wxSaid{From: "owner", Text: codePattern.FindString(out)}, wxSaid{From: "owner", Text: "attach"})
	}
}

var codePattern = regexp.MustCompile(`pair \w{4}-\w{4}-\w{4}`)

// weChatSite is a running bot on WeChat, and on Slack unless it is alone.
type weChatSite struct {
	*site
	wx  weChatPlatform
	bot *process
}

const alone, withSlack = false, true

func startWeChatSite(t testing.TB, slack bool, worker standin.Script) *weChatSite {
	s := &weChatSite{site: startSite(t, worker, standin.Passes), wx: startWeChat(t)}
	s.setUp(slack, "")
	s.bot = s.run()
	return s
}

// setUp rewrites the settings. The keys in alerts belong to [alerts].
func (s *weChatSite) setUp(slack bool, alerts string) {
	s.configure(s.wx.settings() + "[alerts]\n" + alerts)
	if !slack {
		path := filepath.Join(s.dir, "reins.toml")
		settings, err := os.ReadFile(path)
		s.must(err)
		s.must(os.WriteFile(path, regexp.MustCompile(`\[slack\][^[]*`).ReplaceAll(settings, nil), 0o600))
	}
}

// newWeChatSite has logged in, paired the owner and enabled the group.
func newWeChatSite(t *testing.T, slack bool, worker standin.Script) *weChatSite {
	t.Parallel()
	s := startWeChatSite(t, slack, worker)
	s.wx.logIn(s.site)
	return s
}

func (s *weChatSite) do(all ...wxSaid) { s.Helper(); s.wx.do(s.site, all...) }

func asking(group, from, text string) wxSaid {
	return wxSaid{Group: group, From: from, Text: atBot + text}
}

// sentTo waits until a chat has been sent a text, and returns that message.
func (s *weChatSite) sentTo(to, text string) string {
	s.Helper()
	for n := 1; ; {
		all := s.wx.Sent(n)
		if i := slices.IndexFunc(all, func(m standin.WeChatSent) bool { return m.To == to && strings.Contains(m.Text, text) }); i >= 0 {
			return all[i].Text
		}
		n = len(all) + 1
	}
}

// toldOnSlack waits until the owner has been told a text, and returns that message.
func (s *weChatSite) toldOnSlack(text string) string {
	s.Helper()
	for n := 1; ; {
		all := s.slack.Posts(n)
		if i := slices.IndexFunc(all, func(p standin.Post) bool { return strings.Contains(p.Text, text) }); i >= 0 {
			return all[i].Text
		}
		n = len(all) + 1
	}
}

func (s *weChatSite) onSlack(text string) { s.Helper(); s.tell("D0OWNER", ownerID, "", text) }

// answers lists the echoes that were sent, each after its chat.
func (s *weChatSite) answers() string {
	var all []string
	for _, sent := range s.wx.Sent(0) {
		if _, request, found := strings.Cut(sent.Text, "re: "); found {
			all = append(all, sent.To+":"+request)
		}
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}
