package erase

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"reins/internal/literal"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

const (
	trimMark     = "[trimmed]"
	markTrimmed  = "trails trimmed through"
	longestKept  = 200  // bytes of an output
	longestValue = 2000 // of an argument, so that paths and addresses stay
	leftoverLife = 24 * time.Hour
)

// Trim takes the bulk out of the trails of the tasks that ended before a time,
// and deletes what was delivered before it. Each request, last draft, verdict and
// cost stays, and so does which tool ran on what, and how that ended. A task that a
// lesson is about stays whole. Several processes may trim at once.
func (e Eraser) Trim(ctx context.Context, before time.Time) error {
	if err := e.until(ctx, func(tx *store.Tx) (bool, error) { return trimNext(tx, before) }); err != nil {
		return err
	}
	// The newest letter stays, or its id would be given out again.
	_, err := e.expireRows(ctx, before, `
		SELECT id, created_at, ended_at, status <> 'sent' OR id = (SELECT max(id) FROM outbox)
			OR EXISTS (SELECT 1 FROM bot_tasks t WHERE t.id = o.task_id AND (t.ended_at = 0 OR `+isEvidence+`))
		FROM outbox o WHERE id > $1 ORDER BY id LIMIT $2`, `DELETE FROM outbox WHERE id = $1`)
	return cmp.Or(err, e.dropTallies(ctx), e.dropLeftovers())
}

const isEvidence = `EXISTS (SELECT 1 FROM lessons WHERE about = t.id)`

// trimNext goes on from a stored mark, so a night's work does not grow with the past.
func trimNext(tx *store.Tx, before time.Time) (done bool, _ error) {
	mark, err := tasks.Mark(tx, markTrimmed)
	after, _ := strconv.ParseInt(mark, 10, 64) // 0 at first
	ends, failed := store.All(tx, store.Value[int64],
		`SELECT ended_at FROM bot_tasks WHERE ended_at > $1 AND ended_at > 0 AND ended_at < $2 ORDER BY ended_at LIMIT $3`, after, store.Time{Time: before}, tasksAtOnce)
	if err = cmp.Or(err, failed); err != nil || len(ends) == 0 {
		return true, err
	}
	through := ends[len(ends)-1]
	ids, err := store.All(tx, store.Value[int64], `SELECT id FROM bot_tasks t WHERE ended_at > $1 AND ended_at > 0 AND ended_at <= $2
		AND NOT `+isEvidence+` AND NOT EXISTS (SELECT 1 FROM bot_tasks p WHERE p.id = t.parent AND p.ended_at = 0)`, after, through)
	for _, id := range ids {
		err = cmp.Or(err, trimTask(tx, id))
	}
	return false, cmp.Or(err, tasks.SetMark(tx, markTrimmed, strconv.FormatInt(through, 10)))
}

func trimTask(tx *store.Tx, id int64) error {
	calls, err := tasks.Calls(tx, id)
	for i := range calls {
		calls[i].Args, calls[i].Output = trimArgs(calls[i].Args), trimOutput(calls[i].Record)
	}
	if len(calls) > 0 && err == nil {
		err = tasks.ReplaceCalls(tx, id, calls)
	}
	return cmp.Or(err,
		tx.Exec(`UPDATE task_steps SET body = '{}' WHERE task_id = $1 AND kind NOT IN ('verdict', 'settings')
			AND seq <> (SELECT COALESCE(max(seq), 0) FROM task_steps WHERE task_id = $1 AND kind = 'draft')`, id),
		tasks.NoteTrimmed(tx, id))
}

func trimOutput(call toolcall.Record) string {
	switch {
	case len(call.Output) <= longestKept:
		return call.Output
	case call.Effect == toolcall.Load: // it begins with the skill's name
		return strings.ToValidUTF8(call.Output[:longestKept], "") + trimMark
	}
	return trimMark
}

// trimArgs drops long values whole, since erasing could not recognise a part of a passage.
func trimArgs(args string) string {
	if len(args) <= longestValue {
		return args
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(args), &fields) != nil {
		return "{}"
	}
	for name, value := range fields {
		if len(value) > longestValue {
			fields[name] = json.RawMessage(strconv.Quote(trimMark))
		}
	}
	return literal.JSON(fields)
}

func (e Eraser) dropTallies(ctx context.Context) error {
	return e.until(ctx, func(tx *store.Tx) (bool, error) {
		gone, err := store.All(tx, store.Value[string], `DELETE FROM tallies WHERE ends_at < $1
			AND name IN (SELECT name FROM tallies WHERE ends_at < $1 LIMIT $2) RETURNING name`, store.Now(), rowsAtOnce)
		return len(gone) < rowsAtOnce, err
	})
}

func (e Eraser) dropLeftovers() (err error) {
	for _, pattern := range e.Leftovers {
		names, _ := fs.Glob(os.DirFS(e.DB.Dir()), pattern) // our own patterns
		for _, name := range names {
			path := filepath.Join(e.DB.Dir(), name)
			if info, gone := os.Lstat(path); gone == nil && info.IsDir() && time.Since(info.ModTime()) > leftoverLife {
				err = cmp.Or(err, os.RemoveAll(path))
			}
		}
	}
	return err
}
