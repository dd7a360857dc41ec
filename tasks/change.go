package tasks

import (
	"cmp"
	"fmt"
	"strings"

	"reins/internal/chat"
	"reins/internal/store"
)

// Coding is the kind of task that changes a registered repository.
const Coding Kind = "coding"

// Settings is the kind that changes the settings file. Its Brief.Data holds the edits.
const Settings Kind = "settings"

// ForTurn is the wait of a coding task for another in its repository.
const ForTurn Wait = "turn"

// Change is what a coding task, or its maker, works on.
type Change struct {
	Repo    string   `json:"repo"`
	Files   []string `json:"files,omitempty"`   // that it is known to touch
	Retries int64    `json:"retries,omitempty"` // the task whose kept commit it checks first
	Undoes  int64    `json:"undoes,omitempty"`  // the task whose landed change it reverts
}

// AwaitTurn has the task wait until the next PassTurn, which ends the lease.
func (l *Lease) AwaitTurn(tx *store.Tx) error { return leaveLane(tx, l.Task, Waiting, ForTurn, "") }

// PassTurn has every task that waits for its turn look again.
func PassTurn(tx *store.Tx, from Task) error {
	waiting, err := store.All(tx, taskColumns, selectOpen+`AND waits_for = $1 ORDER BY id + 0`, ForTurn)
	for _, t := range waiting {
		err = cmp.Or(err, resume(tx, t, from.WokenIn))
	}
	return err
}

// UndoChange queues the revert of what a coding task landed, on the owner's message. It returns 0 if n is no such task.
func UndoChange(tx *store.Tx, n int64, m chat.Message) (int64, error) {
	landed, _, err := ByID(tx, n)
	if landed.Kind != Coding && landed.Kind != Settings || landed.Status != Done {
		return 0, err
	}
	title, _, _ := strings.Cut(strings.TrimSpace(landed.Request), "\n")
	request := fmt.Sprintf("Revert the change of task %d", n)
	if m.Direct || m.Chat == landed.Chat {
		request += ": " + title
	}
	return Enqueue(tx, Task{
		Kind: landed.Kind, Chat: m.Chat, Direct: m.Direct, Thread: m.Thread, Sender: m.Sender, SenderName: m.SenderName, Language: landed.Language,
		Request: request, Brief: Brief{Change: Change{Repo: landed.Brief.Change.Repo, Undoes: n}},
	})
}
