package tasks

import (
	"cmp"
	"slices"

	"reins/internal/store"
)

// HoldAllBut has every queued or running task wait for Release, unless it is of one of some kinds. It says how many.
func HoldAllBut(tx *store.Tx, kinds ...Kind) (held int, err error) {
	open, err := AllOpen(tx)
	for _, t := range slices.Backward(open) { // or each would walk past those of its lane that are held
		if t.Status != Waiting && !slices.Contains(kinds, t.Kind) {
			held, err = held+1, cmp.Or(err, Hold(tx, t))
		}
	}
	return held, err
}

// DoubtLetters takes every letter that is due for one that may have landed, unless it is for one channel. It says how many.
func DoubtLetters(tx *store.Tx, except string) (int, error) {
	ids, err := store.All(tx, store.Value[int64],
		`UPDATE outbox SET unsure_since = created_at WHERE ended_at = 0 AND channel <> $1 AND due_at <= $2 RETURNING id`, except, store.Now())
	return len(ids), err
}
