package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

// session is one connection, opened on first use, and its prepared statements.
// It serves one goroutine at a time.
type session struct {
	pool     *sql.DB
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
	mask     func(string) string // nil if nothing is to be masked
}

func (s *session) prepare(query string) (*sql.Stmt, error) {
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

func (s *session) masked(args []any) []any {
	if s.mask == nil {
		return args
	}
	masked := slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			if safe := s.mask(text); safe != text {
				masked[i] = safe
			}
		}
	}
	return masked
}

func (s *session) exec(query string, args ...any) error {
	stmt, err := s.prepare(query)
	if err == nil {
		_, err = stmt.Exec(s.masked(args)...)
	}
	return err
}

func (s *session) close() (err error) {
	if s.conn == nil {
		return nil
	}
	for _, stmt := range s.prepared {
		err = errors.Join(err, stmt.Close())
	}
	return errors.Join(err, s.conn.Close())
}

// Tx is a transaction. Queries use $1 placeholders and are prepared once, so
// they must be constant text.
type Tx struct {
	session *session
	alarms  []alarm
	after   []func()
}

// guarded keeps a panic in one caller's function from ending the shared writer.
func guarded(fn func(*Tx) error, tx *Tx) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic in a transaction: %v\n%s", cause, debug.Stack())
		}
	}()
	return fn(tx)
}

// Exec runs a statement that returns no rows.
func (tx *Tx) Exec(query string, args ...any) error { return tx.session.exec(query, args...) }

// AfterCommit has fn called if the write commits. It must not block.
func (tx *Tx) AfterCommit(fn func()) { tx.after = append(tx.after, fn) }

// Columns lists where a row's columns go, in the query's order.
type Columns[T any] func(*T) []any

// Value is the Columns of a query that has one column.
func Value[T any](v *T) []any { return []any{v} }

// Each calls yield with every row of a query, until yield fails.
func Each[T any](tx *Tx, columns Columns[T], yield func(T) error, query string, args ...any) (err error) {
	stmt, err := tx.session.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(tx.session.masked(args)...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return err
		}
		if err := yield(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// All returns every row of a query. The slice is never nil, so its JSON is a list.
func All[T any](tx *Tx, columns Columns[T], query string, args ...any) ([]T, error) {
	all := []T{}
	err := Each(tx, columns, func(row T) error {
		all = append(all, row)
		return nil
	}, query, args...)
	return all, err
}

// One returns a query's only row, and whether it had one.
func One[T any](tx *Tx, columns Columns[T], query string, args ...any) (one T, found bool, err error) {
	err = Each(tx, columns, func(row T) error {
		one, found = row, true
		return nil
	}, query, args...)
	return one, found, err
}

// Exists reports whether a query of the form "SELECT 1 ..." has a row.
func Exists(tx *Tx, query string, args ...any) (bool, error) {
	_, found, err := One(tx, Value[int], query+" LIMIT 1", args...)
	return found, err
}

// NextNumber takes the next of the numbers by which people refer to things.
func NextNumber(tx *Tx) (int64, error) {
	number, _, err := One(tx, Value[int64], `UPDATE numbers SET last = last + 1 RETURNING last`)
	return number, err
}

// Time is a moment stored as Unix milliseconds. The zero Time is stored as 0.
type Time struct{ time.Time }

// Now is the present, to the precision that is stored.
func Now() Time { return Time{time.Now().Truncate(time.Millisecond)} }

// Value implements driver.Valuer.
func (t Time) Value() (driver.Value, error) {
	if t.IsZero() {
		return int64(0), nil
	}
	return t.UnixMilli(), nil
}

// Scan implements sql.Scanner.
func (t *Time) Scan(src any) error {
	millis, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a stored time is a %T", src)
	}
	if *t = (Time{}); millis != 0 {
		t.Time = time.UnixMilli(millis).UTC()
	}
	return nil
}
