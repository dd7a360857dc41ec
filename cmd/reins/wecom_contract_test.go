package main

import (
	"fmt"
	"strings"
	"testing"

	"reins/internal/standin"
)

const (
	wecomOwner  = "woOwner1"
	wecomMember = "woMember2"
	wecomGroup  = "wrStudy"
)

func TestWeComKeepsTheContract(t *testing.T) {
	testContract(t, "wecom", func(t *testing.T) platform { return wecomPlatform{standin.StartWeCom(t)} })
}

type wecomPlatform struct{ *standin.WeCom }

func (p wecomPlatform) settings() string {
	return fmt.Sprintf("[wecom]\nbot_id = %q\nsecret = %q\nurl = %q\n", standin.WeComBot, standin.WeComSecret, p.URL)
}

func (p wecomPlatform) logIn(s *site) {
	out, _ := s.reins("", "pair")
	p.say(theOwner, ownersDM, out[strings.LastIndex(out, "pair "):])
	p.Posts(1)
}

func (wecomPlatform) hasGroups() bool { return true }

func (p wecomPlatform) say(from person, in place, text string) func() {
	group, user := "", map[person]string{theOwner: wecomOwner, aMember: wecomMember}[from]
	if in == theGroup {
		group, text = wecomGroup, standin.WeComMention+text
	}
	event := p.Say(group, user, standin.WeComText(text))
	return func() { p.Redeliver(event) }
}

func (p wecomPlatform) delivered(n int) (all []delivery) {
	for _, post := range p.Posts(n) {
		all = append(all, delivery{map[string]place{wecomGroup: theGroup, wecomOwner: ownersDM}[post.Chat], post.Text})
	}
	return all
}

func (p wecomPlatform) throttle() { p.FailNext(standin.WeComOverQuota) }

func (p wecomPlatform) logOut(*site) func() {
	p.SetDown(true)
	return func() { p.SetDown(false) }
}
