package worker

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"reins/gates"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools/loops"
)

// trail is what a task has done so far.
type trail struct {
	steps     []tasks.Step
	saved     int // how many of the steps are on disk
	calls     []tasks.Call
	delegated []toolcall.Record // the sub-agents' calls, without their output
	stuck     bool              // the breaker has tripped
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

func (t *trail) callsOf(step tasks.Step) []tasks.Call {
	return slices.DeleteFunc(slices.Clone(t.calls), func(c tasks.Call) bool { return c.Step != step.Seq })
}

func (t *trail) withReceipts(reply string, status tasks.Status) string {
	var receipts []string
	for i, call := range t.calls {
		if call.Receipt != "" && (!call.Effect.OnlyLooks() || t.stillHolds(i)) && (status == tasks.Done || !loops.AwaitsReply(call.Tool)) {
			receipts = append(receipts, call.Receipt)
		}
	}
	return joined(reply, strings.Join(slices.Compact(receipts), "\n"))
}

// stillHolds reports whether what a call says it read is what the model had: its
// output was not cut before the model's next turn, and it was not made again.
func (t *trail) stillHolds(i int) bool {
	call := t.calls[i]
	if slices.ContainsFunc(t.calls[i+1:], func(c tasks.Call) bool { return c.Tool == call.Tool && c.Args == call.Args && c.Receipt != "" }) {
		return false
	}
	for _, step := range t.steps[call.Step:] {
		if step.Room == nil || step.Room.CutThrough >= call.Step {
			return step.Room == nil
		}
	}
	return false
}

// hasDeedToReport is true if receipts can be all of a reply. That of a reading cannot.
func (t *trail) hasDeedToReport() bool {
	return slices.ContainsFunc(t.calls, func(c tasks.Call) bool { return c.Receipt != "" && !c.Effect.OnlyLooks() })
}

// lastOf is the zero Step if the trail has none of that kind.
func (t *trail) lastOf(kind tasks.StepKind) tasks.Step {
	for _, step := range slices.Backward(t.steps) {
		if step.Kind == kind {
			return step
		}
	}
	return tasks.Step{}
}

func (t *trail) waitingCalls() []tasks.Call {
	return slices.DeleteFunc(slices.Clone(t.calls), func(c tasks.Call) bool { return c.Outcome != toolcall.Waiting })
}

// turns groups this round's log by the turn that asked for each call.
func (t *trail) turns() (turns [][]toolcall.Record) {
	for _, step := range t.round() {
		if step.Kind != tasks.CallsStep {
			continue
		}
		var turn []toolcall.Record
		for _, call := range t.callsOf(step) {
			turn = append(turn, call.Record)
		}
		turns = append(turns, turn)
	}
	return turns
}

func (t *trail) foundSomething() bool {
	return slices.ContainsFunc(t.calls, func(c tasks.Call) bool {
		return c.Outcome == toolcall.OK && gates.BringsText(c.Record) && c.Output != toolcall.NoResults
	})
}

func (a *attempt) save(ctx context.Context) error {
	return a.saveWith(ctx, func(*store.Tx) error { return nil })
}

func (a *attempt) saveWith(ctx context.Context, also func(*store.Tx) error) error {
	if len(a.unsaved()) == 0 {
		return nil
	}
	err := a.lease.Write(ctx, func(tx *store.Tx) error { return cmp.Or(a.lease.AddSteps(tx, a.unsaved()), also(tx)) })
	if err == nil {
		a.saved = len(a.steps)
	}
	return err
}

// logCalls reads the rows back, so that what runs is what is on record.
func (a *attempt) logCalls(ctx context.Context, step tasks.Step) error {
	rows := a.Tools.Rows(step)
	err := a.saveWith(ctx, func(tx *store.Tx) (err error) {
		for _, row := range rows {
			err = cmp.Or(err, tasks.SaveCall(tx, a.lease.ID, row))
		}
		return err
	})
	if err != nil {
		return err
	}
	return a.loadCalls()
}

// load reads the scene and any earlier attempt's trail. If that was cut short
// in a call, the rest of its turn is not run: the model must decide afresh.
func (a *attempt) load(ctx context.Context) error {
	err := a.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if a.scene, err = a.loadScene(tx, a.lease.Task); err != nil || a.lease.Fresh() {
			return err
		}
		a.steps, err = tasks.Steps(tx, a.lease.ID)
		return err
	})
	if a.saved = len(a.steps); err != nil || a.saved == 0 {
		return err
	}
	cutShort := func(c tasks.Call) bool {
		return c.Step == a.calls[len(a.calls)-1].Step && (c.Outcome == toolcall.Running || c.Outcome == toolcall.Interrupted)
	}
	if err := a.loadCalls(); err != nil || !slices.ContainsFunc(a.calls, cutShort) {
		return err
	}
	if err := a.lease.Write(ctx, func(tx *store.Tx) error { return tasks.CloseOpenCalls(tx, a.lease.ID) }); err != nil {
		return err
	}
	return a.loadCalls()
}

// loadCalls outlasts the time limit, because the account of a task that ran out of time needs it.
func (a *attempt) loadCalls() error {
	return a.DB.Read(a.life, func(tx *store.Tx) (err error) {
		if a.calls, err = tasks.Calls(tx, a.lease.ID); err == nil && a.count(tasks.ReportStep) > 0 {
			a.delegated, err = tasks.FamilyDeeds(tx, a.lease.ID)
			a.delegated = a.delegated[min(len(a.calls), len(a.delegated)):]
		}
		a.stuck = gates.Stuck(a.turns())
		return err
	})
}
