package tasks

import (
	"cmp"
	"context"
	"time"

	"reins/gates"
	"reins/internal/sleep"
	"reins/internal/store"
)

const (
	clockChecked = time.Second // a jump that is undone between two looks goes unnoticed
	clockSlack   = time.Minute // a smaller jump is simply waited out
)

// Clock notices a jump of the machine's clock. After one backwards, it brings
// forward what would otherwise wait until the clock had caught up.
type Clock struct {
	Process *Process
	Rewinds []func(*store.Tx) error // of other packages; each may run more than once
}

// Open looks for a jump since the last task or letter, and then watches until shut is called.
func (c Clock) Open(ctx context.Context) (shut func(), err error) {
	newest, err := store.Get(ctx, c.Process.db, lastAtWork)
	if err != nil {
		return nil, err
	}
	c.jumped(ctx, min(0, time.Since(newest.Time)))

	last := time.Now()
	return sleep.Every(ctx, clockChecked, func(ctx context.Context) {
		now := time.Now()
		c.jumped(ctx, now.Round(0).Sub(last.Round(0))-now.Sub(last)) // by the wall clock, less by the monotonic one
		last = now
	}), nil
}

func lastAtWork(tx *store.Tx) (store.Time, error) {
	newest, _, err := store.One(tx, store.Value[store.Time], `
		SELECT created_at FROM bot_tasks WHERE id = (SELECT max(id) FROM bot_tasks)
		UNION ALL SELECT created_at FROM outbox WHERE id = (SELECT max(id) FROM outbox) ORDER BY 1 DESC LIMIT 1`)
	return newest, err
}

func (c Clock) jumped(ctx context.Context, by time.Duration) {
	p := c.Process
	switch {
	case by > clockSlack:
		p.log.Warn("the clock has jumped forward, or the machine has slept; what has come due runs once", "by", by.Round(time.Second))
	case by < -clockSlack:
		p.log.Warn("the clock has gone back; replies, limits, approvals and schedules are being set by the new time", "by", -by.Round(time.Second))
		_ = p.persist(ctx, c.rewind) // it fails only in a shutdown
	}
}

func (c Clock) rewind(tx *store.Tx) error {
	tx.Wake(outboxTopic)
	tx.Wake(approvalTopic)
	tx.Wake(healthTopic)
	now := store.Now()
	err := cmp.Or(
		// A report that waits for the morning is the one letter that is meant to be late.
		tx.Exec(`UPDATE outbox SET due_at = $1 WHERE ended_at = 0 AND due_at > $1 AND (created_at > $1 OR failures > 0 OR priority > 0 OR status = 'held')`, now),
		tx.Exec(`UPDATE outbox SET unsure_since = $1 WHERE ended_at = 0 AND unsure_since > $1`, now),
		tx.Exec(`UPDATE tallies SET ends_at = $1 WHERE ends_at > $1`, store.Time{Time: now.Add(time.Hour)}),
		tx.Exec(`UPDATE approvals SET delivered_at = $1, expires_at = $1 + life WHERE status = 'pending' AND delivered_at > $1`, now),
		tx.Exec(`UPDATE approvals SET expires_at = $1 WHERE status = 'pending' AND delivered_at = 0 AND expires_at > $1`, store.Time{Time: now.Add(undeliveredLife)}),
		tx.Exec(`UPDATE pairing_codes SET expires_at = $1 WHERE expires_at > $1`, store.Time{Time: now.Add(gates.CodeLife)}),
		// Or the owner would hear neither of a channel that is down, nor of a trouble that returns.
		tx.Exec(`UPDATE channel_health SET since = $1 WHERE since > $1`, now),
		tx.Exec(`UPDATE troubles SET seen_at = $1 WHERE seen_at > $1`, now),
	)
	for _, rewind := range c.Rewinds {
		err = cmp.Or(err, rewind(tx))
	}
	return err
}
