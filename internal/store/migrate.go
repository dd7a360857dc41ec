package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"sync"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

var knownVersions = sync.OnceValue(func() (versions []int64) {
	files, _ := migrations.ReadDir("migrations") // it is in the binary
	for _, file := range files {
		version, _ := goose.NumericComponent(file.Name()) // goose itself reports a bad name
		versions = append(versions, version)
	}
	return versions
})

// migrate calls exclude, which keeps other processes out, only if there is something to do.
func migrate(ctx context.Context, pool *sql.DB, dialect Dialect, admit func(oldestReader int64) error, exclude func() error) error {
	if !isCurrent(ctx, pool) {
		if err := exclude(); err != nil {
			return err
		}
		files, err := fs.Sub(migrations, "migrations")
		if err != nil {
			return err
		}
		name := goose.DialectSQLite3
		if dialect == PostgreSQL {
			name, files = goose.DialectPostgres, forPostgres{files}
		}
		// Out of order: a self-made migration may have a higher number than a release's that is still due.
		provider, err := goose.NewProvider(name, pool, files, goose.WithDisableGlobalRegistry(true), goose.WithAllowOutofOrder(true))
		if err != nil {
			return err
		}
		if _, err = provider.Up(ctx); err != nil {
			return err
		}
		// goose pools buffers of 4 MB, by which Go would size the heap. A pool outlasts one collection.
		runtime.GC()
		runtime.GC()
	}
	var oldest int64
	if err := pool.QueryRowContext(ctx, `SELECT format FROM oldest_reader`).Scan(&oldest); err != nil {
		return err
	}
	return admit(oldest)
}

// isCurrent leaves any trouble, such as a database with no tables yet, for goose to meet.
func isCurrent(ctx context.Context, pool *sql.DB) bool {
	known, applied := knownVersions(), 0
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(known), "[]"), " ", ", ")
	err := pool.QueryRowContext(ctx, `SELECT count(DISTINCT version_id) FROM goose_db_version WHERE version_id IN (`+list+`)`).Scan(&applied)
	return err == nil && applied == len(known)
}

// mayRead accepts a newer format that has only added to ours, so that the last
// good binary can return, and nodes can be upgraded one by one.
func mayRead(oldestReader int64) error {
	known := knownVersions()
	if newest := known[len(known)-1]; oldestReader > newest {
		return fmt.Errorf("the database's format (%d) is newer than this reins reads (%d); upgrade reins", oldestReader, newest)
	}
	return nil
}

// ColumnNames lists every column as "table.column".
func (db *DB) ColumnNames(ctx context.Context) ([]string, error) {
	return Get(ctx, db, func(tx *Tx) ([]string, error) {
		return All(tx, Value[string], tx.Either(
			`SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY 1`,
			`SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = current_schema() ORDER BY 1`))
	})
}
