package tasks

import (
	"cmp"
	"fmt"

	"reins/internal/chat"
	"reins/internal/store"
)

// A task is in its lane while it is queued or running. Of those, one is at the head.
const (
	inLane     = `ended_at = 0 AND status <> 'waiting'`
	laneIsFree = `NOT EXISTS (SELECT 1 FROM bot_tasks WHERE lane = $2 AND ` + inLane + `)`
)

// Lane names a chat, a thread and a sender.
func Lane(in chat.ID, thread string, sender chat.UserID) string {
	return string(in) + "\x1f" + thread + "\x1f" + string(sender)
}

// lane keeps the work that nobody is waiting on out of the way of its asker's questions.
func (t Task) lane() string {
	lane := Lane(t.Chat, t.Thread, t.Sender)
	switch {
	case t.Brief.Parent != 0 || len(t.Brief.Criteria) > 0 || t.Kind == Coding || t.Kind == Settings:
		return fmt.Sprint(lane, "\x1f", t.ID)
	case t.Brief.Schedule != 0:
		return fmt.Sprint(lane, "\x1f", t.Brief.Schedule)
	}
	return lane
}

// Enqueue puts a task at the end of its lane, or has it wait if t.WaitsFor is
// set, and returns its number.
func Enqueue(tx *store.Tx, t Task) (int64, error) {
	id, err := store.NextNumber(tx)
	if err != nil {
		return 0, err
	}
	if t.ID, t.Status = id, Queued; t.WaitsFor != "" {
		t.Status = Waiting
	}
	tx.Wake(queueTopic)
	return id, tx.Exec(`
		INSERT INTO bot_tasks (id, lane, kind, chat, direct, thread, sender, sender_name, message_id,
			request, language, created_at, ready_at, status, waits_for, woken_in, brief, parent, repository, at_head)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $12, $13, $14, $15, $16, $17, $18, $13 = 'queued' AND `+laneIsFree+`)`,
		id, t.lane(), t.Kind, t.Chat, t.Direct, t.Thread, t.Sender, t.SenderName, t.Message,
		t.Request, t.Language, store.Now(), t.Status, t.WaitsFor, t.WokenIn, t.Brief, t.Brief.Parent, t.Brief.Change.Repo)
}

// leaveLane has a task wait or end, and lets the next in its lane go ahead.
// Whoever was running it loses the lease.
func leaveLane(tx *store.Tx, t Task, status Status, waitsFor Wait, cause string) error {
	var endedAt store.Time
	if status != Waiting {
		endedAt = store.Now()
	}
	err := tx.Exec(`UPDATE bot_tasks SET status = $2, waits_for = $3, cause = $4, ended_at = $5, achieved = $6, holder = '', at_head = FALSE WHERE id = $1`,
		t.ID, status, waitsFor, cause, endedAt, t.Achieved)
	if err != nil {
		return err
	}
	tx.Wake(queueTopic)
	// A task that has resumed can be older than the head, which then stays the head.
	return tx.Exec(`UPDATE bot_tasks SET at_head = TRUE WHERE id = (SELECT min(id) FROM bot_tasks WHERE lane = $1 AND `+inLane+`)
		AND ($2 OR NOT EXISTS (SELECT 1 FROM bot_tasks WHERE lane = $1 AND ended_at = 0 AND at_head))`, t.lane(), t.leased)
}

// resume puts a waiting task back in its lane, on the word of someone in a chat.
func resume(tx *store.Tx, t Task, in chat.ID) error {
	tx.Wake(queueTopic)
	return tx.Exec(`UPDATE bot_tasks SET at_head = `+laneIsFree+`, status = 'queued', waits_for = '', woken_in = $3, ready_at = $4
		WHERE id = $1 AND status = 'waiting'`, t.ID, t.lane(), cmp.Or(in, t.WokenIn), store.Now())
}

// Hold has a task wait until Release. One that is running stops where it is.
func Hold(tx *store.Tx, t Task) error {
	tx.Wake(stopTopic)
	return leaveLane(tx, t, Waiting, ForResume, "")
}

// Restart has a running task go on from what is stored, without what its worker holds in memory.
func Restart(tx *store.Tx, t Task) error {
	tx.Wake(stopTopic)
	tx.Wake(queueTopic)
	return tx.Exec(`UPDATE bot_tasks SET status = 'queued', holder = '' WHERE id = $1 AND status = 'running'`, t.ID)
}

// Release resumes all that is held, on the owner's word in a chat, and says how many that was.
func Release(tx *store.Tx, in chat.ID) (int, error) {
	held, err := store.All(tx, taskColumns, selectOpen+`AND waits_for = $1 ORDER BY id + 0`, ForResume)
	for _, t := range held {
		err = cmp.Or(err, resume(tx, t, in))
	}
	return len(held), err
}
