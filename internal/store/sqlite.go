package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
)

const (
	fileName = "reins.db"
	options  = "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=temp_store(MEMORY)"
)

// sqliteFile is the database in a data folder.
type sqliteFile struct{ pool *sql.DB }

// ExistsIn reports whether dir may hold a database. It changes nothing.
func ExistsIn(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, fileName))
	return !errors.Is(err, fs.ErrNotExist)
}

func connect(path string) (*sql.DB, error) {
	// As durable as fsync, and cheaper. A system without it keeps fsync.
	_, _ = sqlite.Fdatasync(true)
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	return sql.Open("sqlite", uri.String())
}

// openMigrated holds a file lock, because two processes that start at once
// would otherwise both create the schema.
func openMigrated(ctx context.Context, path string) (_ *sql.DB, err error) {
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	if err := refuseEmptied(path); err != nil {
		return nil, err
	}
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
	if err := migrate(ctx, pool, SQLite, mayRead, func() error { return nil }); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return pool, nil
}

func (f sqliteFile) dialect() Dialect       { return SQLite }
func (f sqliteFile) newReader() readSession { return &sqliteReader{sqliteSession{pool: f.pool}} }
func (f sqliteFile) newWriter() writeSession {
	return &sqliteWriter{sqliteSession: sqliteSession{pool: f.pool}}
}
func (f sqliteFile) close() error { return f.pool.Close() }

func (f sqliteFile) check(ctx context.Context) error {
	var finding string
	if err := f.pool.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&finding); err != nil || finding == "ok" {
		return err
	}
	return fmt.Errorf("%s is damaged: %s", fileName, finding)
}

func (f sqliteFile) snapshot(ctx context.Context, path string) error {
	_, err := f.pool.ExecContext(ctx, `VACUUM INTO $1`, path)
	return err
}

type sqliteSession struct {
	pool     *sql.DB
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

func (s *sqliteSession) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := s.prepared[query]; ok {
		return stmt, nil
	}
	ctx := context.Background() // the statements outlive any one caller
	if s.conn == nil {
		conn, err := s.pool.Conn(ctx)
		if err != nil {
			return nil, err
		}
		s.conn, s.prepared = conn, map[string]*sql.Stmt{}
	}
	stmt, err := s.conn.PrepareContext(ctx, query)
	if err == nil {
		s.prepared[query] = stmt
	}
	return stmt, err
}

func (s *sqliteSession) exec(query string, args ...any) error { //nolint:unparam // a Tx passes them, through session
	stmt, err := s.prepare(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

func (s *sqliteSession) query(query string, args ...any) (rows, error) {
	stmt, err := s.prepare(query)
	if err != nil {
		return nil, err
	}
	return stmt.Query(args...) //nolint:rowserrcheck // Each does both
}

// dropCache opens no connection. The next real statement reports any trouble.
func (s *sqliteSession) dropCache() {
	if s.conn != nil {
		_ = s.exec("PRAGMA shrink_memory")
	}
}

func (s *sqliteSession) settle() error { return nil }

func (s *sqliteSession) close() (err error) {
	if s.conn == nil {
		return nil
	}
	for _, stmt := range s.prepared {
		err = errors.Join(err, stmt.Close())
	}
	return errors.Join(err, s.conn.Close())
}

type sqliteReader struct{ sqliteSession }

func (r *sqliteReader) begin(context.Context) error { return r.exec("BEGIN") }
func (r *sqliteReader) end() error                  { return r.exec("ROLLBACK") }

type sqliteWriter struct {
	sqliteSession
	version int64
}

func (w *sqliteWriter) begin() error          { return w.exec("BEGIN IMMEDIATE") }
func (w *sqliteWriter) commit([]Topic) error  { return w.exec("COMMIT") }
func (w *sqliteWriter) rollBack()             { _ = w.exec("ROLLBACK") } // fails only if SQLite has already rolled back
func (w *sqliteWriter) listen(chan<- []Topic) {}

func (w *sqliteWriter) changedElsewhere() (bool, error) {
	version, _, err := One(&Tx{session: w}, Value[int64], "PRAGMA data_version")
	if err != nil || version == w.version {
		return false, err
	}
	w.version = version
	return true, nil
}
