package standin

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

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
