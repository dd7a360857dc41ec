package tasks

import (
	"encoding/json"

	"reins/gates/verify"
	"reins/internal/llm"
	"reins/internal/store"
)

// StepKind says what a step holds.
type StepKind string

// The kinds of step.
const (
	CallsStep   StepKind = "calls"   // the model asked for tools
	DraftStep   StepKind = "draft"   // the model answered; an empty turn has no Message
	VerdictStep StepKind = "verdict" // the verifier's word on the draft before it
	RoomStep    StepKind = "room"    // the conversation was shortened
	ThoughtStep StepKind = "thought" // a model call of a task that answers nobody
)

// Step is one entry in a task's trail.
type Step struct {
	Seq   int        `json:"seq"`
	Kind  StepKind   `json:"kind"`
	At    store.Time `json:"at"`
	Usage llm.Usage  `json:"usage,omitzero"`
	StepBody
}

// StepBody is the part of a step that is stored as JSON.
type StepBody struct {
	Message *llm.Message `json:"message,omitempty"`
	CutOff  bool         `json:"cut_off,omitempty"`
	Trimmed bool         `json:"trimmed,omitempty"` // code made this draft, of the last one's supported part
	Room    *Room        `json:"room,omitempty"`

	Verdict verify.Verdict `json:"verdict,omitempty"`
	verify.Report
	Judged  bool     `json:"judged,omitempty"`   // the judge gave the verdict
	Cites   []string `json:"cites,omitempty"`    // the calls on which its pass rests
	FirstBy string   `json:"first_by,omitempty"` // the model that wrote the draft, if that was the task's first
}

// Room says how much of a task's past the model is still shown. The numbers are of steps.
type Room struct {
	Remedy      int    `json:"remedy"`       // how many of the remedies, cheapest first, this step has reached
	CutThrough  int    `json:"cut_through"`  // outputs up to here are cut short
	GoneThrough int    `json:"gone_through"` // turns up to here are replaced by Summary and a ledger
	Summary     string `json:"summary,omitempty"`
	NoTalk      bool   `json:"no_talk,omitempty"`
}

// Scan implements sql.Scanner.
func (b *StepBody) Scan(src any) error { return store.FromJSON(src, b) }

func addStep(tx *store.Tx, task int64, s Step) error {
	body, err := json.Marshal(s.StepBody)
	if err != nil {
		return err
	}
	return tx.Exec(`
		INSERT INTO task_steps (task_id, seq, kind, created_at, model, input_tokens, cached_tokens, output_tokens, cost, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		task, s.Seq, s.Kind, s.At, s.Usage.Model, s.Usage.Input, s.Usage.Cached, s.Usage.Output, s.Usage.Cost, string(body))
}

// Steps returns a task's trail, in order.
func Steps(tx *store.Tx, task int64) ([]Step, error) {
	return store.All(tx, func(s *Step) []any {
		return []any{&s.Seq, &s.Kind, &s.At, &s.Usage.Model, &s.Usage.Input, &s.Usage.Cached, &s.Usage.Output, &s.Usage.Cost, &s.StepBody}
	}, `SELECT seq, kind, created_at, model, input_tokens, cached_tokens, output_tokens, cost, body
		FROM task_steps WHERE task_id = $1 ORDER BY seq`, task)
}
