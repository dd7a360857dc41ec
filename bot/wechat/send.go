package wechat

import (
	"context"
	"errors"
	"time"

	"reins/bot"
	"reins/bot/wechat/content"
	"reins/bot/wechat/protocol"
	"reins/internal/chat"
	"reins/internal/clip"
)

const (
	// WeChat does not say how long to stay quiet, so each refusal in a row doubles the pause.
	sendsPerPause = 20
	longestPause  = 30 * time.Minute

	triesOnUnknownCode = 3
	longestAddressee   = 32 // characters
)

// sendFaults counts refusals.
type sendFaults struct {
	tooOften int            // in a row
	ofPart   map[string]int // by key, for codes that we do not know
}

// Send implements bot.Channel.
func (c *Channel) Send(ctx context.Context, part bot.Part) error {
	session, to, err := c.route(part.Chat.Address())
	if err != nil {
		return err
	}
	text := part.Text
	if part.AddresseeName != "" && content.IsGroup(to) {
		text = "@" + clip.First(part.AddresseeName, longestAddressee) + content.MentionEnd + text
	}
	return c.classify(part.Key, session.Send(ctx, to, text))
}

func (c *Channel) route(id string) (session *protocol.Session, to string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.health.State != chat.Up {
		return nil, "", &bot.ClosedError{Err: errors.New("WeChat is not connected")}
	}
	peer := c.ledger.Peer(id)
	if peer == nil {
		return nil, "", &bot.RefusedError{Err: errors.New("WeChat's present login does not know this chat")}
	}
	if peer.Platform == "" {
		return nil, "", &bot.ClosedError{Err: errors.New("this chat waits for the owner to re-attach it")}
	}
	return c.session, peer.Platform, nil
}

func (c *Channel) classify(key string, err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	faults := &c.sends
	tries := faults.ofPart[key] + 1
	delete(faults.ofPart, key)
	_, refused := errors.AsType[protocol.Code](err)
	switch {
	case err == nil:
		faults.tooOften = 0
	case errors.Is(err, protocol.TooOften), errors.Is(err, protocol.OddLogin):
		pause := min(c.firstPause()<<min(faults.tooOften, 16), longestPause)
		faults.tooOften++
		return &bot.NotSentError{Err: err, RetryAfter: pause, WholeChannel: true}
	case protocol.Ended(err), errors.Is(err, protocol.ErrUnreachable): // the listener will soon know as well
		return &bot.NotSentError{Err: err}
	case refused && tries < triesOnUnknownCode:
		faults.ofPart[key] = tries
		return &bot.NotSentError{Err: err, RetryAfter: c.firstPause()}
	case refused:
		return &bot.RefusedError{Err: err}
	}
	return err
}

// firstPause is the time of some sends at the configured pace.
func (c *Channel) firstPause() time.Duration {
	return sendsPerPause * time.Minute / time.Duration(c.settings.SendsPerMinute)
}
