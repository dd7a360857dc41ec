// Package schedule lets the bot wake by itself: at a time, when a page has
// changed, or when a webhook is called.
//
// A run and the step to the next one commit together, so exactly one process
// starts each run, and a crash neither loses nor repeats one. Runs that were
// missed become one late run. Only a job calls a model, as a task like any
// other, with its maker's role and budget as they are at that moment.
package schedule

import (
	"cmp"
	"database/sql/driver"
	"math"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

const topic store.Topic = "schedules"

// Kind is what a schedule does.
type Kind string

// All but a Reminder start a tasks.Job.
const (
	Reminder Kind = "reminder" // posts its text as it is
	Job      Kind = "job"
	Watch    Kind = "watch"
	Webhook  Kind = "webhook"
)

// State says whether a schedule runs.
type State string

// The states.
const (
	Active State = "active"
	Paused State = "paused"
	Held   State = "held" // paused by the owner, who alone may resume it
)

// Schedule is a row of schedules.
type Schedule struct {
	ID         int64         `json:"id"`
	Kind       Kind          `json:"kind"`
	State      State         `json:"state"`
	Chat       chat.ID       `json:"chat"`
	Direct     bool          `json:"-"`
	Thread     string        `json:"-"`
	Sender     chat.UserID   `json:"maker"`
	SenderName string        `json:"maker_name"`
	Language   chat.Language `json:"-"`
	Task       int64         `json:"-"`
	Rule       Rule          `json:"rule,omitempty"`
	Zone       string        `json:"zone"`
	DueAt      store.Time    `json:"next_run,omitzero"`
	Source     string        `json:"source,omitempty"`
	Text       string        `json:"text"`
	Given      string        `json:"-"`
	Brief      tasks.Brief   `json:"-"` // its taint, and the bounds of the task that wrote the text
	Runs       runs          `json:"-"`
}

// runs is how the latest runs went.
type runs struct {
	Last   Outcome `json:"last,omitempty"`
	At     int64   `json:"at,omitempty"` // in Unix milliseconds
	Task   int64   `json:"task,omitempty"`
	Letter int64   `json:"letter,omitempty"`
	// Result is the message that the last result answers. The text is not copied
	// here, so whatever erases or expires that answer is the end of it.
	Result   int64 `json:"result,omitempty"`
	Failures int   `json:"failures,omitempty"` // in a row, as are the next two
	Unread   int   `json:"unread,omitempty"`   // checks of a watch that could not read it
	Wasted   int   `json:"wasted,omitempty"`   // runs that were stopped, or whose message was not delivered
}

// Value implements driver.Valuer.
func (r runs) Value() (driver.Value, error) { return store.ToJSON(r) }

// Scan implements sql.Scanner.
func (r *runs) Scan(src any) error { return store.FromJSON(src, r) }

const (
	fields = `id, kind, state, chat, direct, thread, sender, sender_name, language, task_id, rule, zone, due_at, source, text, given, brief, runs`

	selectSchedules = `SELECT ` + fields + ` FROM schedules `
)

func columns(s *Schedule) []any {
	return []any{&s.ID, &s.Kind, &s.State, &s.Chat, &s.Direct, &s.Thread, &s.Sender, &s.SenderName, &s.Language, &s.Task,
		&s.Rule, &s.Zone, &s.DueAt, &s.Source, &s.Text, &s.Given, &s.Brief, &s.Runs}
}

// Maker is the account whose schedule it is.
func (s Schedule) Maker() chat.Account { return chat.AccountOf(s.Chat, s.Sender) }

func (s Schedule) runsOnce() bool { return s.Rule == "" && s.Kind != Webhook }

// zone cannot fail for a name that was stored, since the binary holds the zones.
func (s Schedule) zone() *time.Location {
	zone, _ := time.LoadLocation(s.Zone)
	return cmp.Or(zone, time.UTC)
}

func (s Schedule) due() time.Time { return s.DueAt.In(s.zone()) }

// job is the task of a run, without what is particular to one.
func (s Schedule) job() tasks.Task {
	return tasks.Task{
		Kind: tasks.Job, Chat: s.Chat, Direct: s.Direct, Thread: s.Thread, Sender: s.Sender, SenderName: s.SenderName, Language: s.Language,
		Request: s.Text, Brief: tasks.Brief{Schedule: s.ID, MaySkip: !s.runsOnce(), Tainted: s.Brief.Tainted, Bounds: s.Brief.Bounds, Given: s.Given},
	}
}

// ByID reports false if the number is not a schedule's.
func ByID(tx *store.Tx, id int64) (Schedule, bool, error) {
	return store.One(tx, columns, selectSchedules+`WHERE id = $1`, id)
}

// Each yields every schedule, oldest first.
func Each(tx *store.Tx, yield func(Schedule) error) error {
	return store.Each(tx, columns, yield, selectSchedules+`ORDER BY id`)
}

// Newest lists up to a count of schedules. If before is not 0, all have a lower number.
func Newest(tx *store.Tx, before int64, count int) ([]Schedule, error) {
	return store.All(tx, columns, selectSchedules+`WHERE id < $1 ORDER BY id DESC LIMIT $2`, cmp.Or(before, math.MaxInt64), count)
}

// Soonest lists up to a count of a maker's schedules in a chat. With no maker
// it lists the chat's, and with no chat either, all.
func Soonest(tx *store.Tx, in chat.ID, maker chat.UserID, count int) ([]Schedule, error) {
	switch {
	case maker != "":
		return store.All(tx, columns, selectSchedules+`WHERE sender = $1 AND chat = $2 ORDER BY due_at LIMIT $3`, maker, in, count)
	case in != "":
		return store.All(tx, columns, selectSchedules+`WHERE chat = $1 ORDER BY due_at LIMIT $2`, in, count)
	}
	return store.All(tx, columns, selectSchedules+`ORDER BY due_at LIMIT $1`, count)
}

func insert(tx *store.Tx, s *Schedule) (err error) {
	if s.ID, err = store.NextNumber(tx); err != nil {
		return err
	}
	tx.Wake(topic)
	return tx.Exec(`INSERT INTO schedules (`+fields+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)`,
		s.ID, s.Kind, s.State, s.Chat, s.Direct, s.Thread, s.Sender, s.SenderName, s.Language, s.Task,
		s.Rule, s.Zone, s.DueAt, s.Source, s.Text, s.Given, s.Brief, s.Runs)
}

// save writes what running changes.
func save(tx *store.Tx, s Schedule) error {
	tx.WakeAt(topic, cmp.Or(s.DueAt, store.Now()).Time)
	return tx.Exec(`UPDATE schedules SET state = $2, due_at = $3, runs = $4 WHERE id = $1`, s.ID, s.State, s.DueAt, s.Runs)
}

// rewrite writes what its maker can change. What the owner approved for always was for the job as it stood.
func rewrite(tx *store.Tx, s Schedule) error {
	return cmp.Or(save(tx, s), tasks.UndoFor(tx, s.Chat, s.ID),
		tx.Exec(`UPDATE schedules SET rule = $2, zone = $3, text = $4, given = $5, brief = $6, thread = $7, task_id = $8 WHERE id = $1`,
			s.ID, s.Rule, s.Zone, s.Text, s.Given, s.Brief, s.Thread, s.Task))
}

// Remove deletes a schedule. A run that has begun goes on.
func Remove(tx *store.Tx, s Schedule) error {
	return cmp.Or(tx.Exec(`DELETE FROM schedules WHERE id = $1`, s.ID), tx.Exec(`DELETE FROM watched WHERE schedule_id = $1`, s.ID),
		tasks.UndoFor(tx, s.Chat, s.ID))
}
