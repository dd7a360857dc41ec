package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const scrubPatience = time.Minute

// Scrub leaves nothing that was deleted in SQLite's files. PostgreSQL only frees the space.
func (db *DB) Scrub(ctx context.Context) error { return db.backend.scrub(ctx) }

// scrub rewrites the whole database, since even with secure_delete a page keeps
// stale copies of rows that have moved. Other writers wait meanwhile, and readers do not.
func (f sqliteFile) scrub(ctx context.Context) (err error) {
	conn, err := f.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()

	// The copy, which holds only what stays, may be too large for memory.
	_, err = conn.ExecContext(ctx, `PRAGMA temp_store = FILE; VACUUM`)
	_, restored := conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA temp_store = MEMORY`)
	if err = errors.Join(err, restored); err != nil {
		return fmt.Errorf("rewriting the database, which needs free space of twice its size: %w", err)
	}
	_, err = backoff.Retry(ctx, func() (busy bool, _ error) {
		var frames, moved int
		if err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved); err != nil {
			return busy, backoff.Permanent(err)
		}
		if busy {
			return busy, errors.New("another program is still reading the database, so its old pages cannot be cleared")
		}
		return busy, nil
	}, backoff.WithMaxElapsedTime(scrubPatience))
	return err
}
