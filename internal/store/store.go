// Package store is the database. A Write that has returned nil is on disk.
// One goroutine writes, and commits together whatever has queued up meanwhile;
// a write that fails takes no other with it. No model, tool or network call
// may happen inside a transaction. Several processes may open one folder.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
)

const (
	fileName = "reins.db"
	readers  = 2
	options  = "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=temp_store(MEMORY)"
)

// ErrClosed is returned by a write that comes after Close.
var ErrClosed = errors.New("the database is closed")

// DB is an open data folder.
type DB struct {
	dir     string
	pool    *sql.DB
	readers chan *session
	writer  *writer
	close   func() error
}

// Open opens the data folder, creating and migrating it if need be. Every
// plain string that is written passes through mask, unless that is nil.
func Open(ctx context.Context, dir string, mask func(string) string, log *slog.Logger) (*DB, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = makePrivate(dir, log)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing the data folder: %w", err)
	}
	path := filepath.Join(dir, fileName)
	pool, err := openMigrated(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	db := &DB{dir: dir, pool: pool, readers: make(chan *session, readers), writer: startWriter(&session{pool: pool, mask: mask}, log)}
	for range readers {
		db.readers <- &session{pool: pool}
	}
	db.close = sync.OnceValue(db.shutDown)
	return db, nil
}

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

// Dir is the data folder's absolute path.
func (db *DB) Dir() string { return db.dir }

// Close waits for the transactions in progress and closes the database.
func (db *DB) Close() error { return db.close() }

func (db *DB) shutDown() error {
	err := db.writer.stop()
	for range readers {
		err = errors.Join(err, (<-db.readers).close())
	}
	close(db.readers)
	return errors.Join(err, db.pool.Close())
}

// Read runs fn on a consistent snapshot. It never waits for the writer.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	select {
	case s, open := <-db.readers:
		if !open {
			return ErrClosed
		}
		defer func() { db.readers <- s }()
		if err := s.exec("BEGIN"); err != nil {
			return err
		}
		return errors.Join(guarded(fn, &Tx{session: s}), s.exec("ROLLBACK"))
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Write runs fn in a transaction and returns once that is on disk. If it
// returns an error, nothing that fn did is kept. The context only ends the
// wait for a turn, so the result is never in doubt.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	j := &job{fn: fn, done: make(chan struct{})}
	select {
	case db.writer.jobs <- j:
		<-j.done
		return j.err
	case <-db.writer.stopped:
		return ErrClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Await returns once holds reports true. It asks again after each commit, by
// this process or another.
func (db *DB) Await(ctx context.Context, holds func(*Tx) (bool, error)) error {
	for {
		changed, met := db.writer.nextChange(), false
		err := db.Read(ctx, func(tx *Tx) (err error) {
			met, err = holds(tx)
			return err
		})
		if err != nil || met {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
