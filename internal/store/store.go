// Package store is the database. A Write that has returned nil is on disk.
// One goroutine writes, and commits together whatever has queued up meanwhile;
// a write that fails takes no other with it. No model, tool or network call
// may happen inside a transaction. Several processes may open one folder, and
// with PostgreSQL several folders may share one database.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// SQLite's readers share the cores with the writer; PostgreSQL's mostly wait for the network.
const sqliteReaders, postgresReaders = 2, 4

// ErrClosed is returned by a write that comes after Close.
var ErrClosed = errors.New("the database is closed")

// DB is an open data folder, with its own database or a shared one.
type DB struct {
	dir     string
	backend backend
	readers *readers
	writer  *writer
	close   func() error
	node    atomic.Pointer[string]
}

// Open opens the data folder and its SQLite database, creating and migrating
// them if need be. Every plain string that is written passes through mask, unless that is nil.
func Open(ctx context.Context, dir string, mask func(string) string, log *slog.Logger) (*DB, error) {
	return Server{}.Open(ctx, dir, mask, log)
}

// Open is the package's Open, with the data kept on the server if there is a URL.
func (s Server) Open(ctx context.Context, dir string, mask func(string) string, log *slog.Logger) (*DB, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = makePrivate(dir, log)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing the data folder: %w", err)
	}
	if s.URL != "" {
		server, err := openPostgres(ctx, s)
		if err != nil {
			return nil, err
		}
		return start(dir, server, postgresReaders, mask, log), nil
	}
	path := filepath.Join(dir, fileName)
	pool, err := openMigrated(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return start(dir, sqliteFile{pool}, sqliteReaders, mask, log), nil
}

func start(dir string, b backend, readerCount int, mask func(string) string, log *slog.Logger) *DB {
	db := &DB{dir: dir, backend: b, readers: newReaders(b, readerCount), writer: startWriter(b, mask, log)}
	db.close = sync.OnceValue(db.shutDown)
	return db
}

// Shared reports whether processes with other data folders may use the same database.
func (db *DB) Shared() bool { return db.backend.dialect() == PostgreSQL }

// Check reads all of a SQLite file for damage, or sees that a server answers.
func (db *DB) Check(ctx context.Context) error { return db.backend.check(ctx) }

// Dir is the data folder's absolute path.
func (db *DB) Dir() string { return db.dir }

// Close waits for the transactions in progress and closes the database.
func (db *DB) Close() error { return db.close() }

func (db *DB) shutDown() error {
	return errors.Join(db.writer.stop(), db.readers.close(), db.backend.close())
}

// Read runs fn on a consistent snapshot. It never waits for the writer, but
// does wait, until ctx ends, for a server that is away.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	s, err := db.readers.take(ctx)
	if err != nil {
		return err
	}
	defer db.readers.giveBack(s)
	if err := s.begin(ctx); err != nil {
		return err
	}
	return db.writer.noteDamage(errors.Join(guarded(fn, &Tx{session: s, dialect: db.backend.dialect()}), s.end()))
}

// Get is Read for a function that returns one value.
func Get[T any](ctx context.Context, db *DB, fn func(*Tx) (T, error)) (value T, _ error) {
	err := db.Read(ctx, func(tx *Tx) (err error) {
		value, err = fn(tx)
		return err
	})
	return value, err
}

// Consult is Get for a caller that must not fail in an outage: it reads again if it is cut off.
func Consult[T any](ctx context.Context, db *DB, fn func(*Tx) (T, error)) (T, error) {
	for {
		if value, err := Get(ctx, db, fn); !errors.Is(err, ErrUnavailable) || ctx.Err() != nil {
			return value, err
		}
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
		changed := db.writer.nextChange()
		met, err := Consult(ctx, db, holds)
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
