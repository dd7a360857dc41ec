package tasks

import (
	"context"
	"slices"
	"time"

	"reins/internal/store"
)

// lullPatience is how long a restart waits for a moment at which it would interrupt no tool call.
const lullPatience = 20 * time.Second

// AwaitLull returns once no task but one, other nodes' aside, has a call running, or when that has taken too long.
func AwaitLull(ctx context.Context, db *store.DB, except int64) {
	awhile, cancel := context.WithTimeout(ctx, lullPatience)
	defer cancel()
	_ = db.Await(awhile, func(tx *store.Tx) (bool, error) { // if no lull comes, the restart goes ahead
		busy, err := store.All(tx, store.Value[store.Holder], `SELECT DISTINCT t.holder FROM bot_tasks t JOIN tool_use_log c ON c.task_id = t.id
			WHERE t.at_head AND t.holder > '' AND t.id <> $1 AND c.outcome = 'running'`, except)
		return len(slices.DeleteFunc(busy, db.IsPeer)) == 0, err
	})
}
