// Package room is the console's chat, as one more channel. Its page shows the
// outbox itself, so a letter counts as sent once somebody has the page open.
package room

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"reins/bot"
	"reins/bot/terminal"
	"reins/internal/chat"
	"reins/internal/sleep"
)

// Whoever is logged in is the owner, and may also play a guest.
const (
	Name = "web"

	Owner chat.UserID = "owner"
	Guest chat.UserID = "guest"

	DM    chat.ID = Name + ":dm/owner"
	Group chat.ID = Name + ":room"
)

// linger outlasts the time between two visits of an open page.
const linger = 2 * time.Minute

// Channel is a bot.Channel and a bot.Finder.
type Channel struct {
	host   bot.Host
	visits chan struct{}
}

// New makes the channel.
func New(host bot.Host) *Channel { return &Channel{host: host, visits: make(chan struct{}, 1)} }

// Naming reads the two chats and the two people.
func Naming() chat.Naming {
	return chat.Naming{
		Chat: func(typed string) (string, bool) {
			id := chat.NewID(Name, strings.ToLower(strings.TrimPrefix(typed, "#")))
			return id.Address(), id == DM || id == Group
		},
		User: func(typed string) (chat.UserID, bool) {
			user := chat.UserID(strings.ToLower(strings.TrimPrefix(typed, "@")))
			return user, user == Owner || user == Guest
		},
	}
}

// Message is a line as it was typed in a chat.
func Message(in chat.ID, sender chat.UserID, line string) chat.Message {
	text, audience := terminal.WithoutMention(line)
	return chat.Message{Chat: in, Direct: in == DM, Key: rand.Text(), Sender: sender, SenderName: string(sender), Audience: audience, Text: text, Time: time.Now()}
}

// Say returns once the message is stored.
func (c *Channel) Say(ctx context.Context, m chat.Message) error {
	c.Attend()
	return c.host.Commit(ctx, bot.Batch{Messages: []chat.Message{m}})
}

// Attend notes that somebody is looking.
func (c *Channel) Attend() {
	sleep.Wake(c.visits)
}

// WhileAttended runs the channel's courier only while somebody looks, so that other chats' replies do not pay for it.
func (c *Channel) WhileAttended(ctx context.Context, deliver func(context.Context) error) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-c.visits:
		}
		if err := c.untilLeft(ctx, deliver); err != nil {
			return err
		}
	}
}

func (c *Channel) untilLeft(ctx context.Context, deliver func(context.Context) error) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	ended := make(chan error, 1)
	go func() { ended <- deliver(ctx) }()
	for {
		select {
		case <-c.visits:
		case <-time.After(linger):
			leave()
			return <-ended
		case err := <-ended:
			return err
		}
	}
}

// Name implements bot.Channel.
func (c *Channel) Name() string { return Name }

// Traits implements bot.Channel.
func (c *Channel) Traits() bot.Traits { return bot.Traits{ShowsStored: true} }

// Run implements bot.Channel. There is nothing to connect to.
func (c *Channel) Run(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// Render implements bot.Channel. The page renders Markdown itself.
func (c *Channel) Render(markdown string) []string { return []string{markdown} }

// Send implements bot.Channel.
func (c *Channel) Send(context.Context, bot.Part) error { return nil }

// Find implements bot.Finder. The page shows a letter from the moment that it is taken.
func (c *Channel) Find(context.Context, bot.Part, time.Time) (bool, error) { return true, nil }
