package tasks_test

import (
	"testing"
	"testing/synctest"
	"time"

	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
)

func TestWaitingForALetterIsNoNewsForOtherNodes(t *testing.T) {
	standin.NeedPostgres(t)
	inBubble(t, func(q queue) {
		process, err := tasks.Join(q.Context(), q.db, "", standin.Log(q))
		q.must(err)
		defer func() { q.must(process.Leave()) }()
		q.must(q.db.Write(q.Context(), func(tx *store.Tx) error {
			_, err := tasks.Post(tx, tasks.Letter{Chat: "t:a", Text: "good morning", DueAt: store.Time{Time: time.Now().Add(time.Hour)}})
			return err
		}))
		lastNews := func() (serial int64) {
			q.must(q.db.Read(q.Context(), func(tx *store.Tx) (err error) {
				serial, _, err = store.One(tx, store.Value[int64], `SELECT serial FROM writers`)
				return err
			}))
			return serial
		}
		before := lastNews()
		defer standin.Background(q, (&tasks.Sender{Process: process, Channel: "t", AtOnce: 1}).Run)()
		synctest.Wait()
		if lastNews() != before {
			q.Error("a look at the outbox counted as a write")
		}
	})
}
