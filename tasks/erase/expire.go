package erase

import (
	"cmp"
	"context"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
)

// Expire deletes the messages that were sent before a time, with their digests and files,
// and the tasks and letters that ended before it. Notes stay, and so does a task
// whose approval stands for always. Freed pages keep their bytes until Scrub.
func (e Eraser) Expire(ctx context.Context, before time.Time) (report Report, err error) {
	var chats []chat.ID
	var shared []chat.Message
	err = e.DB.Read(ctx, func(tx *store.Tx) (err error) {
		chats, err = memory.Chats(tx)
		return err
	})
	for i := 0; i < len(chats) && err == nil; i++ {
		err = e.until(ctx, func(tx *store.Tx) (bool, error) {
			refs, err := memory.SentBefore(tx, chats[i], before, rowsAtOnce)
			report.Messages += len(refs)
			more, failed := sharers(tx, refs)
			shared = append(shared, more...)
			return len(refs) < rowsAtOnce, cmp.Or(err, failed, memory.Delete(tx, refs...))
		})
	}
	err = cmp.Or(err, e.DB.Write(ctx, func(tx *store.Tx) error { return tasks.ExpireKeptBack(tx, before) }))
	if err = cmp.Or(err, e.discardFilesOf(ctx, shared)); err != nil {
		return report, err
	}
	report.Tasks, err = e.expireRows(ctx, before, `
		SELECT id, created_at, ended_at, EXISTS (SELECT 1 FROM approvals WHERE task_id = t.id AND standing)
			OR EXISTS (SELECT 1 FROM outbox WHERE task_id = t.id AND ended_at = 0)
		FROM bot_tasks t WHERE id > $1 ORDER BY id LIMIT $2`,
		`DELETE FROM task_steps WHERE task_id = $1`,
		`DELETE FROM tool_use_log WHERE task_id = $1`,
		`DELETE FROM coding_attempts WHERE task_id = $1`,
		`DELETE FROM swaps WHERE task_id = $1`,
		`DELETE FROM readings WHERE task_id = $1`,
		`DELETE FROM texts WHERE task_id = $1`,
		`DELETE FROM approval_notices WHERE approval_id IN (SELECT id FROM approvals WHERE task_id = $1)`,
		`DELETE FROM approvals WHERE task_id = $1`,
		`DELETE FROM bot_tasks WHERE id = $1`)
	if err != nil {
		return report, err
	}
	_, err = e.expireRows(ctx, before, `SELECT id, created_at, ended_at, FALSE FROM outbox WHERE id > $1 ORDER BY id LIMIT $2`,
		`DELETE FROM outbox WHERE id = $1`)
	return report, err
}

// expireRows walks a table whose ids rise with time, as far as the rows made before a time.
func (e Eraser) expireRows(ctx context.Context, before time.Time, list string, deletions ...string) (deleted int, err error) {
	type row struct {
		id             int64
		created, ended store.Time
		needed         bool
	}
	var after int64
	err = e.until(ctx, func(tx *store.Tx) (bool, error) {
		rows, err := store.All(tx, func(r *row) []any { return []any{&r.id, &r.created, &r.ended, &r.needed} }, list, after, tasksAtOnce)
		for _, r := range rows {
			if after = r.id; r.needed || r.ended.IsZero() || !r.ended.Before(before) {
				continue
			}
			deleted++
			for _, deletion := range deletions {
				err = cmp.Or(err, tx.Exec(deletion, r.id))
			}
		}
		return len(rows) < tasksAtOnce || !rows[0].created.Before(before), err
	})
	return deleted, err
}
