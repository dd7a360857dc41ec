package bot_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"reins/bot"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
)

func TestWhatWasStoredWhileTheClockWasAheadDoesNotWaitForIt(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.mention("m", "one")
		w.hears(w.a, "re: one")
		w.a.Report(w.Context(), chat.Health{State: chat.Down})
		ahead := store.Time{Time: time.Now().AddDate(1, 0, 0)}
		w.must(w.db.Write(w.Context(), func(tx *store.Tx) error {
			_, err := gates.NewCode(tx)
			return cmp.Or(err, tx.Exec(`UPDATE outbox SET created_at = $1`, ahead), tx.Exec(`UPDATE channel_health SET since = $1`, ahead),
				tx.Exec(`UPDATE pairing_codes SET expires_at = $1`, ahead),
				tx.Exec(`INSERT INTO troubles (owner_chat, name, seen_at) VALUES ('a:owner', 'model', $1)`, ahead))
		}))
		process, err := tasks.Join(w.Context(), w.db, "", standin.Log(w))
		w.must(err)
		shut, err := tasks.Clock{Process: process}.Open(w.Context())
		w.must(err)
		shut()
		w.must(process.Leave())

		time.Sleep(gates.CodeLife + time.Second)
		w.hears(w.b, "b:owner…is down")
		w.stores(fmt.Sprint(`SELECT digest FROM pairing_codes WHERE expires_at > `, time.Now().UnixMilli()), "")
		w.mention("m", "two") // whose success ends a trouble that has stayed away
		w.stores(`SELECT name FROM troubles`, "")
	})
}
