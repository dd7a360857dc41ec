package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"reins/configs"
	"reins/internal/panics"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks/tools"
)

const checksAtOnce = 8

// checks are the looks at watched pages that this process has under way. A watch
// stays due until its check is recorded, so one that is cut short is made again.
// If two processes make the same check, only the first to record it counts.
type checks struct {
	*Keeper
	ctx     context.Context
	running sync.WaitGroup
	ids     sync.Map
}

func (c *checks) begin(tx *store.Tx, s Schedule) error {
	if _, underWay := c.ids.Load(s.ID); underWay {
		return nil
	}
	if ready, err := c.prepare(tx, &s); !ready {
		return err
	}
	tx.AfterCommit(func() {
		if _, underWay := c.ids.LoadOrStore(s.ID, nil); !underWay {
			c.running.Go(func() { c.check(s) })
		}
	})
	return save(tx, s)
}

func (c *checks) check(s Schedule) {
	defer c.ids.Delete(s.ID)
	now, unread := c.lookSafely(s.Source)
	err := c.DB.Write(c.ctx, func(tx *store.Tx) error {
		current, found, err := ByID(tx, s.ID)
		if !found || current.State != Active || !current.DueAt.Equal(s.DueAt.Time) {
			return err
		}
		if unread != nil {
			return c.noteUnread(tx, current, unread)
		}
		return c.compare(tx, current, now)
	})
	if err != nil && c.ctx.Err() == nil {
		c.Log.Error("a watch's check was not recorded; it will be made again", "schedule", s.ID, "err", err)
		sleep.For(c.ctx, shortestSpan) // or the site would be asked five times a second
	}
}

// lookSafely keeps a parser's panic, on text that anyone can write, from ending the process.
func (c *checks) lookSafely(address string) (_ content, err error) {
	defer panics.Into(&err)
	return c.look(c.ctx, address)
}

func (k *Keeper) noteUnread(tx *store.Tx, s Schedule, cause error) error {
	tx.AfterCommit(func() { k.Log.Warn("a watch could not read its page", "schedule", s.ID, "err", cause) })
	if s.Runs.Last, s.Runs.Unread = Failed, s.Runs.Unread+1; s.Runs.Unread < mostFailures {
		return k.advance(tx, s)
	}
	reason := toolcall.Unreadable
	if failure, ok := errors.AsType[*tools.Failure](cause); ok {
		reason = failure.Reason
	}
	return k.giveUp(tx, s, func(p *configs.Phrases) string { return fmt.Sprintf(p.NotRead, p.Reasons[reason]) })
}

func (k *Keeper) compare(tx *store.Tx, s Schedule, now content) error {
	seen, _, err := store.One(tx, store.Value[pieces], `SELECT seen FROM watched WHERE schedule_id = $1`, s.ID)
	if err != nil {
		return err
	}
	s.Runs.Last, s.Runs.Unread = Unchanged, 0
	if change := now.changeFrom(seen); change != "" {
		err = cmp.Or(k.start(tx, &s, s.Source+" has changed.\n"+change), tx.Exec(`UPDATE watched SET found = $2 WHERE schedule_id = $1`, s.ID, now.after(seen)))
	}
	return cmp.Or(err, k.advance(tx, s))
}
