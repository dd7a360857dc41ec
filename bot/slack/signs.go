package slack

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"reins/bot"
	"reins/internal/chat"
)

const (
	reaction    = "eyes"
	statusAfter = 30 * time.Second
	editsApart  = 10 * time.Second
	signState   = "signs/"
	signLife    = 24 * time.Hour // after this, a sign that cannot be removed is left
)

// sign is what shows that a request is slow: a reaction and, later, one status message.
// Each is on record before it is shown, so that a restart can remove it.
type sign struct {
	Chat        chat.ID
	Thread, Key string
	Reacted     bool      // there may be a reaction
	Posted      time.Time // if set, there may be a status message
	Status      string    // its ts, once that is known

	reacted  bool // and it is certain
	text     string
	edited   time.Time
	finished time.Time
}

func (s *sign) key() string { return signState + s.Chat.Address() + "/" + s.Key }

func (s *sign) part(text string) bot.Part {
	return bot.Part{Key: "status-" + s.Key, Chat: s.Chat, Thread: s.Thread, Text: text}
}

// Indicate implements bot.Indicator. What fails, or meets a rate limit, is tried at a later call.
func (c *Channel) Indicate(ctx context.Context, slow []bot.Work, takeTurn func(chat.ID) bool) bool {
	if c.signs == nil && !c.loadSigns(ctx) {
		return true
	}
	wanted := map[string]bool{}
	for _, work := range slow {
		s := &sign{Chat: work.Chat, Thread: work.Thread, Key: work.Key}
		if !isTS(s.Key) || wanted[s.key()] {
			continue
		}
		if wanted[s.key()] = true; c.signs[s.key()] == nil {
			c.signs[s.key()] = s
		}
		c.show(ctx, c.signs[s.key()], work, takeTurn)
	}
	for key, s := range c.signs {
		if !wanted[key] && c.clear(ctx, s) {
			delete(c.signs, key)
		}
	}
	return len(c.signs) > 0
}

func (c *Channel) loadSigns(ctx context.Context) bool {
	state, err := c.host.Load(ctx, signState)
	if err != nil {
		return false
	}
	c.signs = map[string]*sign{}
	for key, stored := range state {
		if s := new(sign); json.Unmarshal(stored, s) == nil {
			c.signs[key] = s
		}
	}
	return true
}

func (c *Channel) record(ctx context.Context, s *sign) error {
	return c.host.Commit(ctx, bot.Batch{State: bot.State{s.key(): bot.Encode(s)}})
}

func (c *Channel) show(ctx context.Context, s *sign, work bot.Work, takeTurn func(chat.ID) bool) {
	if s.finished = (time.Time{}); !s.reacted {
		// No faster than Slack lets reactions be removed.
		s.reacted = isSettled(c.try(ctx, method{"reactions.add", 20}, func(ctx context.Context) error {
			s.Reacted = true
			if err := c.record(ctx, s); err != nil {
				return err
			}
			return c.api.AddReactionContext(ctx, reaction, slack.NewRefToMessage(s.Chat.Address(), s.Key))
		}))
	}
	if time.Since(work.Since) < statusAfter || time.Since(s.edited) < editsApart {
		return
	}
	switch text := strings.Join(c.Render(work.Status), "\n"); {
	case s.Posted.IsZero() && takeTurn(s.Chat):
		_ = c.try(ctx, method{"chat.postMessage", 20}, func(ctx context.Context) error { return c.postStatus(ctx, s, text) })
	case s.Status != "" && text != s.text:
		s.edited = time.Now()
		if isSettled(c.try(ctx, method{"chat.update", 40}, func(ctx context.Context) error { return c.update(ctx, s.Chat.Address(), s.Status, text) })) {
			s.text = text
		}
	}
}

// postStatus is tried again only if it certainly did not land.
func (c *Channel) postStatus(ctx context.Context, s *sign, text string) (err error) {
	s.Posted = time.Now()
	if err := c.record(ctx, s); err != nil {
		s.Posted = time.Time{}
		return err
	}
	s.text = text
	if s.Status, err = c.post(ctx, s.part(text), ""); errors.As(err, new(*bot.NotSentError)) {
		s.Posted, s.edited = time.Time{}, time.Now()
	}
	return errors.Join(err, c.record(ctx, s))
}

// clear reports whether nothing is left of a sign.
func (c *Channel) clear(ctx context.Context, s *sign) bool {
	if s.finished.IsZero() {
		s.finished, s.edited, s.reacted = time.Now(), time.Time{}, false
	}
	if time.Since(s.edited) < editsApart {
		return false
	}
	onRecord := s.Reacted || !s.Posted.IsZero()
	if !s.Posted.IsZero() && isSettled(c.try(ctx, method{"chat.delete", 40}, func(ctx context.Context) error { return c.deleteStatus(ctx, s) })) {
		s.Posted, s.Status = time.Time{}, ""
	}
	s.Reacted = s.Reacted && !isSettled(c.try(ctx, method{"reactions.remove", 20}, func(ctx context.Context) error {
		return c.api.RemoveReactionContext(ctx, reaction, slack.NewRefToMessage(s.Chat.Address(), s.Key))
	}))
	if (s.Reacted || !s.Posted.IsZero()) && time.Since(s.finished) < signLife {
		s.edited = time.Now()
		return false
	}
	if onRecord {
		_ = c.host.Commit(ctx, bot.Batch{State: bot.State{s.key(): nil}}) // or the next start finds nothing to remove
	}
	return true
}

func (c *Channel) deleteStatus(ctx context.Context, s *sign) (err error) {
	if s.Status == "" {
		if s.Status, err = c.find(ctx, s.part(""), s.Posted); s.Status == "" {
			return err
		}
	}
	_, _, err = c.api.DeleteMessageContext(ctx, s.Chat.Address(), s.Status)
	return err
}
