package reflection

import (
	"context"
	"time"

	"reins/internal/store"
	"reins/tasks"
)

const nightlyTopic store.Topic = "nightly"

// The marks.
const (
	markQueued    = "last day queued"
	markReflected = "last day reflected on"
	markReport    = "last report"
	markRules     = "rules last compared"
	markTidied    = "notes tidied on "
)

// at is a time of day on the day of t, in t's zone.
func at(t time.Time, sinceMidnight time.Duration) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, int(sinceMidnight/time.Minute), 0, 0, t.Location())
}

// Schedule queues a reflection each night until stop is called, and one at once for any nights that were missed.
func (r *Reflector) Schedule(ctx context.Context) (stop func(), err error) {
	return r.DB.Follow(ctx, nightlyTopic, func(tx *store.Tx) error {
		now := time.Now().In(r.zone())
		last := at(now, r.Settings.ReflectAt)
		if last.After(now) {
			last = at(now.AddDate(0, 0, -1), r.Settings.ReflectAt)
		}
		tx.WakeAt(nightlyTopic, at(last.AddDate(0, 0, 1), r.Settings.ReflectAt))
		day := last.Add(-12 * time.Hour).Format(time.DateOnly) // an evening's reflection is on that day, and a morning's on the one before
		queued, err := tasks.Mark(tx, markQueued)
		if err != nil || queued >= day {
			return err
		}
		used, err := store.Exists(tx, `SELECT 1 FROM bot_tasks WHERE ended_at > 0 AND ended_at < $1`, store.Time{Time: last})
		if err == nil && (used || queued != "") {
			_, err = enqueue(tx, day)
		}
		if err != nil {
			return err
		}
		return tasks.SetMark(tx, markQueued, day)
	})
}

// Now queues a reflection on today so far, whose report is due at once.
func (r *Reflector) Now(tx *store.Tx) (int64, error) {
	return enqueue(tx, time.Now().In(r.zone()).Format(time.DateOnly)+atOnce)
}

func enqueue(tx *store.Tx, request string) (int64, error) {
	return tasks.Enqueue(tx, tasks.Task{Kind: Kind, Chat: Chat, Sender: "reflection", SenderName: "reflection", Request: request})
}
