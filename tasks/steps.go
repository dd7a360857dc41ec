package tasks

import (
	"encoding/json"

	"reins/gates/verify"
	"reins/internal/goal"
	"reins/internal/llm"
	"reins/internal/store"
)

// StepKind says what a step holds.
type StepKind string

// The kinds of step.
const (
	CallsStep      StepKind = "calls"      // the model asked for tools
	DraftStep      StepKind = "draft"      // the model answered; an empty turn has no Message
	VerdictStep    StepKind = "verdict"    // the verifier's word on the draft before it
	RoomStep       StepKind = "room"       // the conversation was shortened
	CheckStep      StepKind = "check"      // code began to check the criteria; its calls are their commands
	RoundStep      StepKind = "round"      // what that found, and what follows
	SkillStep      StepKind = "skill"      // a skill's harness, as it was when it was loaded
	AnswerStep     StepKind = "answer"     // the requester's, to a question
	ReportStep     StepKind = "report"     // the sub-agents' conclusions
	ConclusionStep StepKind = "conclusion" // a sub-agent's own
	ThoughtStep    StepKind = "thought"    // a model call of a task that answers nobody
	TrimmedStep    StepKind = "trimmed"    // long after the end, the bulk of the trail was removed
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
	Message *llm.Message  `json:"message,omitempty"`
	CutOff  bool          `json:"cut_off,omitempty"`
	Trimmed bool          `json:"trimmed,omitempty"` // code made this draft, of the last one's supported part
	Room    *Room         `json:"room,omitempty"`
	Round   *Round        `json:"round,omitempty"`
	Harness *goal.Harness `json:"harness,omitempty"`
	Text    string        `json:"text,omitempty"`    // an answer, a report or a conclusion; or the skill's name
	Through int64         `json:"through,omitempty"` // the last sub-agent in a report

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

func appendStep(tx *store.Tx, task int64, s Step) (err error) {
	s.At = store.Now()
	if s.Seq, _, err = store.One(tx, store.Value[int], `SELECT count(*) + 1 FROM task_steps WHERE task_id = $1`, task); err != nil {
		return err
	}
	return addStep(tx, task, s)
}

// NoteTrimmed ends a task's trail with a TrimmedStep, unless it has one.
func NoteTrimmed(tx *store.Tx, task int64) error {
	if noted, err := store.Exists(tx, `SELECT 1 FROM task_steps WHERE task_id = $1 AND kind = $2`, task, TrimmedStep); noted || err != nil {
		return err
	}
	return appendStep(tx, task, Step{Kind: TrimmedStep})
}

// Steps returns a task's trail, in order.
func Steps(tx *store.Tx, task int64) ([]Step, error) {
	return store.All(tx, func(s *Step) []any {
		return []any{&s.Seq, &s.Kind, &s.At, &s.Usage.Model, &s.Usage.Input, &s.Usage.Cached, &s.Usage.Output, &s.Usage.Cost, &s.StepBody}
	}, `SELECT seq, kind, created_at, model, input_tokens, cached_tokens, output_tokens, cost, body
		FROM task_steps WHERE task_id = $1 ORDER BY seq`, task)
}
