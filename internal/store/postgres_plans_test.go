package store_test

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"reins/internal/standin"
	"reins/internal/store"
)

func TestAChatsNewestRowsAreReadByItsIndexWhateverTheOtherChatsHold(t *testing.T) {
	standin.NeedPostgres(t)
	mustWrite(t, standin.OpenDB(t, t.TempDir()), func(tx *store.Tx) error {
		err := cmp.Or(tx.Exec(`INSERT INTO messages (chat, thread, role, sender, sender_name, text, sent_at)
			SELECT 'busy', '', 'talk', '', '', 'a secret', i FROM generate_series(1, 5000) i`), tx.Exec(`ANALYZE messages`))
		plan, failed := store.All(tx, store.Value[string], `EXPLAIN SELECT text FROM messages WHERE chat = (SELECT 'quiet') ORDER BY id DESC LIMIT 50`)
		if text := strings.Join(plan, "\n"); !strings.Contains(text, "Backward using messages_in_chat") {
			t.Errorf("the plan:\n%s", text)
		}
		return cmp.Or(err, failed)
	})
}

// An index on an expression has statistics of its own, which no erasure reaches.
func TestTheServerKeepsNoSamplesOfOurText(t *testing.T) {
	standin.NeedPostgres(t)
	mustWrite(t, standin.OpenDB(t, t.TempDir()), func(tx *store.Tx) error {
		err := cmp.Or(
			tx.Exec(`INSERT INTO messages (chat, thread, role, sender, sender_name, text, sent_at) VALUES ('a', '', 'talk', '', '', 'a secret', 1)`),
			tx.Exec(`INSERT INTO search_terms (rowid, part, scope, terms) VALUES (1, 0, 'a', 'a secret')`), tx.Exec(`ANALYZE messages, search_terms`))
		sampled, failed := store.All(tx, store.Value[string], `
			SELECT CAST(tablename AS TEXT) FROM pg_stats WHERE schemaname = current_schema()
			UNION SELECT CAST(relname AS TEXT) FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_attribute ON attrelid = indexrelid
			WHERE relnamespace = to_regnamespace(current_schema()) AND indkey[attnum - 1] = 0 AND attstattarget IS DISTINCT FROM 0`)
		if len(sampled) > 0 {
			t.Errorf("the server samples %q", sampled)
		}
		return cmp.Or(err, failed)
	})
}

func TestAPlanForASmallTableDoesNotOutliveItsGrowth(t *testing.T) {
	standin.NeedPostgres(t)
	db := standin.OpenDB(t, t.TempDir())
	plan := func() (text string) {
		mustWrite(t, db, func(tx *store.Tx) (err error) {
			text, _, err = store.One(tx, store.Value[string], `EXPLAIN (FORMAT YAML) EXECUTE counting`)
			return err
		})
		return text
	}
	mustWrite(t, db, func(tx *store.Tx) error { return tx.Exec(`PREPARE counting AS SELECT count(*) FROM marks`) })
	before := plan()
	mustWrite(t, db, func(tx *store.Tx) (err error) {
		for i := range 1000 {
			err = cmp.Or(err, tx.Exec(`INSERT INTO marks VALUES ($1, repeat('v', 500))`, strconv.Itoa(i)))
		}
		return err
	})
	if plan() == before {
		t.Errorf("the plan is still:\n%s", before)
	}
}
