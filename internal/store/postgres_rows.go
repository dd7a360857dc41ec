package store

import (
	"bytes"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// pgRows come straight off the wire, so a long listing takes little memory.
type pgRows struct {
	session *pgSession
	query   string
	fields  []pgconn.FieldDescription
	results *pgconn.MultiResultReader // nil once the wire is free
	row     [][]byte
	rest    [][][]byte
	err     error
}

func newRows(s *pgSession, results *pgconn.MultiResultReader, query string) *pgRows {
	return &pgRows{session: s, query: query, results: results, fields: slices.Clone(results.ResultReader().FieldDescriptions())}
}

func (r *pgRows) Next() bool {
	if len(r.rest) > 0 {
		r.row, r.rest = r.rest[0], r.rest[1:]
		return true
	}
	return r.receive()
}

func (r *pgRows) receive() bool {
	if r.results == nil {
		return false
	}
	r.session.extendDeadline()
	result := r.results.ResultReader()
	if !result.NextRow() {
		r.err = r.Close()
		return false
	}
	r.row = result.Values()
	return true
}

// readRest frees the wire for a statement that is run while these rows are being read.
func (r *pgRows) readRest() {
	for r.receive() {
		row := make([][]byte, len(r.row))
		for i, value := range r.row {
			row[i] = bytes.Clone(value)
		}
		r.rest = append(r.rest, row)
	}
}

func (r *pgRows) Scan(into ...any) error {
	return r.session.failure(pgx.ScanRow(r.session.types, r.fields, r.row, into...), r.query)
}

func (r *pgRows) Err() error { return r.err }

func (r *pgRows) Close() error {
	results := r.results
	if results == nil {
		return nil
	}
	r.results, r.session.reading = nil, nil
	return r.session.failure(results.Close(), r.query)
}
