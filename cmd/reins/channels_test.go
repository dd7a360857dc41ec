package main

import (
	"fmt"
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestATerminalRoomGetsALongAnswerShortFirst(t *testing.T) {
	s := newSite(t, standin.Always(strings.Repeat(strings.Repeat("字", 200)+"\n\n", 10)), standin.Passes)
	count := func(input string, args ...string) int { return strings.Count(s.chat(input, args...), "字") }
	first := count("@reins 写长一点\n", "--room", "study", "--as", "a")
	rest := count("@reins more\n", "--room", "study", "--as", "b")
	s.equal("characters at first, on request and in a DM", []int{first, rest, count("写长一点\n")}, []int{400, 1600, 2000})
	s.equal("calls of the worker", len(s.model.Asks(standin.WorkerName, 0)), 2)
}

func TestARefusedTokenIsToldByTheWebhookAndShownInStatus(t *testing.T) {
	s, webhook := newSite(t, echoes, standin.Passes), standin.StartWebhook(t)
	s.configure(fmt.Sprintf("[alerts]\nwebhook_url = %q\nafter_seconds = 1", webhook.URL))
	s.slack.BreakMethod("auth.test", standin.Fault{Error: "token_revoked"})
	bot := s.run()
	s.contains("the alert", webhook.Texts(1)[0], "Slack is down", "slack.bot_token")
	s.contains("the status", s.chat("status\n"), "Slack is down", "token_revoked")
	bot.kill()

	s.slack.Break(nil)
	bot = s.run()
	s.await(`SELECT 1 FROM channel_health WHERE state = 'up'`)
	s.contains("the status", s.chat("status\n"), "Slack is up")
	bot.kill()
	s.contains("the status", s.chat("status\n"), "Slack is down", "is not running")
}
