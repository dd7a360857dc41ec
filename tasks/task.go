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

// Done, Failed and Cancelled are final.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Waiting   Status = "waiting" // it holds neither a worker nor its lane
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Wait is what a waiting task waits for.
type Wait string

// The reasons to wait.
const (
	ForApproval Wait = "approval"
	ForResume   Wait = "resume" // the owner has paused the bot
	ForAnswer   Wait = "answer" // from its requester
	ForChildren Wait = "children"
	ForParent   Wait = "parent" // to reply first
)

// Kind selects the Handler that does a task.
type Kind string

// The kinds that the worker does.
const (
	Answer Kind = "answer" // to a request in a chat
	Job    Kind = "job"    // a run of a schedule, a webhook or a watch
	Child  Kind = "child"  // a sub-agent, which answers only to its parent
)

const queueTopic store.Topic = "tasks"

// Task is a row of bot_tasks.
type Task struct {
	ID         int64         `json:"id"`
	Status     Status        `json:"status"`
	WaitsFor   Wait          `json:"waits_for,omitempty"`
	WokenIn    chat.ID       `json:"-"` // a terminal in this chat may do it too
	Kind       Kind          `json:"kind"`
	Chat       chat.ID       `json:"chat"`
	Direct     bool          `json:"direct"`
	Thread     string        `json:"thread,omitempty"`
	Sender     chat.UserID   `json:"sender"`
	SenderName string        `json:"sender_name"`
	Message    int64         `json:"-"`
	Request    string        `json:"request"`
	Brief      Brief         `json:"brief,omitzero"`
	Language   chat.Language `json:"language"`
	Achieved   bool          `json:"achieved"` // it is done, and its answer admits no failure
	Crashes    int           `json:"crashes,omitempty"`
	Cause      string        `json:"cause,omitempty"`
	CreatedAt  store.Time    `json:"created_at"`
	EndedAt    store.Time    `json:"ended_at,omitzero"`

	epoch  int64
	leased bool // this copy is a lease's, so the task is at the head of its lane
}

const selectTasks = `SELECT id, status, waits_for, woken_in, kind, chat, direct, thread, sender, sender_name, message_id,
	request, brief, language, achieved, crashes, cause, created_at, ended_at, epoch FROM bot_tasks `

// selectOpen must be ordered by "id + 0", or SQLite would walk every task there has ever been.
const selectOpen = selectTasks + `WHERE ended_at = 0 `

func taskColumns(t *Task) []any {
	return []any{&t.ID, &t.Status, &t.WaitsFor, &t.WokenIn, &t.Kind, &t.Chat, &t.Direct, &t.Thread, &t.Sender, &t.SenderName, &t.Message,
		&t.Request, &t.Brief, &t.Language, &t.Achieved, &t.Crashes, &t.Cause, &t.CreatedAt, &t.EndedAt, &t.epoch}
}

// ByID reports false if the number is not a task's.
func ByID(tx *store.Tx, id int64) (Task, bool, error) {
	return store.One(tx, taskColumns, selectTasks+`WHERE id = $1`, id)
}

// OpenIn lists a chat's tasks that have not ended, oldest first.
func OpenIn(tx *store.Tx, in chat.ID) ([]Task, error) {
	// Lanes begin with their chat, which lets the index of open tasks serve.
	return store.All(tx, taskColumns, selectOpen+`AND lane > $1 AND lane < $2 ORDER BY id + 0`, in+"\x1f", in+"\x20")
}

// AllOpen lists every task that has not ended, oldest first.
func AllOpen(tx *store.Tx) ([]Task, error) {
	return store.All(tx, taskColumns, selectOpen+`ORDER BY id + 0`)
}

// LastEnded finds somebody's latest task in a chat, among the recent ones of all chats.
func LastEnded(tx *store.Tx, in chat.ID, sender chat.UserID) (Task, bool, error) {
	return store.One(tx, taskColumns, selectTasks+`WHERE id > (SELECT last - 20000 FROM numbers)
		AND chat = $1 AND sender = $2 AND kind = $3 AND ended_at + 0 > 0 ORDER BY id DESC LIMIT 1`, in, sender, Answer)
}

// Trail is all that is on record of a task.
type Trail struct {
	Task
	Steps     []Step     `json:"steps"`
	Calls     []Call     `json:"calls"`
	Approvals []Approval `json:"approvals"`
	Letters   []Letter   `json:"outbox"`
}

// TrailOf returns a task's trail, and whether there is such a task.
func TrailOf(tx *store.Tx, id int64) (t Trail, found bool, err error) {
	if t.Task, found, err = ByID(tx, id); !found {
		return t, false, err
	}
	if t.Steps, err = Steps(tx, id); err != nil {
		return t, true, err
	}
	if t.Calls, err = Calls(tx, id); err != nil {
		return t, true, err
	}
	if t.Approvals, err = store.All(tx, approvalColumns, selectApprovals+`WHERE task_id = $1 ORDER BY id`, id); err != nil {
		return t, true, err
	}
	t.Letters, err = store.All(tx, letterColumns, selectLetters+`WHERE task_id = $1 ORDER BY id`, id)
	return t, true, err
}
