package tasks

import (
	"context"
	"errors"

	"reins/internal/store"
)

// ErrLeaseLost means that the task is no longer ours, so we write and say nothing more.
var ErrLeaseLost = errors.New("the task's lease was lost")

// Lease is the right to work on a task.
type Lease struct {
	Task
	process *Process
}

// Write runs fn in a transaction, if the lease still holds. It waits out a
// database that is locked or full, so fn may run more than once.
func (l *Lease) Write(ctx context.Context, fn func(*store.Tx) error) error {
	return l.process.persist(ctx, func(tx *store.Tx) error {
		held, err := store.Exists(tx, `SELECT 1 FROM bot_tasks WHERE id = $1 AND epoch = $2 AND status = 'running'`, l.ID, l.epoch)
		if err != nil {
			return err
		}
		if !held {
			return ErrLeaseLost
		}
		return fn(tx)
	})
}

// Fresh reports whether nobody has worked on the task before.
func (l *Lease) Fresh() bool { return l.epoch == 1 }
