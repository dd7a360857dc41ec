package wecom

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"reins/bot"
	"reins/bot/render"
	"reins/internal/chat"
)

// longestText is in bytes, of WeCom's 20,480, which leaves room for a name.
const longestText = 20000

// Render implements bot.Channel.
func (c *Channel) Render(markdown string) []string {
	return render.Markdown(markdown, render.Limit{Most: longestText, Unit: render.Bytes})
}

// Send implements bot.Channel.
func (c *Channel) Send(ctx context.Context, part bot.Part) error {
	s := c.socket.Load()
	if s == nil {
		return &bot.ClosedError{Err: errors.New("WeCom is not connected")}
	}
	if err := c.post(ctx, s, part); err != nil {
		return classify(err, part.Chat)
	}
	c.offerButtons(ctx, s, part)
	return nil
}

// post answers in place while it can, and else in a new message.
func (c *Channel) post(ctx context.Context, s *socket, part bot.Part) error {
	if b := c.bubbles.take(part.InReplyTo); b != nil {
		used, err := b.answer(ctx, s, part.Text)
		if used {
			return err
		}
		if c.abandon(ctx, s, b); bot.CodeOf(err) == codeOverQuota {
			return err
		}
	}
	body := addressed(part.Chat, "markdown")
	if body.Markdown.Content = part.Text; part.Addressee != "" { // as plain text: an AI bot cannot ping
		body.Markdown.Content = "@" + strings.ReplaceAll(string(part.Addressee), "_", `\_`) + "\n\n" + part.Text
	}
	return s.ask(ctx, cmdSend, body)
}

func addressed(to chat.ID, kind string) outgoing {
	const single, group = 1, 2
	if id, inGroup := strings.CutPrefix(to.Address(), groupMark); inGroup {
		return outgoing{ChatID: id, ChatType: group, Type: kind}
	}
	return outgoing{ChatID: to.Address(), ChatType: single, Type: kind}
}

// classify says what a failed call means for delivery.
func classify(err error, to chat.ID) error {
	switch code := bot.CodeOf(err); {
	case code == 0:
		return err
	case code == codeOverQuota, code == codeBusy, code == codeBadSecret:
		return &bot.NotSentError{Err: err}
	case code == codeBadChat && !strings.HasPrefix(to.Address(), groupMark):
		return &bot.ClosedError{Err: fmt.Errorf("%w; the bot can write only to someone who has written to it", err)}
	}
	return &bot.RefusedError{Err: err}
}
