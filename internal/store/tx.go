package store

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
)

// Tx is a transaction. Queries use $1 placeholders and are prepared once, so
// they must be constant text.
type Tx struct {
	session session
	dialect Dialect
	writes  bool
	mask    func(string) string // nil if nothing is to be masked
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

func (tx *Tx) masked(args []any) []any {
	if tx.mask == nil {
		return args
	}
	masked := slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			if safe := tx.mask(text); safe != text {
				masked[i] = safe
			}
		}
	}
	return masked
}

// Exec runs a statement that returns no rows. On PostgreSQL its error may come
// from a later query instead, or from the Write, which any error fails.
func (tx *Tx) Exec(query string, args ...any) error {
	return tx.session.exec(query, tx.masked(args)...)
}

// Dialect is the kind of database that the transaction is in.
func (tx *Tx) Dialect() Dialect { return tx.dialect }

// Either picks the wording of SQL on which the dialects do not agree.
func (tx *Tx) Either(sqlite, postgres string) string {
	if tx.dialect == PostgreSQL {
		return postgres
	}
	return sqlite
}

// Claiming ends a query for rows that the write may take. It locks them, and passes over any that are locked.
func (tx *Tx) Claiming(query string) string {
	if tx.dialect == PostgreSQL && tx.writes {
		return query + " FOR UPDATE SKIP LOCKED"
	}
	return query
}

// AfterCommit has fn called if the write commits. It must not block.
func (tx *Tx) AfterCommit(fn func()) { tx.after = append(tx.after, fn) }

// Columns lists where a row's columns go, in the query's order.
type Columns[T any] func(*T) []any

// Value is the Columns of a query that has one column.
func Value[T any](v *T) []any { return []any{v} }

// Each calls yield with every row of a query, until yield fails.
func Each[T any](tx *Tx, columns Columns[T], yield func(T) error, query string, args ...any) (err error) {
	rows, err := tx.session.query(query, tx.masked(args)...)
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

// InPages is Each for a long listing whose yield may stop early, or query. PostgreSQL would send all the
// rest then. The query has no LIMIT, and after gives its arguments for what follows a row: at first, last.
func InPages[T any](tx *Tx, columns Columns[T], yield func(T) error, query string, last T, after func(T) []any) error {
	const size = 500
	for {
		page, err := All(tx, columns, query+" LIMIT "+strconv.Itoa(size), after(last)...)
		for i := 0; i < len(page) && err == nil; i++ {
			err = yield(page[i])
		}
		if err != nil || len(page) < size {
			return err
		}
		last = page[size-1]
	}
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
