package wechat

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"reins/bot"
	"reins/bot/wechat/protocol"
	"reins/internal/chat"
)

const (
	longestRetry = 2 * time.Minute
	// revivalRest is the least time between two attempts to reopen a session that has ended.
	revivalRest = 10 * time.Minute
)

// serve returns why the stored session is of no more use.
func (c *Channel) serve(ctx context.Context) error {
	for revivedAt := (time.Time{}); ; revivedAt = time.Now() {
		session, err := retry(ctx, c, func() (*protocol.Session, error) { return c.dialer.Open(ctx, c.stored.Saved) })
		if err != nil {
			return err
		}
		err = c.listen(ctx, session)
		c.report(ctx, chat.Health{State: chat.Down, Cause: err.Error()})
		if ctx.Err() != nil || time.Since(revivedAt) < revivalRest {
			return err
		}
	}
}

// pauses grow from one retry to the next, until a poll succeeds. Otherwise a
// fault that spares some calls would have the rest repeated at full speed.
type pauses struct{ *backoff.ExponentialBackOff }

func (pauses) Reset() {}

func newPauses() pauses {
	growing := backoff.NewExponentialBackOff()
	growing.Multiplier, growing.MaxInterval = 2, longestRetry
	return pauses{growing}
}

// retry outlasts the failures that pass, and reports the channel down meanwhile.
func retry[T any](ctx context.Context, c *Channel, try func() (T, error)) (T, error) {
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try()
		if err != nil && !protocol.Passing(err) {
			return result, backoff.Permanent(err)
		}
		if err != nil {
			c.report(ctx, chat.Health{State: chat.Down, Cause: err.Error()})
		}
		if errors.Is(err, protocol.TooOften) {
			err = backoff.RetryAfter(int(longestRetry.Seconds()))
		}
		return result, err
	}, backoff.WithBackOff(c.pauses), backoff.WithMaxElapsedTime(0))
}

// listen always returns an error.
func (c *Channel) listen(ctx context.Context, session *protocol.Session) error {
	people := newDirectory(c, session)
	c.locked(func() { c.session = session })
	if err := c.begin(ctx, session); err != nil {
		return err
	}
	if _, err := retry(ctx, c, func() (any, error) { return nil, c.seekLost(ctx, people) }); err != nil {
		return err
	}
	idle := rate.NewLimiter(rate.Every(time.Second), 5) // for a server that answers at once, with nothing
	for {
		c.report(ctx, chat.Health{State: chat.Up})
		count, err := c.poll(ctx, people)
		if err == nil && count == 0 {
			err = idle.Wait(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// poll takes in one batch, and returns how many messages it had.
func (c *Channel) poll(ctx context.Context, people *directory) (int, error) {
	tries := 0
	count, err := retry(ctx, c, func() (int, error) {
		if tries++; tries == 1 { // after a failure, a fetch shows sooner that all is well
			if news, err := people.session.Await(ctx, c.stored.Key); !news {
				return 0, err
			}
		}
		return c.fetch(ctx, people)
	})
	if tries == 1 && err == nil {
		c.pauses = newPauses()
	}
	return count, err
}

// begin settles where a session starts to read, and whether the ids that we know still hold.
func (c *Channel) begin(ctx context.Context, session *protocol.Session) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	s := &c.stored
	if s.Key == nil {
		if s.Account != session.Account {
			s.Heard = cmp.Or(session.OpenedAt, time.Now().Unix())
		}
		s.Key, s.Since = session.FirstKey, s.Heard
	}
	batch := bot.Batch{State: bot.State{}}
	if s.Self != "" && s.Self != session.Self.ID {
		if err := c.loseAll(ctx, session, &batch); err != nil {
			return err
		}
	}
	s.Self, s.Account, s.Saved = session.Self.ID, session.Account, session.Save(s.Key)
	batch.State[sessionKey] = bot.Encode(s)
	return c.commit(ctx, batch)
}

func (c *Channel) fetch(ctx context.Context, people *directory) (count int, err error) {
	news, err := people.session.Fetch(ctx, c.stored.Key)
	if err != nil {
		return 0, err
	}
	all, err := people.read(ctx, news, max(c.stored.Since, c.restored.Unix()+1))
	if err != nil {
		return 0, err
	}
	return len(news.Messages), c.take(ctx, all, people.session.Save(news.Key))
}
