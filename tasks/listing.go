package tasks

import (
	"cmp"
	"math"

	"reins/internal/chat"
	"reins/internal/store"
)

// Selection is a set of tasks that an index finds, however many others there are.
type Selection string

// A Status is a Selection too.
const (
	Every   Selection = ""
	Open    Selection = "open"
	Caught  Selection = "caught"  // its first draft made a false claim
	Changes Selection = "changes" // to a repository or the settings
)

// numbers is the query for a selection's numbers below $1, newest first, and at most $2 of them.
func (s Selection) numbers() (query string, args []any) {
	const (
		from = `SELECT id FROM bot_tasks WHERE `
		page = ` id < $1 ORDER BY id DESC LIMIT $2`
		open = ` ended_at = 0 AND id + 0 < $1 ORDER BY id + 0 DESC LIMIT $2`
	)
	switch s {
	case Every:
		return from + page, nil
	case Open:
		return from + open, nil
	case Caught:
		return `SELECT DISTINCT task_id FROM first_drafts WHERE fault <> '' AND task_id < $1 ORDER BY task_id DESC LIMIT $2`, nil
	case Changes:
		return from + `kind IN ('coding', 'settings') AND` + page, nil
	case Selection(Done):
		return from + `status = 'done' AND` + page, nil
	case Selection(Failed), Selection(Cancelled):
		return from + `status IN ('failed', 'cancelled') AND status = $3 AND` + page, []any{s}
	}
	return from + `status = $3 AND` + open, []any{s}
}

// Newest lists up to count tasks, newest first. If before is not 0, all have a lower number.
func Newest(tx *store.Tx, of Selection, before, count int64) ([]Task, error) {
	numbers, args := of.numbers()
	return store.All(tx, taskColumns, selectTasks+`WHERE id IN (`+numbers+`) ORDER BY id DESC`, append([]any{cmp.Or(before, math.MaxInt64), count}, args...)...)
}

// List yields the tasks that have a status, oldest first; an empty status
// matches all. If last is not 0, it yields only that many of the newest.
func List(tx *store.Tx, status Status, last int64, yield func(Task) error) error {
	if last == 0 && (status == "" || status == Done) { // too many to sort
		return store.Each(tx, taskColumns, yield, selectTasks+`WHERE $1 IN ('', status) ORDER BY id`, status)
	}
	numbers, args := Selection(status).numbers()
	return store.Each(tx, taskColumns, yield, selectTasks+`WHERE id IN (`+numbers+`) ORDER BY id`, append([]any{int64(math.MaxInt64), cmp.Or(last, math.MaxInt64)}, args...)...)
}

// LatestIn lists the tasks behind a chat's latest answers, newest first.
func LatestIn(tx *store.Tx, in chat.ID, count int) ([]Task, error) {
	return store.All(tx, taskColumns, selectTasks+`WHERE id IN (
		SELECT task_id FROM messages WHERE chat = $1 AND role = 'answer' ORDER BY id DESC LIMIT $2) ORDER BY id DESC`, in, count)
}

// WasCaught reports whether a task's first draft made a false claim.
func WasCaught(tx *store.Tx, id int64) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM first_drafts WHERE fault <> '' AND task_id = $1`, id)
}

// Load counts the tasks that have not ended.
func Load(tx *store.Tx) (map[Status]int, error) {
	type row struct {
		status Status
		count  int
	}
	load := map[Status]int{}
	return load, store.Each(tx, func(r *row) []any { return []any{&r.status, &r.count} }, func(r row) error {
		load[r.status] = r.count
		return nil
	}, `SELECT status, count(*) FROM bot_tasks WHERE ended_at = 0 GROUP BY status`)
}
