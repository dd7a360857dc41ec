// Package worker answers a request: it lets the model call tools until there
// is a draft, and lets no text of the model's out without the verifier's pass.
// What to do next follows from the stored steps alone, so any process can
// resume a task where another left it.
package worker

import (
	"context"
	"errors"
	"strings"
	"time"

	"reins/gates"
	"reins/gates/verify"
	"reins/internal/chat"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/tools"
)

const maxRepairs = 2

var errOutOfTime = errors.New("the task reached its time limit (limits.task_seconds)")

// Worker does tasks of the kind tasks.Answer.
type Worker struct {
	DB         *store.DB
	Model      *llm.Client
	Judge      *verify.Judge
	Tools      *tools.Dispatcher
	FileExists func(in chat.ID, path string) bool
	Zone       *time.Location
	MaxSteps   int // turns of the model in one task
	MaxTime    time.Duration
}

// attempt is one process's go at one task.
type attempt struct {
	*Worker
	trail
	lease *tasks.Lease
	scene scene
}

// Handle is the worker's tasks.Handler.
func (w *Worker) Handle(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
	a := &attempt{Worker: w, lease: lease}
	if err := a.load(ctx); err != nil {
		return tasks.Result{}, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, w.MaxTime, errOutOfTime)
	defer cancel()
	result, err := a.work(limited)
	if errors.Is(err, errOutOfTime) {
		result, err = a.giveUp(a.phrases().OutOfTime, err), nil
	}
	result.Steps = a.unsaved()
	return result, err
}

func (a *attempt) work(ctx context.Context) (tasks.Result, error) {
	for {
		if last := a.last(); last.Kind == tasks.DraftStep {
			draft := verify.Clean(textOf(last))
			verdict, err := a.review(ctx, draft, last.CutOff)
			switch {
			case verdict == verify.Pass:
				return tasks.Result{Status: tasks.Done, Reply: draft}, nil
			case verdict == verify.NoVerdict:
				return a.judgeFailed(err), nil
			case err != nil:
				return tasks.Result{}, err
			}
		}
		switch {
		case a.count(tasks.VerdictStep) > maxRepairs:
			return a.withheld(), nil
		case a.count(tasks.CallsStep)+a.count(tasks.DraftStep) >= a.MaxSteps:
			return a.giveUp(a.phrases().OutOfSteps, errors.New("the task reached its step limit (limits.task_steps)")), nil
		}
		err := a.advance(ctx)
		if failure, ok := errors.AsType[*llm.Error](err); ok {
			return a.modelFailed(failure), nil
		}
		if err != nil {
			return tasks.Result{}, err
		}
	}
}

// advance takes the model's next turn, and runs any calls in it.
func (a *attempt) advance(ctx context.Context) error {
	if err := a.save(ctx); err != nil {
		return err
	}
	reply, err := a.Model.Complete(ctx, llm.Request{Messages: a.conversation(), Tools: a.Tools.Specs()})
	if err != nil {
		return err
	}
	step := tasks.Step{Kind: tasks.DraftStep, Usage: reply.Usage, StepBody: tasks.StepBody{CutOff: reply.CutOff}}
	if len(reply.Message.Calls) > 0 {
		step.Kind = tasks.CallsStep
	}
	if step.Kind == tasks.CallsStep || strings.TrimSpace(reply.Message.Content) != "" {
		step.Message = &reply.Message
	}
	if a.add(step); step.Kind == tasks.DraftStep {
		return nil
	}
	if err := a.save(ctx); err != nil {
		return err
	}
	seen := gates.Seen{Said: append([]string{a.lease.Request}, a.scene.talk...), Calls: a.records()}
	if err := a.Tools.Dispatch(ctx, a.lease, a.last(), seen); err != nil {
		return err
	}
	return a.loadCalls(ctx)
}

func textOf(draft tasks.Step) string {
	if draft.Message == nil {
		return ""
	}
	return draft.Message.Content
}
