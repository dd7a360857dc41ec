package ilink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/sleep"
)

const (
	stopGrace   = time.Second
	settling    = time.Second // a poll that is held this long was not refused
	longestPoll = 2 * time.Minute
	clockSkew   = time.Minute
)

type updates struct {
	outcome
	Messages []message `json:"msgs"`
	Cursor   string    `json:"get_updates_buf"`
	PollMS   int64     `json:"longpolling_timeout_ms"`
}

// listen polls until ctx ends or the token is stale, and reports whether the token ever worked.
func (b *binding) listen(ctx context.Context) (worked bool) {
	retries, pace, hold := backoff.NewExponentialBackOff(), newPollPace(), longPoll
	for {
		before := b.cursor
		news, err := b.poll(ctx, hold)
		if err == nil {
			err = b.take(ctx, news)
		}
		worked = worked || b.live.Load() != nil
		if err == nil {
			b.host.Report(ctx, chat.Health{State: chat.Up})
			retries.Reset()
			if news.PollMS > 0 {
				hold = min(time.Duration(news.PollMS)*time.Millisecond, longestPoll)
			}
			if len(news.Messages) == 0 || b.cursor == before {
				_ = pace.Wait(ctx) // the next poll notices a stop
			}
			continue
		}
		if b.live.Swap(nil) != nil && ctx.Err() != nil {
			_ = b.notify(context.WithoutCancel(ctx), "stop", stopGrace) // a courtesy
		}
		if ctx.Err() != nil || bot.CodeOf(err) == codeStaleToken {
			return worked
		}
		b.host.Report(ctx, chat.Health{State: chat.Down, Cause: err.Error()})
		sleep.For(ctx, retries.NextBackOff())
	}
}

func (b *binding) notify(ctx context.Context, what string, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return b.api(b.session).post(ctx, "msg/notify"+what, request{}, &outcome{})
}

// poll is held until there is news. So that sending need not wait for that, the
// channel is up as soon as WeChat has answered a greeting and holds the poll.
func (b *binding) poll(ctx context.Context, hold time.Duration) (news updates, err error) {
	s := b.session
	var settled <-chan time.Time
	if b.live.Load() == nil && b.notify(ctx, "start", callTimeout) == nil {
		settled = time.After(settling)
	}
	bounded, cancel := context.WithTimeout(ctx, hold+b.patience)
	defer cancel()
	answered := make(chan error, 1)
	go func() { answered <- b.api(s).post(bounded, "getupdates", request{Cursor: &b.cursor}, &news) }()
	select {
	case err = <-answered:
	case <-settled:
		b.live.Store(&s)
		b.host.Report(ctx, chat.Health{State: chat.Up})
		err = <-answered
	}
	if errors.Is(err, context.DeadlineExceeded) { // either a quiet chat or a dead network
		news, err = updates{}, b.notify(ctx, "start", b.patience)
	}
	if err != nil {
		return news, fmt.Errorf("polling iLink: %w", err)
	}
	b.live.Store(&s)
	return news, nil
}

// take commits a poll's messages with its cursor, and with the window that they open.
func (b *binding) take(ctx context.Context, news updates) error {
	batch := bot.Batch{State: bot.State{}}
	var latest *message
	for _, raw := range news.Messages {
		m, ok := b.message(ctx, raw)
		if !ok || raw.From != b.User {
			continue
		}
		isOurs := b.cursor != "" || m.Time.After(b.Since.Add(-clockSkew)) // or it was said to another program
		if latest = &raw; isOurs && !m.Time.Before(b.restored) {
			batch.Messages = append(batch.Messages, m)
		}
	}
	if news.Cursor == "" {
		news.Cursor = b.cursor
	}
	if news.Cursor == b.cursor && latest == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.window
	if latest != nil && latest.key() != w.Latest {
		w = window{Context: cmp.Or(latest.Context, w.Context), Latest: latest.key(), Owed: true, Sent: w.Sent}
		batch.State[windowKey], batch.Reopen = bot.Encode(w), []chat.ID{chat.NewID(Name, b.User)}
	}
	batch.State[cursorKey] = bot.Encode(news.Cursor)
	if err := b.host.Commit(ctx, batch); err != nil {
		return err
	}
	b.cursor, b.window = news.Cursor, w
	return nil
}
