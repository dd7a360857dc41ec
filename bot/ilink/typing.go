package ilink

import (
	"context"
	"time"

	"reins/internal/chat"
	"reins/internal/sleep"
)

const (
	typingOn  = 1
	typingOff = 2

	typingEvery = 5 * time.Second // as Tencent's plugin repeats it
)

// typist is who shows that the bot is at work: only the newest request does.
type typist struct {
	key      string
	stop     context.CancelFunc
	answered string // the last request to get an answer, which may overtake its acknowledgement
}

func (t *typist) finish(key string) {
	if t.answered = key; t.stop != nil && t.key == key {
		t.stop()
	}
}

// Acknowledge implements bot.Acknowledger. Typing takes nothing from the window.
func (c *Channel) Acknowledge(ctx context.Context, m chat.Message) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := c.live.Load()
	c.mu.Lock()
	call, wanted := request{User: string(m.Sender), Context: c.window.Context}, s != nil && c.typist.answered != m.Key
	if wanted {
		if c.typist.stop != nil {
			c.typist.stop()
		}
		c.typist.key, c.typist.stop = m.Key, stop
	}
	c.mu.Unlock()
	if !wanted {
		return nil
	}
	if err := keepTyping(ctx, c.api(*s), call); ctx.Err() == nil {
		return err
	}
	return nil
}

func keepTyping(ctx context.Context, host api, call request) error {
	var config struct {
		outcome
		Ticket string `json:"typing_ticket"`
	}
	if err := host.post(ctx, "getconfig", call, &config); err != nil || config.Ticket == "" {
		return err
	}
	signal := func(status int, limit time.Duration) error { // never cut short, or "off" could overtake "on"
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
		defer cancel()
		return host.post(ctx, "sendtyping", request{User: call.User, Ticket: config.Ticket, Status: status}, &outcome{})
	}
	for ctx.Err() == nil {
		if err := signal(typingOn, typingEvery); err != nil {
			return err
		}
		sleep.For(ctx, typingEvery)
	}
	return signal(typingOff, stopGrace)
}
