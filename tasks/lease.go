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
	db *store.DB
}

// Write runs fn in a transaction, if the lease still holds. It outlasts the
// end of ctx, because what has happened must be recorded even in a shutdown.
func (l *Lease) Write(ctx context.Context, fn func(*store.Tx) error) error {
	return l.db.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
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
