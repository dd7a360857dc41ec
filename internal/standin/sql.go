package standin

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"reins/internal/store"
)

// AsText is the SQL for the text in a column of bytes.
func AsText(column string) string {
	if OnPostgres() {
		return `encode(` + column + `, 'escape')`
	}
	return `CAST(` + column + ` AS TEXT)`
}

// Break has writes fail with the error "broken" until Mend. They are given as in "INSERT ON outbox WHEN new.asks".
func Break(writes string) func(*store.Tx) error {
	event, when, _ := strings.Cut(writes, " WHEN ")
	trigger := `CREATE TRIGGER broken BEFORE ` + event + ` FOR EACH ROW WHEN (` + cmp.Or(when, "TRUE") + `) `
	return func(tx *store.Tx) error {
		if tx.Dialect() == store.SQLite {
			return tx.Exec(trigger + `BEGIN SELECT RAISE(ABORT, 'broken'); END`)
		}
		return cmp.Or(tx.Exec(`CREATE FUNCTION broken() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'broken'; END $$`),
			tx.Exec(trigger+`EXECUTE FUNCTION broken()`))
	}
}

// Mend undoes Break.
func Mend(tx *store.Tx) error {
	return tx.Exec(tx.Either(`DROP TRIGGER broken`, `DROP FUNCTION broken CASCADE`))
}

// Incompressible is a text of n letters and digits, which PostgreSQL cannot squeeze into an index entry.
func Incompressible(n int) string {
	var text []byte
	for len(text) < n {
		text = fmt.Appendf(text, "%x", sha256.Sum256(text))
	}
	return string(text[:n])
}

// OnServer is every value that the server holds for a data folder, run together. On SQLite it is empty.
func OnServer(t testing.TB, dir string) (all []byte) {
	t.Helper()
	if !OnPostgres() {
		return nil
	}
	conn, err := pgx.Connect(t.Context(), Server(t, dir).URL)
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := conn.Query(t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`) // an error comes with the rows
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, table := range tables {
		rows, _ := conn.Query(t.Context(), `SELECT * FROM `+table, pgx.QueryResultFormats{pgx.BinaryFormatCode})
		for rows.Next() {
			all = append(all, bytes.Join(rows.RawValues(), nil)...)
		}
		err = errors.Join(err, rows.Err())
	}
	if err := errors.Join(err, conn.Close(t.Context())); err != nil {
		t.Fatal(err)
	}
	return all
}
