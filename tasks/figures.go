package tasks

import (
	"context"
	"slices"
	"time"

	"reins/internal/store"
)

// AskedFor is the condition that leaves out a task which is only housekeeping, or part of another.
const AskedFor = `kind NOT IN ('reflect', 'erase', 'child')`

// Figures describe the tasks that ended in a period.
type Figures struct {
	Tasks, Achieved int
	Gap             Gap
	// Median and Slow are times from a request to its answer. Nine in ten took no longer than Slow.
	Median, Slow time.Duration
}

// FiguresBetween reads every task of the period, unless ctx ends first.
func FiguresBetween(ctx context.Context, tx *store.Tx, from, to time.Time) (f Figures, _ error) {
	type row struct {
		achieved, answered bool
		millis             int64
	}
	var waits []time.Duration
	err := store.Each(tx, func(r *row) []any { return []any{&r.achieved, &r.answered, &r.millis} }, func(r row) error {
		if f.Tasks++; r.achieved {
			f.Achieved++
		}
		if r.answered {
			waits = append(waits, time.Duration(r.millis)*time.Millisecond)
		}
		return ctx.Err()
	}, `SELECT achieved, kind = 'answer' AND status = 'done', ended_at - created_at FROM bot_tasks
		WHERE ended_at >= $1 AND ended_at > 0 AND ended_at < $2 AND `+AskedFor, store.Time{Time: from}, store.Time{Time: to})
	if err != nil {
		return f, err
	}
	if slices.Sort(waits); len(waits) > 0 {
		f.Median, f.Slow = waits[(len(waits)-1)/2], waits[(len(waits)*9-1)/10]
	}
	f.Gap, err = GapBetween(tx, from, to)
	return f, err
}
