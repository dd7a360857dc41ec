package tasks

import (
	"reins/internal/chat"
	"reins/internal/store"
)

// OpenBeside lists the open tasks of the lane that t would join.
func OpenBeside(tx *store.Tx, t Task) ([]Task, error) {
	return store.All(tx, taskColumns, selectOpen+`AND lane = $1 ORDER BY id + 0`, t.lane())
}

// Backlog counts the open tasks and the unsent letters of the lane that t would join.
func Backlog(tx *store.Tx, t Task) (open, unsent int, err error) {
	counts, _, err := store.One(tx, func(c *[2]int) []any { return []any{&c[0], &c[1]} }, `
		SELECT (SELECT count(*) FROM bot_tasks WHERE lane = $1 AND ended_at = 0), (SELECT count(*) FROM outbox WHERE lane = $1 AND ended_at = 0)`, t.lane())
	return counts[0], counts[1], err
}

// SayToMaker posts in the place and lane of t, which need not be queued, and names its sender in a group.
func SayToMaker(tx *store.Tx, t Task, inReplyTo, text string) (letter int64, err error) {
	l := Letter{Task: t.ID, Lane: t.lane(), Chat: t.Chat, Thread: t.Thread, Text: text, Priority: AnswerPriority, InReplyTo: inReplyTo}
	if !t.Direct {
		l.Addressee = t.Sender
	}
	return Post(tx, l)
}

// LastLetter is the id of the last letter in a task's own lane, or 0.
func LastLetter(tx *store.Tx, t Task) (int64, error) {
	id, _, err := store.One(tx, store.Value[int64], `SELECT id FROM outbox WHERE task_id = $1 AND lane || '' = $2 ORDER BY id DESC LIMIT 1`, t.ID, t.lane())
	return id, err
}

// UndoFor ends what was approved for always in one schedule.
func UndoFor(tx *store.Tx, in chat.ID, schedule int64) error {
	return tx.Exec(`UPDATE approvals SET standing = FALSE WHERE standing AND chat = $1 AND schedule_id = $2`, in, schedule)
}
