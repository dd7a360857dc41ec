package store

import (
	"context"
	"errors"
)

// ErrUnavailable means that the database server cannot be reached just now.
var ErrUnavailable = errors.New("the database is unavailable")

// Dialect is a kind of database.
type Dialect int

// The dialects.
const (
	SQLite Dialect = iota
	PostgreSQL
)

// backend is all that differs between the two databases, other than the search index.
type backend interface {
	dialect() Dialect
	newReader() readSession
	newWriter() writeSession
	check(context.Context) error
	scrub(context.Context) error
	// snapshot makes a SQLite file of all that was stored at one moment.
	snapshot(ctx context.Context, path string) error
	close() error
}

// session is one connection, opened on first use, and its prepared statements.
// It serves one goroutine at a time.
type session interface {
	// exec may leave its error for the next query or settle to return.
	exec(query string, args ...any) error
	query(query string, args ...any) (rows, error)
	settle() error
	close() error
}

type rows interface {
	Next() bool
	Scan(into ...any) error
	Err() error
	Close() error
}

type readSession interface {
	session
	begin(context.Context) error
	end() error
}

type writeSession interface {
	session
	// begin waits until no other process is writing.
	begin() error
	// commit may tell the other processes of the topics that were woken.
	commit(woken []Topic) error
	rollBack()
	// changedElsewhere reports whether another process has written since it was last asked.
	changedElsewhere() (bool, error)
	// listen has news of other processes' commits sent at once, if the database can do that.
	listen(news chan<- []Topic)
}
