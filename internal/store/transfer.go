package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// derived begins the names of the search index's tables. They differ between the
// dialects, so they are not copied: an index that is empty catches up by itself.
const derived = "search_"

// transfer copies every table between a SQLite file and a server, in either direction.
type transfer struct {
	file   *sql.Tx
	server pgx.Tx
	tables []table
}

type table struct {
	name     string
	columns  []string
	types    []string // PostgreSQL's
	identity string   // the column that numbers the rows, if any
}

func quoted(name string) string { return pgx.Identifier{name}.Sanitize() }

func (t table) list() string {
	names := make([]string, len(t.columns))
	for i, column := range t.columns {
		names[i] = quoted(column)
	}
	return strings.Join(names, ", ")
}

func (t table) selectAll() string { return `SELECT ` + t.list() + ` FROM ` + quoted(t.name) }

// connectForBulk is for statements that read whole tables. It is no line, which would take a server that waits for our rows for a silent one.
func (p *postgres) connectForBulk(ctx context.Context) (*pgx.Conn, error) {
	config := p.config.Copy()
	config.RuntimeParams["enable_seqscan"], config.RuntimeParams["statement_timeout"] = "on", "0"
	conn, err := pgx.ConnectConfig(ctx, config)
	return conn, markUnavailable(err)
}

// between runs do in one transaction on each side, and commits both if it succeeds.
func between(ctx context.Context, file *sql.DB, server *pgx.Conn, options pgx.TxOptions, do func(*transfer) error) error {
	fileTx, err := file.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	err = pgx.BeginTxFunc(ctx, server, options, func(serverTx pgx.Tx) error {
		t := &transfer{file: fileTx, server: serverTx}
		if err := t.survey(ctx); err != nil {
			return err
		}
		return do(t)
	})
	if err != nil {
		_ = fileTx.Rollback() // the first error is the one to report
		return err
	}
	return fileTx.Commit()
}

// survey takes the tables' names from SQLite, which has none of those that only serve to coordinate nodes.
func (t *transfer) survey(ctx context.Context) error {
	const formats = `SELECT count(DISTINCT version_id) FROM goose_db_version`
	var names string
	var inFile, onServer int
	err := cmp.Or(t.file.QueryRowContext(ctx, formats).Scan(&inFile), t.server.QueryRow(ctx, formats).Scan(&onServer),
		t.file.QueryRowContext(ctx, `SELECT group_concat(name, ' ') FROM sqlite_schema WHERE type = 'table'`).Scan(&names))
	if err == nil && inFile != onServer {
		return errors.New("a newer reins has added to the database, and this one would leave that out; use the newer one")
	}
	for _, name := range slices.Sorted(strings.FieldsSeq(names)) {
		if err != nil || name == "goose_db_version" || strings.HasPrefix(name, "sqlite_") || strings.HasPrefix(name, derived) {
			continue
		}
		found := table{name: name}
		err = t.server.QueryRow(ctx, `
			SELECT array_agg(attname::text ORDER BY attnum), array_agg(atttypid::regtype::text ORDER BY attnum), COALESCE(max(attname::text) FILTER (WHERE attidentity <> ''), '')
			FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`, quoted(name)).Scan(&found.columns, &found.types, &found.identity)
		if found.columns != nil { // else somebody has added it by hand
			t.tables = append(t.tables, found)
		}
	}
	return err
}

// agree counts a table's rows on both sides.
func (t *transfer) agree(ctx context.Context, of table) (rows int64, _ error) {
	var inFile int64
	count := `SELECT count(*) FROM ` + quoted(of.name)
	err := cmp.Or(t.file.QueryRowContext(ctx, count).Scan(&inFile), t.server.QueryRow(ctx, count).Scan(&rows))
	if err == nil && rows != inFile {
		err = fmt.Errorf("it has %d rows in SQLite and %d in PostgreSQL", inFile, rows)
	}
	return rows, err
}

// upload also carries over the highest id ever given, which must not be given again though its row is gone.
func (t *transfer) upload(ctx context.Context, to table) error {
	if _, err := t.server.Exec(ctx, `DELETE FROM `+quoted(to.name)); err != nil { // the row that a migration puts in
		return err
	}
	rows, err := t.file.QueryContext(ctx, to.selectAll())
	if err != nil {
		return err
	}
	defer rows.Close()
	values, into := make([]any, len(to.columns)), make([]any, len(to.columns))
	for i := range values {
		into[i] = &values[i]
	}
	_, err = t.server.CopyFrom(ctx, pgx.Identifier{to.name}, to.columns, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		err := rows.Scan(into...)
		for i, value := range values {
			values[i] = asType(to.types[i], value)
		}
		return values, err
	}))
	if err != nil || to.identity == "" {
		return err
	}
	var last int64
	err = t.file.QueryRowContext(ctx, `SELECT max(COALESCE((SELECT seq FROM sqlite_sequence WHERE name = $1), 0), COALESCE(max(`+quoted(to.identity)+`), 0)) FROM `+quoted(to.name), to.name).Scan(&last)
	if err == nil {
		_, err = t.server.Exec(ctx, `SELECT setval(pg_get_serial_sequence($1, $2), $3, FALSE)`, quoted(to.name), to.identity, last+1)
	}
	return err
}

// asType is needed because SQLite keeps a value as it was given, whatever its column says.
func asType(postgresType string, value any) any {
	switch v := value.(type) {
	case int64:
		if postgresType == "boolean" {
			return v != 0
		}
	case string:
		if postgresType == "bytea" {
			return []byte(v)
		}
		return storable(v)
	case []byte:
		if postgresType == "text" {
			return storable(string(v))
		} else if v == nil { // the driver's empty blob, which is not NULL
			return []byte{}
		}
	}
	return value
}

func (t *transfer) download(ctx context.Context, from table) error {
	if _, err := t.file.ExecContext(ctx, `DELETE FROM `+quoted(from.name)); err != nil {
		return err
	}
	insert, err := t.file.PrepareContext(ctx, `INSERT INTO `+quoted(from.name)+` (`+from.list()+`) VALUES (?`+strings.Repeat(", ?", len(from.columns)-1)+`)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	rows, err := t.server.Query(ctx, from.selectAll())
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		values, err := rows.Values()
		if err == nil {
			_, err = insert.ExecContext(context.WithoutCancel(ctx), values...) // or the driver would start a goroutine for each
		}
		if err != nil {
			return err
		}
	}
	if rows.Err() != nil || from.identity == "" {
		return rows.Err()
	}
	var last int64
	err = t.server.QueryRow(ctx, `SELECT COALESCE(pg_sequence_last_value(pg_get_serial_sequence($1, $2)::regclass), 0)`, quoted(from.name), from.identity).Scan(&last)
	if err != nil {
		return err
	}
	_, err = t.file.ExecContext(ctx, `UPDATE sqlite_sequence SET seq = max(seq, $2) WHERE name = $1`, from.name, last)
	_, failed := t.file.ExecContext(ctx, `INSERT INTO sqlite_sequence (name, seq) SELECT name, $2 FROM sqlite_schema
		WHERE name = $1 AND sql LIKE '%AUTOINCREMENT%' AND name NOT IN (SELECT name FROM sqlite_sequence)`, from.name, last)
	return cmp.Or(err, failed)
}

func (p *postgres) snapshot(ctx context.Context, path string) (err error) {
	file, err := openMigrated(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	conn, err := p.connectForBulk(ctx)
	if err != nil {
		return err
	}
	defer hangUp(conn.PgConn())
	return between(ctx, file, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(t *transfer) error {
		for _, from := range t.tables {
			err := t.download(ctx, from)
			if err == nil {
				_, err = t.agree(ctx, from)
			}
			if err != nil {
				return fmt.Errorf("the table %s: %w", from.name, err)
			}
		}
		return nil
	})
}
