// Package terminal is a chat on standard input and output. Each line is a
// message, and the output holds only what the outbox has for that chat.
package terminal

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/bot"
	"reins/internal/chat"
)

const longestLine = 1 << 20

// Channel is one person's seat in one chat. It is a bot.Channel.
type Channel struct {
	Place Place
	In    io.Reader
	Out   io.Writer

	// Idle returns once the chat has nothing due for this person.
	Idle func(context.Context, chat.UserID) error
	// Piped makes each line wait for the work of the one before, as a script expects.
	Piped bool
}

// Name implements bot.Channel.
func (c *Channel) Name() string { return name }

// Run implements bot.Channel. It returns when the input has ended and what was
// due is done.
func (c *Channel) Run(ctx context.Context, receive bot.Receiver) error {
	// Nothing can interrupt a read from a terminal, so a stop leaves the reader behind.
	done := make(chan error, 1)
	go func() { done <- c.converse(ctx, receive) }()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return nil
}

func (c *Channel) converse(ctx context.Context, receive bot.Receiver) error {
	lines := bufio.NewScanner(transform.NewReader(c.In, textunicode.BOMOverride(textunicode.UTF8.NewDecoder())))
	lines.Buffer(nil, longestLine)
	number := 1
	for ; lines.Scan(); number++ {
		if err := c.say(ctx, receive, strings.TrimSpace(lines.Text())); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = fmt.Errorf("line %d is longer than 1 MB; it and the lines after it were not read", number)
	}
	return errors.Join(err, c.Idle(ctx, c.Place.Sender))
}

func (c *Channel) say(ctx context.Context, receive bot.Receiver, line string) error {
	if line == "" {
		return nil
	}
	text, audience := withoutMention(line)
	err := receive(ctx, chat.Message{
		Chat: c.Place.Chat, Direct: c.Place.direct, Key: rand.Text(),
		Sender: c.Place.Sender, SenderName: c.Place.name, Audience: audience, Text: text, Time: time.Now(),
	})
	if err != nil || !c.Piped {
		return err
	}
	return c.Idle(ctx, c.Place.Sender)
}

// Render implements bot.Channel. Markdown reads well enough as it is.
func (c *Channel) Render(markdown string) []string { return []string{Printable(markdown)} }

// Printable drops the control characters with which text could drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// Send implements bot.Channel.
func (c *Channel) Send(_ context.Context, part bot.Part) error {
	text := part.Text
	if part.Addressee != "" {
		text = "@" + strings.TrimPrefix(string(part.Addressee), memberPrefix) + " " + text
	}
	written, err := fmt.Fprintln(c.Out, "reins: "+strings.ReplaceAll(text, "\n", "\n       "))
	if err != nil && written == 0 {
		return &bot.NotSentError{Err: err}
	}
	return err
}
