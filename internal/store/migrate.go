package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// openMigrated holds a file lock, because two processes that start at once
// would otherwise both create the schema.
func openMigrated(ctx context.Context, path string) (_ *sql.DB, err error) {
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	// SQLite would make the file readable by all. Its side files copy this mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	pool, err := connect(path)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, pool); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return pool, nil
}

func migrate(ctx context.Context, pool *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, pool, files, goose.WithDisableGlobalRegistry(true), goose.WithAllowOutofOrder(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		err = mayRead(ctx, pool, stored, known)
	}
	if err != nil {
		return err
	}
	// Even if the numbers agree: a self-made migration may have a higher one than a release's that is still due.
	_, err = provider.Up(ctx)
	return err
}

// mayRead accepts a newer format that has only added to ours, so that the last good binary can return.
func mayRead(ctx context.Context, pool *sql.DB, stored, known int64) error {
	var oldest int64
	if err := pool.QueryRowContext(ctx, `SELECT format FROM oldest_reader`).Scan(&oldest); err != nil || oldest <= known {
		return err
	}
	return fmt.Errorf("its format (%d) is newer than this reins reads (%d); upgrade reins", stored, known)
}

// CopyTo writes a consistent copy of the database into dir, for a trial. It leaves out the channels' logins.
func (db *DB) CopyTo(ctx context.Context, dir string) error {
	path := filepath.Join(dir, fileName)
	if _, err := db.pool.ExecContext(ctx, `VACUUM INTO $1`, path); err != nil {
		return err
	}
	pool, err := connect(path)
	if err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, `PRAGMA secure_delete = ON; DELETE FROM channel_state`)
	return errors.Join(err, pool.Close())
}

// Columns lists every column as "table.column".
func (db *DB) Columns(ctx context.Context) (columns []string, err error) {
	err = db.Read(ctx, func(tx *Tx) (err error) {
		columns, err = All(tx, Value[string], `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY 1`)
		return err
	})
	return columns, err
}
