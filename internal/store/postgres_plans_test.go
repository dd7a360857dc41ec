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
		sampled, unread := store.Exists(tx, `SELECT 1 FROM pg_stats WHERE schemaname = current_schema()`)
		if sampled {
			t.Error("the server keeps samples of the rows")
		}
		return cmp.Or(err, failed, unread)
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
