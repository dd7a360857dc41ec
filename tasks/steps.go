package tasks

import (
	"encoding/json"
	"fmt"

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
	Message  *llm.Message     `json:"message,omitempty"`
	CutOff   bool             `json:"cut_off,omitempty"`
	Verdict  verify.Verdict   `json:"verdict,omitempty"`
	Findings []verify.Finding `json:"findings,omitempty"`
}

// Scan implements sql.Scanner.
func (b *StepBody) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("a stored step is a %T", src)
	}
	return json.Unmarshal([]byte(text), b)
}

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
