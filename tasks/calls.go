package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
)

// Call is a row of tool_use_log.
type Call struct {
	Step     int `json:"step"`
	Position int `json:"position"` // among the calls of its step
	toolcall.Record
	Receipt   string     `json:"receipt,omitempty"` // the bot's own words, which end the reply
	Usage     Usages     `json:"usage,omitempty"`
	StartedAt store.Time `json:"started_at,omitzero"`
	EndedAt   store.Time `json:"ended_at,omitzero"`
}

// Usages are the calls to models that one tool call made.
type Usages []llm.Usage

// Scan implements sql.Scanner.
func (u *Usages) Scan(src any) error {
	return store.FromJSON(fmt.Sprint("[", strings.TrimSuffix(fmt.Sprint(src), ","), "]"), u)
}

// SaveCall writes a call's row, or how an open one now stands. A final outcome
// is never changed.
func SaveCall(tx *store.Tx, task int64, c Call) error {
	return tx.Exec(`
		INSERT INTO tool_use_log (task_id, step, position, call_id, tool, effect, args, outcome, reason, output, started_at, ended_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
		ON CONFLICT (task_id, step, position) DO UPDATE SET outcome = $8, reason = $9, output = $10, started_at = $11, ended_at = $12
		WHERE tool_use_log.outcome IN ('waiting', 'running')`,
		task, c.Step, c.Position, c.ID, c.Tool, c.Effect, c.Args, c.Outcome, c.Reason, c.Output, c.StartedAt, c.EndedAt)
}

// SaveReceipt has a task's reply end with a text that code wrote about a call.
func SaveReceipt(tx *store.Tx, task int64, c Call, text string) error {
	return tx.Exec(`UPDATE tool_use_log SET receipt = $4 WHERE task_id = $1 AND step = $2 AND position = $3`, task, c.Step, c.Position, text)
}

func addUsage(tx *store.Tx, task int64, c Call, usage llm.Usage) error {
	record, err := store.ToJSON(usage)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE tool_use_log SET usage = usage || $4 || ',' WHERE task_id = $1 AND step = $2 AND position = $3`, task, c.Step, c.Position, record)
}

// ReplaceCalls writes a task's log anew. SQLite frees a page when its rows go, but not when they shrink.
func ReplaceCalls(tx *store.Tx, task int64, calls []Call) error {
	err := tx.Exec(`DELETE FROM tool_use_log WHERE task_id = $1`, task)
	for _, c := range calls {
		if err = cmp.Or(err, SaveCall(tx, task, c)); c.Receipt != "" {
			err = cmp.Or(err, SaveReceipt(tx, task, c, c.Receipt))
		}
		for _, usage := range c.Usage {
			err = cmp.Or(err, addUsage(tx, task, c, usage))
		}
	}
	return err
}

// CloseOpenCalls gives each call an outcome: what had begun was interrupted,
// and the rest was not run.
func CloseOpenCalls(tx *store.Tx, task int64) error {
	return tx.Exec(`
		UPDATE tool_use_log SET ended_at = $2,
			output = CASE outcome WHEN 'waiting' THEN 'the work was stopped before this call began; it is safe to ask again' ELSE '' END,
			outcome = CASE outcome WHEN 'waiting' THEN 'not_run' ELSE 'interrupted' END
		WHERE task_id = $1 AND outcome IN ('waiting', 'running')`, task, store.Now())
}

// Calls returns a task's log, in the order in which the calls were asked for.
func Calls(tx *store.Tx, task int64) ([]Call, error) {
	return store.All(tx, func(c *Call) []any {
		return []any{&c.Step, &c.Position, &c.ID, &c.Tool, &c.Effect, &c.Args, &c.Outcome, &c.Reason, &c.Output, &c.Receipt, &c.Usage, &c.StartedAt, &c.EndedAt}
	}, `SELECT step, position, call_id, tool, effect, args, outcome, reason, output, receipt, usage, started_at, ended_at
		FROM tool_use_log WHERE task_id = $1 ORDER BY step, position`, task)
}

// Deeds returns a task's log without the outputs, which can be large.
func Deeds(tx *store.Tx, task int64) ([]toolcall.Record, error) {
	return store.All(tx, func(r *toolcall.Record) []any {
		return []any{&r.ID, &r.Tool, &r.Effect, &r.Args, &r.Outcome, &r.Reason}
	},
		`SELECT call_id, tool, effect, args, outcome, reason FROM tool_use_log WHERE task_id = $1 ORDER BY step, position`, task)
}

// MetOutage reports whether a call failed for a reason that may well have passed by tomorrow.
func MetOutage(c toolcall.Record) bool {
	return slices.Contains([]toolcall.Reason{toolcall.TimedOut, toolcall.Unreachable, toolcall.Refused, toolcall.DiskFull}, c.Reason)
}

// AtFault reports whether a complaint about a task could be a lesson: it gave an answer of its own, and met no outage.
func AtFault(tx *store.Tx, id int64) (bool, error) {
	task, _, err := ByID(tx, id)
	if task.Status != Done {
		return false, err
	}
	deeds, err := Deeds(tx, id)
	return err == nil && !slices.ContainsFunc(deeds, MetOutage), err
}
