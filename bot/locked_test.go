package bot_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
)

func TestALockedDatabaseTakesNoMessageAndLosesNoWork(t *testing.T) {
	standin.NeedSQLite(t, "the database is a file")
	inWorld(t, bot.Traits{}, func(w *world) {
		// SQLite waits for a lock on the real clock.
		w.must(w.db.Write(w.Context(), func(tx *store.Tx) error { return tx.Exec(`PRAGMA busy_timeout = 0`) }))
		sending := make(chan struct{})
		w.a.failWith(func(bot.Part) error { <-sending; return nil })
		w.mention("m", "one")

		second := bot.Batch{Messages: []chat.Message{{Chat: "a:group", Key: "two", Sender: "m", Audience: chat.ToBot, Text: "two", Time: time.Now()}}}
		locked, unlock := make(chan struct{}), make(chan struct{})
		other := standin.OpenDB(w, w.db.Dir())
		standin.Background(w, func(ctx context.Context) error {
			return other.Write(ctx, func(*store.Tx) error { close(locked); <-unlock; return nil })
		})
		<-locked
		close(sending)
		w.hears(w.a, "re: one")
		err := w.a.Commit(w.Context(), second)
		if err == nil || !strings.Contains(store.Explained(err).Error(), "another program has kept the database locked") || !w.db.Troubled() {
			w.Errorf("a message met %v; troubled: %v", err, w.db.Troubled())
		}
		time.Sleep(time.Minute)
		w.stores(`SELECT status FROM outbox`, "sending")

		close(unlock)
		time.Sleep(10 * time.Second)
		w.commit(second)
		w.hears(w.a, "re: two")
		w.stores(`SELECT status FROM outbox`, "sent|sent")
		if w.db.Troubled() {
			w.Error("the trouble has not ended")
		}
	})
}
