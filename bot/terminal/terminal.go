// Package terminal is a chat on standard input and output. Each line is a
// message, and the output holds only what the outbox has for that chat.
package terminal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"reins/bot"
	"reins/configs"
	"reins/internal/chat"
	"reins/internal/literal"
)

// Channel is one person's seat in one chat. It is a bot.Channel.
type Channel struct {
	Host  bot.Host
	Place Place
	In    io.Reader
	Out   io.Writer

	// Hints is where a person at the keyboard is told how things work. Without
	// it the input is a script, and each line waits for the work of the last.
	Hints    io.Writer
	Language chat.Language // of the hints
	// Idle returns once the chat has nothing due for this person.
	Idle func(context.Context, chat.UserID) error

	unwritable atomic.Pointer[error] // why a send failed
}

// Name implements bot.Channel.
func (c *Channel) Name() string { return Name }

// Traits implements bot.Channel. A room is a group like any other.
func (c *Channel) Traits() bot.Traits { return bot.Traits{Brief: 600} }

// Run implements bot.Channel. It returns when the input has ended and what was
// due is done.
func (c *Channel) Run(ctx context.Context) error {
	c.hint(c.Place.greeting)
	// Nothing can interrupt a read from a terminal, so a stop leaves the reader behind.
	done := make(chan error, 1)
	go func() { done <- c.converse(ctx) }()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	c.hint(func(p *configs.Phrases) string { return "\n" + p.Terminal.Kept })
	return nil
}

func (c *Channel) hint(text func(*configs.Phrases) string) {
	if c.Hints != nil {
		_, _ = fmt.Fprintln(c.Hints, text(configs.PhrasesIn(c.Language))) // there is nowhere else to say it
	}
}

func (c *Channel) converse(ctx context.Context) error {
	input := lines(c.In)
	if c.Hints != nil {
		input = continued(input)
	}
	for line, err := range input {
		if c.Hints != nil && errors.Is(err, errNotUTF8) { // half a character, left by a backspace
			c.hint(func(p *configs.Phrases) string { return p.Terminal.BrokenLine })
		} else if err != nil {
			return errors.Join(fmt.Errorf("%w; nothing from there on was read", err), c.settle(ctx))
		} else if err := c.say(ctx, strings.TrimSpace(line)); err != nil {
			return err
		}
	}
	return c.settle(ctx)
}

func (c *Channel) say(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	text, audience := WithoutMention(line)
	err := c.Host.Commit(ctx, bot.Batch{Messages: []chat.Message{{
		Chat: c.Place.Chat, Direct: c.Place.direct, Key: rand.Text(),
		Sender: c.Place.Sender, SenderName: c.Place.name, Audience: audience, Text: text, Time: time.Now(),
	}}})
	if err != nil || c.Hints != nil {
		return err
	}
	return c.settle(ctx)
}

func (c *Channel) settle(ctx context.Context) error {
	if err := c.Idle(ctx, c.Place.Sender); err != nil {
		return err
	}
	if cause := c.unwritable.Load(); cause != nil {
		return fmt.Errorf("printing an answer: %w; `reins tasks show` has it", *cause)
	}
	return nil
}

// Render implements bot.Channel. Markdown reads well enough as it is.
func (c *Channel) Render(markdown string) []string { return []string{literal.Printable(markdown)} }

const speaker, nextLine = "reins: ", "\n       "

// Unframed is the text of a message that Send printed.
func Unframed(printed string) string {
	return strings.ReplaceAll(strings.TrimPrefix(strings.TrimSuffix(printed, "\n"), speaker), nextLine, "\n")
}

// Send implements bot.Channel.
func (c *Channel) Send(_ context.Context, part bot.Part) error {
	text := part.Text
	if part.Addressee != "" {
		text = "@" + strings.TrimPrefix(string(part.Addressee), memberPrefix) + " " + text
	}
	written, err := fmt.Fprintln(c.Out, speaker+strings.ReplaceAll(text, "\n", nextLine))
	if err == nil {
		return nil
	}
	if c.unwritable.Store(&err); written == 0 {
		return &bot.NotSentError{Err: err}
	}
	return err
}
