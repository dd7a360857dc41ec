package worker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/gates/verify"
	"reins/internal/goal"
	"reins/internal/lazy"
	"reins/internal/literal"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

const (
	idleRounds = 3
	mostRounds = 12
	tellEvery  = 10 * time.Minute
)

// errNextRound starts the clock again: the time limit is for each round.
var errNextRound = errors.New("a round has ended")

// unsteady matches what differs between two runs of a check that found the same.
var unsteady = lazy.Regexp(`\d+(\.\d+)? ?(ms|µs|ns|s|sec|seconds)\b|\d\d:\d\d:\d\d(\.\d+)?|0x[0-9a-f]+|/tmp/\S+`)

func (a *attempt) plan() tasks.Plan { return tasks.PlanOf(a.lease.Task, a.steps) }

// round is the steps since the task last checked its criteria, or heard from someone.
func (t *trail) round() []tasks.Step {
	for i, step := range slices.Backward(t.steps) {
		if step.Kind == tasks.RoundStep || step.Kind == tasks.AnswerStep {
			return t.steps[i+1:]
		}
	}
	return t.steps
}

func (t *trail) countInRound(kinds ...tasks.StepKind) (n int) {
	for _, step := range t.round() {
		if slices.Contains(kinds, step.Kind) {
			n++
		}
	}
	return n
}

// statements are the criteria that the judge decides on.
func statements(p tasks.Plan) (texts []string) {
	if !p.Active() {
		return nil
	}
	for _, c := range p.Stages[p.Stage].Checks {
		if c.Statement != "" {
			texts = append(texts, c.Statement)
		}
	}
	return texts
}

// check logs a call for each command among the criteria. They pass the gates like any other.
func (a *attempt) check(ctx context.Context) (*tasks.Result, error) {
	p, calls := a.plan(), []llm.Call{}
	for i, c := range p.Stages[p.Stage].Checks {
		if c.Command != "" {
			args, _ := json.Marshal(map[string]string{"command": c.Command}) // strings always can be
			calls = append(calls, llm.Call{ID: fmt.Sprintf("check-%d-%d", len(a.steps)+1, i), Name: "run_command", Args: string(args)})
		}
	}
	a.add(tasks.Step{Kind: tasks.CheckStep})
	asked := a.last()
	asked.Message = &llm.Message{Calls: calls}
	return nil, a.logCalls(ctx, asked)
}

// verified is the draft of this round, if it passed.
func (a *attempt) verified() (draft string, verdict tasks.Step, ok bool) {
	round := a.round()
	if n := len(round); n >= 3 && round[n-2].Verdict == verify.Pass { // a check follows it
		return draftOf(round[n-3]), round[n-2], true
	}
	return "", verdict, false
}

// measure reads the check that has just ended. A check that was cut short says nothing.
func (a *attempt) measure(p tasks.Plan) (r tasks.Round, worst toolcall.Outcome) {
	_, verdict, passed := a.verified()
	calls, state := a.callsOf(a.last()), sha256.New()
	for _, c := range p.Stages[p.Stage].Checks {
		met := passed && !verdict.Admits
		if c.File != "" {
			met = a.FileExists(a.lease.Workspace(), c.File)
		} else if c.Command != "" {
			if met = calls[0].Outcome == toolcall.OK; !met {
				_, _ = state.Write(unsteady().ReplaceAll([]byte(calls[0].Output), nil))
			}
			if calls[0].Outcome != toolcall.OK && calls[0].Outcome != toolcall.Failed {
				worst = cmp.Or(worst, calls[0].Outcome)
			}
			calls = calls[1:]
		}
		if _, _ = fmt.Fprint(state, met); !met {
			r.Unmet = append(r.Unmet, c)
		}
	}
	r.Stage, r.State, r.First = p.Stage, fmt.Sprintf("%x", state.Sum(nil)[:8]), a.count(tasks.CallsStep)+a.count(tasks.DraftStep) == 0
	return r, worst
}

// decide records a round, and ends the task if that was the last.
func (a *attempt) decide(ctx context.Context) (*tasks.Result, error) {
	p, words := a.plan(), a.phrases()
	r, worst := a.measure(p)
	if worst == toolcall.Interrupted {
		r.Unmet = p.Stages[p.Stage].Checks // its effect is unknown, so the model must look before it is run again
	}
	draft, verdict, passed := a.verified()
	why := words.Uncheckable
	if r.Next = tasks.Stopped; worst != toolcall.Denied {
		r.Next, why = a.next(p, r, passed && (len(p.Stages[p.Stage].Checks) > 0 || !verdict.Admits))
	}
	r.Told = r.Next == tasks.Again && p.IsGoal && !r.First && time.Since(a.lastHeardOf()) > tellEvery
	a.add(tasks.Step{Kind: tasks.RoundStep, StepBody: tasks.StepBody{Round: &r}})
	if r.Next == tasks.Stopped || !a.plan().Active() {
		if r.Next != tasks.Met && !verdict.Admits { // it would read as a success
			draft = ""
		}
		return a.conclude(p, r, draft, why, verdict.Admits), nil
	}
	err := a.saveWith(ctx, func(tx *store.Tx) error {
		if !r.Told {
			return nil
		}
		total := len(p.Stages[p.Stage].Checks)
		return tasks.Say(tx, a.lease.Task, fmt.Sprintf(words.Progress, a.lease.ID, total-len(r.Unmet), total, p.Worked()+1))
	})
	return nil, cmp.Or(err, errNextRound)
}

func (a *attempt) lastHeardOf() time.Time {
	at := a.lease.CreatedAt
	for _, step := range a.steps {
		if step.Kind == tasks.AnswerStep || step.Round != nil && step.Round.Told {
			at = step.At
		}
	}
	return at.Time
}

// next also says why, if the task stops. A goal goes on for as long as its checks find something new.
func (a *attempt) next(p tasks.Plan, r tasks.Round, hasDraft bool) (_ tasks.Next, why string) {
	stage, words, worked := p.Stages[p.Stage], a.phrases(), p.Worked()+1
	byProgress := p.IsGoal && p.AtLastStage()
	switch {
	case len(r.Unmet) == 0 && (hasDraft || byProgress):
		return tasks.Met, ""
	case r.First:
		return tasks.Again, ""
	case byProgress && idle(append(p.Rounds, r)) >= idleRounds:
		return tasks.Stopped, words.NoProgress
	case byProgress && worked >= mostRounds, stage.Name == "" && !byProgress && worked >= stage.Tries:
		return tasks.Stopped, fmt.Sprintf(words.TooManyRounds, worked)
	case byProgress || worked < stage.Tries:
		return tasks.Again, ""
	case stage.AtCap == goal.Skip:
		return tasks.Skipped, ""
	case stage.AtCap == goal.FallBack && !p.FellBack:
		return tasks.FellBack, ""
	}
	return tasks.Stopped, fmt.Sprintf(words.StepStopped, literal.Span(stage.Name))
}

// idle counts the latest rounds that ended in a state which an earlier one had.
func idle(rounds []tasks.Round) (n int) {
	for i, r := range slices.Backward(rounds) {
		if !slices.ContainsFunc(rounds[:i], func(earlier tasks.Round) bool { return earlier.State == r.State }) {
			break
		}
		n++
	}
	return n
}

// conclude words the end of a plan whose last round was r.
func (a *attempt) conclude(p tasks.Plan, r tasks.Round, draft, why string, admits bool) *tasks.Result {
	words, short := a.phrases(), admits
	var notes []string
	for _, past := range append(p.Past, r) {
		if format := map[tasks.Next]string{tasks.Skipped: words.StepSkipped, tasks.FellBack: words.StepFellBack}[past.Next]; format != "" {
			notes, short = append(notes, fmt.Sprintf(format, literal.Span(p.Stages[past.Stage].Name))), short || past.Next == tasks.Skipped
		}
	}
	checks := tasks.CriteriaText(words, p.Stages[p.Stage].Checks)
	switch {
	case r.Next == tasks.Stopped:
		notes = append(notes, words.Numbered(why, a.lease.ID)+a.account())
		if len(r.Unmet) > 0 {
			notes = append(notes, "\n"+words.Unmet+tasks.CriteriaText(words, r.Unmet))
		}
		return &tasks.Result{Status: tasks.Failed, Reply: joined(draft, strings.Join(notes, "\n")), Cause: "its criteria were not met"}
	case r.First:
		notes = append(notes, words.AlreadyMet+checks)
	case p.IsGoal && r.Next == tasks.Met:
		notes, short = append(notes, fmt.Sprintf(words.GoalMet, p.Worked()+1)+checks), false
	}
	return &tasks.Result{Status: tasks.Done, Reply: joined(draft, strings.Join(notes, "\n")), Short: short}
}
