package tasks

import (
	"cmp"
	"fmt"
	"slices"

	"reins/configs"
	"reins/internal/clip"
	"reins/internal/goal"
	"reins/internal/literal"
)

const defaultTries = 3

// Next is what code decided after a round.
type Next string

// Met and Skipped move on to the next stage.
const (
	Again    Next = "again"
	Met      Next = "met"
	FellBack Next = "fell_back"
	Skipped  Next = "skipped"
	Stopped  Next = "stopped"
)

// Round is the record of one check of a stage's criteria.
type Round struct {
	Stage int              `json:"stage"`
	Unmet []goal.Criterion `json:"unmet,omitempty"`
	State string           `json:"state"` // a digest of all that the check saw
	Next  Next             `json:"next"`
	First bool             `json:"first,omitempty"` // it came before any work
	Told  bool             `json:"told,omitempty"`  // the chat heard of it
}

// Plan is where a task with criteria or a skill's harness stands. It follows from the stored steps.
type Plan struct {
	Stages   []goal.Step // none for an ordinary task
	Stage    int
	Rounds   []Round // of this stage, since any fallback
	FellBack bool
	Past     []Round
	IsGoal   bool
	Bounds   []goal.Bounds
}

// PlanOf takes the stages of the first skill that has any. Every skill's bounds hold.
func PlanOf(t Task, steps []Step) Plan {
	p := Plan{Bounds: slices.Clip(t.Brief.Bounds), IsGoal: len(t.Brief.Criteria) > 0}
	var checks []goal.Criterion
	tries := 0
	for _, step := range steps {
		if h := step.Harness; h != nil {
			p.Bounds, checks, tries = append(p.Bounds, h.Bounds), append(checks, h.Checks...), cmp.Or(tries, h.Tries)
			if len(p.Stages) == 0 && len(h.Steps) > 0 {
				p.Stages, p.Rounds = slices.Clone(h.Steps), nil
			}
		}
		if step.Round != nil {
			p.record(*step.Round)
		}
	}
	if checks = append(checks, t.Brief.Criteria...); len(p.Stages) == 0 && len(checks) > 0 {
		p.Stages = []goal.Step{{}}
	}
	for i := range p.Stages {
		stage := &p.Stages[i]
		if stage.Tries = cmp.Or(stage.Tries, tries, defaultTries); i == len(p.Stages)-1 {
			stage.Checks = slices.Concat(stage.Checks, checks)
		}
	}
	return p
}

func (p *Plan) record(r Round) {
	p.Past, p.Rounds = append(p.Past, r), append(p.Rounds, r)
	switch r.Next {
	case Met, Skipped:
		p.Stage, p.Rounds, p.FellBack = p.Stage+1, nil, false
	case FellBack:
		p.Rounds, p.FellBack = nil, true
	}
}

// Active reports whether there is a stage still to do.
func (p Plan) Active() bool { return p.Stage < len(p.Stages) }

// AtLastStage reports whether a draft would now be the reply.
func (p Plan) AtLastStage() bool { return p.Stage >= len(p.Stages)-1 }

// Worked counts this stage's rounds of work.
func (p Plan) Worked() int {
	return len(slices.DeleteFunc(slices.Clone(p.Rounds), func(r Round) bool { return r.First }))
}

// Where says how far the task has come. It is empty for an ordinary task.
func (p Plan) Where(words *configs.Phrases) string {
	switch {
	case !p.Active():
		return ""
	case p.Stages[p.Stage].Name == "":
		return fmt.Sprintf(words.InRound, p.Worked()+1)
	}
	return fmt.Sprintf(words.AtStep, p.Stage+1, len(p.Stages), literal.Span(p.Stages[p.Stage].Name), p.Worked()+1)
}

// CriteriaText lists criteria, one to a line.
func CriteriaText(words *configs.Phrases, criteria []goal.Criterion) (text string) {
	for _, c := range criteria {
		format := words.MustHold
		if c.Command != "" {
			format = words.MustPass
		} else if c.File != "" {
			format = words.MustExist
		}
		text += "\n- " + fmt.Sprintf(format, literal.Span(clip.Line(cmp.Or(c.Command, c.File, c.Statement), 200)))
	}
	return text
}
