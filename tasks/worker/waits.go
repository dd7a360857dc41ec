package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"reins/internal/clip"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools/loops"
)

const longestConclusion = 6000

// unheard lists the calls of a tool that took effect, or may have, since the last step of a kind.
func (t *trail) unheard(tool string, heard tasks.StepKind) []tasks.Call {
	since := t.lastOf(heard).Seq
	return slices.DeleteFunc(slices.Clone(t.calls), func(c tasks.Call) bool {
		began := c.Outcome == toolcall.OK || c.Outcome == toolcall.Interrupted && tool == loops.Delegate
		return c.Tool != tool || c.Step < since || !began
	})
}

func (a *attempt) askRequester(ctx context.Context) (*tasks.Result, error) {
	var questions []string
	for _, call := range a.unheard(loops.AskUser, tasks.AnswerStep) {
		var q loops.Question
		_ = json.Unmarshal([]byte(call.Args), &q) // the dispatcher has checked it
		questions = append(questions, strings.TrimSpace(q.Question))
	}
	if err := cmp.Or(a.save(ctx), a.lease.AskRequester(ctx, strings.Join(questions, "\n"))); err != nil {
		return nil, err
	}
	return &tasks.Result{Status: tasks.Waiting}, nil
}

// gather waits for the sub-agents, and then records what those not yet heard from concluded.
func (a *attempt) gather(ctx context.Context) (*tasks.Result, error) {
	if err := a.save(ctx); err != nil {
		return nil, err
	}
	if waiting, err := a.lease.AwaitChildren(ctx); err != nil {
		return nil, err
	} else if waiting {
		return &tasks.Result{Status: tasks.Waiting}, nil
	}
	report := tasks.Step{Kind: tasks.ReportStep, StepBody: tasks.StepBody{Through: a.lastOf(tasks.ReportStep).Through}}
	err := a.DB.Read(ctx, func(tx *store.Tx) error {
		children, err := tasks.Children(tx, a.lease.ID)
		for _, child := range slices.DeleteFunc(children, func(c tasks.Task) bool { return c.ID <= report.Through }) {
			conclusion, failed := tasks.Conclusion(tx, child.ID)
			report.Text += fmt.Sprintf("Task %d, %s: %s\n", child.ID, child.Status, indented(clip.Middle(cmp.Or(conclusion, child.Cause), longestConclusion)))
			report.Through, err = child.ID, cmp.Or(err, failed)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	a.add(report)
	return nil, cmp.Or(a.loadCalls(), a.SweepScratch(ctx))
}

// heard is what the task was told while it waited.
func (t *trail) heard(kinds ...tasks.StepKind) (texts []string) {
	for _, step := range t.steps {
		if slices.Contains(kinds, step.Kind) {
			texts = append(texts, step.Text)
		}
	}
	return texts
}

// unrecordedSkill finds a skill that the model has loaded, and whose harness is not yet in the trail.
func (a *attempt) unrecordedSkill() (tasks.Step, bool) {
	for _, call := range a.calls {
		if a.SkillOf == nil || call.Effect != toolcall.Load || call.Step != a.lastOf(tasks.CallsStep).Seq {
			continue
		}
		name, harness, ok := a.SkillOf(call.Record)
		if ok && !slices.ContainsFunc(a.steps, func(s tasks.Step) bool { return s.Kind == tasks.SkillStep && s.Text == name }) {
			return tasks.Step{Kind: tasks.SkillStep, StepBody: tasks.StepBody{Text: name, Harness: &harness}}, true
		}
	}
	return tasks.Step{}, false
}
