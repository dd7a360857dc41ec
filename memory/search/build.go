package search

import (
	"cmp"
	"context"

	"reins/internal/store"
)

const buildMessages, buildBytes = 2000, 1 << 20

// Build is Refresh in large steps, for a database that nobody else uses yet.
func Build(ctx context.Context, db *store.DB, progress func(percent int64)) error {
	for more := true; more; {
		var percent int64
		err := db.Write(ctx, func(tx *store.Tx) (err error) {
			more, err = step(tx, buildMessages, buildBytes)
			var failed error
			percent, _, failed = store.One(tx, store.Value[int64], `SELECT 100 * last / COALESCE((SELECT max(id) FROM messages), 1) FROM search_mark`)
			return cmp.Or(err, failed)
		})
		if err != nil {
			return err
		}
		if more {
			progress(percent)
		}
	}
	return nil
}
