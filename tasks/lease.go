package tasks

import (
	"context"
	"errors"

	"reins/internal/llm"
	"reins/internal/store"
	"reins/memory/learned"
)

// ErrLeaseLost means that the task is no longer ours, so we write and say nothing more.
var ErrLeaseLost = errors.New("the task's lease was lost")

// Lease is the right to work on a task.
type Lease struct {
	Task
	Office *Office

	process *Process
	life    context.Context // ends when the lease is lost
	revoke  context.CancelCauseFunc
}

// Write runs fn in a transaction, if the lease still holds. It waits out a
// database that is locked or full, so fn may run more than once.
func (l *Lease) Write(ctx context.Context, fn func(*store.Tx) error) error {
	err := l.process.persist(ctx, func(tx *store.Tx) error {
		held, err := store.Exists(tx, `SELECT 1 FROM bot_tasks WHERE id = $1 AND epoch = $2 AND status = 'running'`, l.ID, l.epoch)
		if err != nil {
			return err
		}
		if !held {
			return ErrLeaseLost
		}
		return fn(tx)
	})
	if err != nil {
		return err
	}
	return l.awaitSure(ctx)
}

// awaitSure keeps a process that was frozen from going on with what another has taken over.
func (l *Lease) awaitSure(ctx context.Context) error {
	err := l.process.seat.AwaitSure(ctx)
	if errors.Is(err, store.ErrSeatLost) {
		return ErrLeaseLost
	}
	return err
}

// Fresh reports whether nobody has worked on the task before.
func (l *Lease) Fresh() bool { return l.epoch == 1 }

// AddSteps appends to the task's trail, and charges for it.
func (l *Lease) AddSteps(tx *store.Tx, steps []Step) error {
	var usage llm.Usage
	for _, step := range steps {
		if err := errors.Join(addStep(tx, l.ID, step), countFirstDraft(tx, l.ID, step)); err != nil {
			return err
		}
		usage = usage.Plus(step.Usage)
		l.process.tell(tx, func(m Meter) { m.Stepped(step) })
	}
	return l.charge(tx, usage)
}

func (l *Lease) charge(tx *store.Tx, usage llm.Usage) error {
	if usage.Tokens() > 0 {
		l.process.tell(tx, func(m Meter) { m.Spent(usage) })
	}
	return l.Office.charge(tx, l.Task, usage)
}

// ChargeCall charges for a model call that a tool call made. It needs no lease:
// the tokens are spent even if the task has been stopped.
func (l *Lease) ChargeCall(ctx context.Context, c Call, usage llm.Usage) error {
	if usage.Tokens() == 0 {
		return nil
	}
	return l.process.persist(ctx, func(tx *store.Tx) error {
		return errors.Join(addUsage(tx, l.ID, c, usage), l.charge(tx, usage))
	})
}

func (l *Lease) release(tx *store.Tx) error {
	tx.Wake(queueTopic)
	return tx.Exec(`UPDATE bot_tasks SET status = 'queued', holder = '' WHERE id = $1`, l.ID)
}

func (l *Lease) finish(tx *store.Tx, result Result) error {
	if err := l.AddSteps(tx, result.Steps); err != nil {
		return err
	}
	l.process.tell(tx, func(m Meter) { m.Ended(l.Task, result.Status) })
	task := l.Task
	task.Achieved = result.Status == Done && !result.Short
	if err := errors.Join(end(tx, task, result.Status, result.Cause), learned.AddLessons(tx, result.Lessons...)); err != nil {
		return err
	}
	due, err := result.Once.Due(tx)
	if due && err == nil && result.Reply != "" {
		err = reply(tx, l.Task, result.Reply)
	}
	if err == nil && l.Office.Ended != nil {
		err = l.Office.Ended(tx, task, result)
	}
	if err != nil {
		return err
	}
	return l.Office.trackTrouble(tx, l.Task, result)
}
