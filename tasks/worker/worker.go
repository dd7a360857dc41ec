// Package worker answers a request: it lets the model call tools until there
// is a draft, and lets no text of the model's out without the verifier's pass.
// What to do next follows from the stored steps alone, so any process can
// resume a task where another left it.
package worker

import (
	"cmp"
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

var (
	errOutOfTime  = errors.New("the task reached its time limit (limits.task_seconds)")
	errOutOfSteps = errors.New("the task reached its step limit (limits.task_steps)")
)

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
		result = a.giveUp(a.phrases().OutOfTime, err)
	} else if err != nil {
		return tasks.Result{}, err
	}
	result.Steps = a.unsaved()
	return *result, nil
}

// work goes on until there is a result. An error means that it was cut short.
func (a *attempt) work(ctx context.Context) (*tasks.Result, error) {
	for {
		next := a.advance
		switch {
		case a.last().Kind == tasks.DraftStep:
			next = a.review
		case a.count(tasks.VerdictStep) > maxRepairs:
			return a.withheld(), nil
		case a.count(tasks.CallsStep)+a.count(tasks.DraftStep) >= a.MaxSteps:
			return a.giveUp(a.phrases().OutOfSteps, errOutOfSteps), nil
		}
		if result, err := next(ctx); result != nil || err != nil {
			return result, err
		}
	}
}

// advance takes the model's next turn, and runs any calls in it. It has a
// result only if the model failed.
func (a *attempt) advance(ctx context.Context) (*tasks.Result, error) {
	if err := cmp.Or(a.save(ctx), context.Cause(ctx)); err != nil {
		return nil, err
	}
	reply, err := a.Model.Complete(ctx, llm.Request{Messages: a.conversation(), Tools: a.Tools.Specs()})
	switch {
	case a.scene.dropTalkAfter(err):
		return nil, nil
	case isShutdown(ctx, err):
		return nil, err
	case err != nil:
		return a.modelFailed(err), nil
	}
	step := tasks.Step{Kind: tasks.DraftStep, Usage: reply.Usage, StepBody: tasks.StepBody{CutOff: reply.CutOff}}
	if len(reply.Message.Calls) > 0 {
		step.Kind = tasks.CallsStep
	}
	if step.Kind == tasks.CallsStep || strings.TrimSpace(reply.Message.Content) != "" {
		step.Message = &reply.Message
	}
	if a.add(step); step.Kind == tasks.DraftStep {
		return nil, nil
	}
	return nil, a.runCalls(ctx)
}

func (a *attempt) runCalls(ctx context.Context) error {
	if err := a.save(ctx); err != nil {
		return err
	}
	if err := a.Tools.Dispatch(ctx, a.lease, a.last(), gates.Seen{Said: a.said(), Calls: a.records()}); err != nil {
		return err
	}
	return a.loadCalls(ctx)
}

func (a *attempt) said() []string { return append([]string{a.lease.Request}, a.scene.talk...) }

// isShutdown reports whether a model call failed only because the process is stopping.
func isShutdown(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() != nil && !errors.Is(context.Cause(ctx), errOutOfTime)
}
