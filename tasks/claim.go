package tasks

import (
	"context"
	"slices"

	"reins/internal/chat"
	"reins/internal/store"
)

// chatShare is how many workers one chat may have, so that a flood leaves some for the rest.
func (r *Runner) chatShare() int { return max(1, r.Workers-max(1, r.Workers/8)) }

// claim takes one task from each chat in turn, so no chat waits for another's backlog.
func (r *Runner) claim(ctx context.Context, tx *store.Tx) (leases []*Lease, err error) {
	busy, _, err := store.One(tx, store.Value[int], `SELECT count(*) FROM bot_tasks WHERE at_head AND holder = $1`, r.Process.seat.Holder)
	for goRound := r.lastChat != ""; err == nil && busy < r.Workers; {
		task, found, err := r.nextAfter(tx, r.lastChat, busy)
		if err != nil {
			return nil, err
		}
		if r.lastChat = task.Chat; !found {
			if !goRound {
				break
			}
			goRound = false
			continue
		}
		lease, err := r.take(ctx, tx, task)
		if err != nil {
			return nil, err
		}
		leases, busy, goRound = append(leases, lease), busy+1, true
	}
	return leases, err
}

// nextAfter finds the oldest ready task of the next chat that is below its share.
func (r *Runner) nextAfter(tx *store.Tx, after chat.ID, busy int) (Task, bool, error) {
	p := r.Process
	for {
		task, found, err := p.firstReady(tx, after)
		if !found || busy < r.chatShare() {
			return task, found, err
		}
		has, _, err := store.One(tx, store.Value[int], `SELECT count(*) FROM bot_tasks WHERE at_head AND holder = $1 AND chat = $2`, p.seat.Holder, task.Chat)
		if err != nil || has < r.chatShare() {
			return task, err == nil, err
		}
		after = task.Chat
	}
}

func (p *Process) firstReady(tx *store.Tx, after chat.ID) (Task, bool, error) {
	const ready, first = selectTasks + `WHERE at_head AND holder = '' AND chat > $1 AND $2 IN ('', chat, woken_in) `, ` ORDER BY chat, id LIMIT 1`
	if !p.db.Shared() {
		return store.One(tx, taskColumns, ready+first, after, p.only)
	}
	node, err := p.db.Node()
	if err != nil {
		return Task{}, false, err
	}
	return store.One(tx, taskColumns, tx.Claiming(ready+`AND `+notHomedElsewhere+first), after, p.only, node)
}

func (r *Runner) take(ctx context.Context, tx *store.Tx, task Task) (*Lease, error) {
	task.Status, task.epoch, task.leased = Running, task.epoch+1, true
	lease := &Lease{Task: task, Office: r.Office, process: r.Process}
	tx.AfterCommit(func() {
		lease.life, lease.revoke = context.WithCancelCause(ctx)
		r.leases.Store(lease, nil)
	})
	return lease, tx.Exec(`UPDATE bot_tasks SET status = 'running', holder = $2, epoch = $3 WHERE id = $1`, task.ID, r.Process.seat.Holder, task.epoch)
}

// revokeLost ends the work on tasks that were stopped, here or in another process.
func (r *Runner) revokeLost(tx *store.Tx) error {
	type claim struct{ id, epoch int64 }
	held, err := store.All(tx, func(c *claim) []any { return []any{&c.id, &c.epoch} },
		`SELECT id, epoch FROM bot_tasks WHERE at_head AND holder = $1`, r.Process.seat.Holder)
	for key := range r.leases.Range {
		if lease := key.(*Lease); !slices.Contains(held, claim{lease.ID, lease.epoch}) {
			tx.AfterCommit(func() { lease.revoke(ErrLeaseLost) })
		}
	}
	return err
}
