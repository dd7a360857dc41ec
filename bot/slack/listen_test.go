package slack

import (
	"context"
	"net/http"
	"sync"
	"testing"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/standin"
)

// tray is a Host that only passes messages on.
type tray struct {
	bot.Host
	messages chan chat.Message
}

func (t tray) Commit(_ context.Context, batch bot.Batch) error {
	for _, m := range batch.Messages {
		t.messages <- m
	}
	return nil
}

func (tray) Load(context.Context, string) (bot.State, error) { return nil, nil }
func (tray) Report(context.Context, chat.Health)             {}

func TestAMentionWithNoTeamInASharedChannelWaitsForItsSendersCompany(t *testing.T) {
	workspace, host := standin.StartSlack(t), tray{messages: make(chan chat.Message, 16)}
	workspace.Share("C1")
	workspace.SetUser("UX", map[string]any{"team_id": "T0OTHER"})
	workspace.SetUser("UY", map[string]any{"team_id": ""})
	workspace.BreakMethod("users.list", standin.Fault{Error: "unknown_method"})
	c := New(Settings{BotToken: "xoxb-test", AppToken: "xapp-test", APIURL: workspace.URL}, host, http.DefaultTransport, standin.Log(t))
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { _ = c.Run(t.Context()) })

	for user, want := range map[string]chat.Audience{"UA": chat.ToBot, "UX": chat.Unserved, "UY": chat.Unserved} {
		workspace.Acked(workspace.Say(standin.Said{Channel: "C1", User: user, Text: standin.Mention + " read this", Extra: map[string]any{"subtype": "file_share"}}))
		if len(host.messages) == 0 {
			t.Errorf("nothing of %s was stored", user)
		}
		for len(host.messages) > 0 { // of its two events
			if m := <-host.messages; m.Audience != want {
				t.Errorf("the audience of %s is %v; want %v", m.Sender, m.Audience, want)
			}
		}
	}
}
