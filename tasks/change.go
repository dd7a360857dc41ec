package tasks

import (
	"cmp"

	"reins/internal/store"
)

// Coding is the kind of task that changes a registered repository.
const Coding Kind = "coding"

// ForTurn is the wait of a coding task for another in its repository.
const ForTurn Wait = "turn"

// Change is what a coding task, or its maker, works on.
type Change struct {
	Repo    string   `json:"repo"`
	Files   []string `json:"files,omitempty"`   // that it is known to touch
	Retries int64    `json:"retries,omitempty"` // the task whose kept commit it checks first
	Undoes  int64    `json:"undoes,omitempty"`  // the task whose landed change it reverts
}

// AwaitTurn has the task wait until the next PassTurn, which ends the lease.
func (l *Lease) AwaitTurn(tx *store.Tx) error { return leaveLane(tx, l.Task, Waiting, ForTurn, "") }

// PassTurn has every task that waits for its turn look again.
func PassTurn(tx *store.Tx, from Task) error {
	waiting, err := store.All(tx, taskColumns, selectOpen+`AND waits_for = $1 ORDER BY id + 0`, ForTurn)
	for _, t := range waiting {
		err = cmp.Or(err, resume(tx, t, from.WokenIn))
	}
	return err
}
