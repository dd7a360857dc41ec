// Package tasks is the durable queue, its logs and the outbox.
//
// Tasks in a lane run in order, and lanes run side by side. Every write by a
// running task checks its lease. A task's end and its reply commit together,
// so each request has exactly one recorded outcome.
package tasks

import (
	"reins/internal/chat"
	"reins/internal/store"
)

// Status is where a task stands.
type Status string

// Done and Failed are final.
const (
	Queued  Status = "queued"
	Running Status = "running"
	Done    Status = "done"
	Failed  Status = "failed"
)

// Kind selects the Handler that does a task.
type Kind string

// Answer is the kind of task that a request in a chat becomes.
const Answer Kind = "answer"

const queueTopic store.Topic = "tasks"

// Task is a row of bot_tasks.
type Task struct {
	ID         int64         `json:"id"`
	Status     Status        `json:"status"`
	Kind       Kind          `json:"kind"`
	Chat       chat.ID       `json:"chat"`
	Direct     bool          `json:"direct"`
	Thread     string        `json:"thread,omitempty"`
	Sender     chat.UserID   `json:"sender"`
	SenderName string        `json:"sender_name"`
	Message    int64         `json:"-"`
	Request    string        `json:"request"`
	Language   chat.Language `json:"language"`
	Crashes    int           `json:"crashes,omitempty"`
	Cause      string        `json:"cause,omitempty"`
	CreatedAt  store.Time    `json:"created_at"`
	EndedAt    store.Time    `json:"ended_at,omitzero"`

	epoch int64
}

const selectTasks = `SELECT id, status, kind, chat, direct, thread, sender, sender_name, message_id,
	request, language, crashes, cause, created_at, ended_at, epoch FROM bot_tasks `

func taskColumns(t *Task) []any {
	return []any{&t.ID, &t.Status, &t.Kind, &t.Chat, &t.Direct, &t.Thread, &t.Sender, &t.SenderName, &t.Message,
		&t.Request, &t.Language, &t.Crashes, &t.Cause, &t.CreatedAt, &t.EndedAt, &t.epoch}
}

func (t Task) lane() string { return string(t.Chat) + "\x1f" + t.Thread + "\x1f" + string(t.Sender) }

// Enqueue puts a task at the end of its lane, and returns its number.
func Enqueue(tx *store.Tx, t Task) (int64, error) {
	id, err := store.NextNumber(tx)
	if err != nil {
		return 0, err
	}
	tx.Wake(queueTopic)
	return id, tx.Exec(`
		INSERT INTO bot_tasks (id, kind, lane, chat, direct, thread, sender, sender_name, message_id,
			request, language, created_at, status, at_head)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 'queued',
			NOT EXISTS (SELECT 1 FROM bot_tasks WHERE lane = $3 AND ended_at = 0))`,
		id, t.Kind, t.lane(), t.Chat, t.Direct, t.Thread, t.Sender, t.SenderName, t.Message, t.Request, t.Language, store.Now())
}

// List yields the tasks that have a status, oldest first; an empty status
// matches all. If last is not 0, it yields only that many of the newest.
func List(tx *store.Tx, status Status, last int64, yield func(Task) error) (err error) {
	const matching = `WHERE ($1 = '' OR status = $1) `
	var after int64
	if last > 0 {
		after, _, err = store.One(tx, store.Value[int64], `SELECT id FROM bot_tasks `+matching+`ORDER BY id DESC LIMIT 1 OFFSET $2`, status, last)
		if err != nil {
			return err
		}
	}
	return store.Each(tx, taskColumns, yield, selectTasks+matching+`AND id > $2 ORDER BY id`, status, after)
}

// Trail is all that is on record of a task.
type Trail struct {
	Task
	Steps   []Step   `json:"steps"`
	Calls   []Call   `json:"calls"`
	Letters []Letter `json:"outbox"`
}

// TrailOf returns a task's trail, and whether there is such a task.
func TrailOf(tx *store.Tx, id int64) (t Trail, found bool, err error) {
	if t.Task, found, err = store.One(tx, taskColumns, selectTasks+`WHERE id = $1`, id); !found {
		return t, false, err
	}
	if t.Steps, err = Steps(tx, id); err != nil {
		return t, true, err
	}
	if t.Calls, err = Calls(tx, id); err != nil {
		return t, true, err
	}
	t.Letters, err = store.All(tx, letterColumns, selectLetters+`WHERE task_id = $1 ORDER BY id`, id)
	return t, true, err
}
