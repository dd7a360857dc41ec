package slack

import (
	"fmt"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"reins/bot"
	"reins/internal/standin"
)

func TestAPostIsFoundThoughOurClockIsFarOff(t *testing.T) {
	workspace := standin.StartSlack(t)
	c := open(t, workspace.URL, bot.State{})
	talk := func(thread string) (last string) {
		for range 8 {
			last = workspace.Say(standin.Said{Channel: "C1", Thread: thread, User: "UA", Text: "talk"}).TS
		}
		return last
	}
	thread := talk("")
	for i, part := range []bot.Part{{Thread: thread, InReplyTo: talk(thread)}, {Thread: thread}, {}} {
		part.Chat, part.Key, part.Text = "slack:C1", fmt.Sprint("key-", i), "hello"
		for _, posted := range []bool{false, true} {
			if posted {
				if err := c.Send(t.Context(), part); err != nil {
					t.Fatal(err)
				}
			}
			for _, off := range []time.Duration{0, 48 * time.Hour, -48 * time.Hour} {
				if found, err := c.Find(t.Context(), part, time.Now().Add(off)); found != posted || err != nil {
					t.Errorf("%+v, with the clock off by %v: found %v (%v), want %v", part, off, found, err, posted)
				}
			}
		}
	}
	talk("")
	if found, err := c.Find(t.Context(), bot.Part{Chat: "slack:C1", Key: "key-2"}, time.Now()); !found {
		t.Errorf("a post behind the newest page was not found: %v", err)
	}
}

func TestAFileInADMIsFoundThoughOurClockIsAhead(t *testing.T) {
	workspace := standin.StartSlack(t)
	c := open(t, workspace.URL, bot.State{})
	c.self.Store(&slack.AuthTestResponse{UserID: standin.BotUser})
	request := workspace.Say(standin.Said{Channel: "DUA", User: "UA", Text: "the notes, please"})
	part := bot.Part{Chat: "slack:DUA", Key: "key", InReplyTo: request.TS, File: &bot.File{Name: "a.md", Content: []byte("notes")}}
	if err := c.Send(t.Context(), part); err != nil {
		t.Fatal(err)
	}
	if found, err := c.Find(t.Context(), part, time.Now().Add(time.Hour)); !found {
		t.Errorf("it was not found: %v", err)
	}
}
