package tasks

import (
	"cmp"
	"context"
	"sync"
	"time"

	"reins/internal/store"
)

const (
	clockChecked = 10 * time.Second
	clockSlack   = time.Minute // a smaller jump is simply waited out
)

// Clock notices a jump of the machine's clock. After one backwards, it brings
// forward what would otherwise wait until the clock had caught up.
type Clock struct {
	Process *Process
	Rewinds []func(*store.Tx) error // of other packages; each may run more than once
}

// Open looks for a jump since the last task, and then watches until shut is called.
func (c Clock) Open(ctx context.Context) (shut func(), err error) {
	var newest store.Time
	err = c.Process.db.Read(ctx, func(tx *store.Tx) (err error) {
		newest, _, err = store.One(tx, store.Value[store.Time], `SELECT created_at FROM bot_tasks ORDER BY id DESC LIMIT 1`)
		return err
	})
	if err != nil {
		return nil, err
	}
	c.jumped(ctx, min(0, time.Since(newest.Time)))

	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for last, ticks := time.Now(), time.Tick(clockChecked); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-ticks:
				now := time.Now()
				c.jumped(ctx, now.Round(0).Sub(last.Round(0))-now.Sub(last)) // by the wall clock, less by the monotonic one
				last = now
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}, nil
}

func (c Clock) jumped(ctx context.Context, by time.Duration) {
	p := c.Process
	switch {
	case by > clockSlack:
		p.log.Warn("the clock has jumped forward, or the machine has slept; what has come due runs once", "by", by.Round(time.Second))
	case by < -clockSlack:
		p.log.Warn("the clock has gone back; replies, limits and schedules are being set by the new time", "by", -by.Round(time.Second))
		_ = p.persist(ctx, c.rewind) // it fails only in a shutdown
	}
}

func (c Clock) rewind(tx *store.Tx) error {
	tx.Wake(outboxTopic)
	now := store.Now()
	err := cmp.Or(
		// A report that waits for the morning is the one letter that is meant to be late.
		tx.Exec(`UPDATE outbox SET due_at = $1 WHERE ended_at = 0 AND due_at > $1 AND (created_at > $1 OR failures > 0 OR priority > 0)`, now),
		tx.Exec(`UPDATE outbox SET unsure_since = $1 WHERE ended_at = 0 AND unsure_since > $1`, now),
		tx.Exec(`UPDATE tallies SET ends_at = $1 WHERE ends_at > $1`, store.Time{Time: now.Add(time.Hour)}),
	)
	for _, rewind := range c.Rewinds {
		err = cmp.Or(err, rewind(tx))
	}
	return err
}
