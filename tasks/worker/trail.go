package worker

import (
	"context"

	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

// trail is what a task has done so far.
type trail struct {
	steps []tasks.Step
	saved int // how many of the steps are on disk
	calls []tasks.Call
}

func (t *trail) add(step tasks.Step) {
	step.Seq, step.At = len(t.steps)+1, store.Now()
	t.steps = append(t.steps, step)
}

func (t *trail) last() tasks.Step {
	if len(t.steps) == 0 {
		return tasks.Step{}
	}
	return t.steps[len(t.steps)-1]
}

func (t *trail) count(kind tasks.StepKind) (n int) {
	for _, step := range t.steps {
		if step.Kind == kind {
			n++
		}
	}
	return n
}

func (t *trail) unsaved() []tasks.Step { return t.steps[t.saved:] }

func (t *trail) records() []toolcall.Record {
	records := make([]toolcall.Record, len(t.calls))
	for i, call := range t.calls {
		records[i] = call.Record
	}
	return records
}

func (a *attempt) save(ctx context.Context) error {
	if len(a.unsaved()) == 0 {
		return nil
	}
	err := a.lease.Write(ctx, func(tx *store.Tx) error { return tasks.AddSteps(tx, a.lease.ID, a.unsaved()) })
	if err == nil {
		a.saved = len(a.steps)
	}
	return err
}

// load reads the scene and any earlier attempt's steps, and leaves no call
// without an outcome.
func (a *attempt) load(ctx context.Context) error {
	err := a.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if a.scene, err = loadScene(tx, a.lease.Task, a.Zone); err != nil || a.lease.Fresh() {
			return err
		}
		a.steps, err = tasks.Steps(tx, a.lease.ID)
		return err
	})
	if a.saved = len(a.steps); err != nil || a.saved == 0 {
		return err
	}
	if last := a.last(); last.Kind == tasks.CallsStep {
		if err := a.Tools.Settle(ctx, a.lease, last); err != nil {
			return err
		}
	}
	return a.loadCalls(ctx)
}

// loadCalls outlasts ctx, because the account of a task that ran out of time needs it.
func (a *attempt) loadCalls(ctx context.Context) error {
	return a.DB.Read(context.WithoutCancel(ctx), func(tx *store.Tx) (err error) {
		a.calls, err = tasks.Calls(tx, a.lease.ID)
		return err
	})
}
