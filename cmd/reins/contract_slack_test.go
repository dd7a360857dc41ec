package main

import (
	"fmt"
	"net/url"
	"testing"

	"reins/internal/standin"
)

func TestSlackKeepsTheContract(t *testing.T) {
	testContract(t, "slack", func(t *testing.T) platform { return slackPlatform{standin.StartSlack(t)} })
}

type slackPlatform struct{ *standin.Slack }

func (p slackPlatform) settings() string {
	return fmt.Sprintf("[slack]\nbot_token = \"xoxb-test\"\napp_token = \"xapp-test\"\nowner = %q\napi_url = %q\n", ownerID, p.URL)
}

func (slackPlatform) logIn(*site)     {}
func (slackPlatform) hasGroups() bool { return true }

func (p slackPlatform) say(from person, in place, text string) func() {
	message := said{Channel: "D0OWNER", User: map[person]string{theOwner: ownerID, aMember: "UA"}[from], Text: text}
	if in == theGroup {
		message.Channel, message.Text = "C1", standin.Mention+" "+text
	}
	event := p.Say(message)
	return func() { p.Redeliver(event) }
}

func (p slackPlatform) delivered(n int) (all []delivery) {
	for _, post := range p.Posts(n) {
		all = append(all, delivery{map[string]place{"C1": theGroup, "D0OWNER": ownersDM}[post.Channel], post.Text})
	}
	return all
}

func (p slackPlatform) throttle() {
	fault := standin.Fault{Status: 429, RetryAfter: "1"}
	p.Break(func(method string, _ url.Values) (next standin.Fault) {
		if method == "chat.postMessage" {
			next, fault = fault, next
		}
		return next
	})
}

func (p slackPlatform) logOut(*site) func() {
	p.BreakMethod("apps.connections.open", standin.Fault{Status: 503})
	p.HangUp()
	return func() { p.Break(nil) }
}
