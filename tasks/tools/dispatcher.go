package tools

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"reins/gates"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

const (
	maxCallsPerStep = 16
	maxCallsAtOnce  = 8
)

// Dispatcher is the only way to run a tool.
type Dispatcher struct {
	tools map[string]Tool
	specs []llm.ToolSpec
	gates []gates.Gate
	log   *slog.Logger
}

// NewDispatcher offers tools, in their order, behind gates.
func NewDispatcher(tools []Tool, gates []gates.Gate, log *slog.Logger) *Dispatcher {
	d := &Dispatcher{tools: map[string]Tool{}, gates: gates, log: log}
	for _, tool := range tools {
		d.tools[tool.Name] = tool
		d.specs = append(d.specs, llm.ToolSpec{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
	}
	return d
}

// Specs describes the tools to the model.
func (d *Dispatcher) Specs() []llm.ToolSpec { return d.specs }

// Names lists the tools.
func (d *Dispatcher) Names() []string {
	names := make([]string, len(d.specs))
	for i, spec := range d.specs {
		names[i] = spec.Name
	}
	return names
}

// Dispatch runs the calls of a stored step, and logs an outcome for each.
// Neighbours that only look run side by side; a call with an effect runs alone,
// in its turn. An error means that the log could not be written.
func (d *Dispatcher) Dispatch(ctx context.Context, lease *tasks.Lease, step tasks.Step, seen gates.Seen) error {
	for pending := d.rows(step); len(pending) > 0; {
		together := slices.IndexFunc(pending, func(c tasks.Call) bool { return !c.Effect.OnlyLooks() })
		if together < 0 {
			together = len(pending)
		}
		together = max(1, together)
		var group errgroup.Group
		group.SetLimit(maxCallsAtOnce)
		for _, call := range pending[:together] {
			req := gates.Request{Chat: lease.Chat, Sender: lease.Sender, Tool: call.Tool, Effect: call.Effect, Args: call.Args, Seen: seen}
			group.Go(func() error {
				call.Outcome, call.Output = d.admit(ctx, req, call.Position, step.CutOff)
				return d.dispatch(ctx, lease, call)
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		pending = pending[together:]
	}
	return nil
}

// Settle gives an outcome to each call of a step that was cut short: what had
// begun was interrupted, and the rest was not run. It runs nothing.
func (d *Dispatcher) Settle(ctx context.Context, lease *tasks.Lease, step tasks.Step) error {
	return lease.Write(ctx, func(tx *store.Tx) error {
		if err := tasks.InterruptOpenCalls(tx, lease.ID); err != nil {
			return err
		}
		for _, call := range d.rows(step) {
			call.Outcome, call.Output = toolcall.NotRun, stoppedFirst
			if err := tasks.SaveCall(tx, lease.ID, call); err != nil {
				return err
			}
		}
		return nil
	})
}

const stoppedFirst = "the work was stopped before this call began; it is safe to ask again"

func (d *Dispatcher) rows(step tasks.Step) []tasks.Call {
	rows := make([]tasks.Call, len(step.Message.Calls))
	for i, call := range step.Message.Calls {
		effect := toolcall.Other
		if tool, known := d.tools[call.Name]; known {
			effect = tool.Effect
		}
		rows[i] = tasks.Call{Step: step.Seq, Position: i, Record: toolcall.Record{ID: call.ID, Tool: call.Name, Effect: effect, Args: call.Args}}
	}
	return rows
}

func (d *Dispatcher) dispatch(ctx context.Context, lease *tasks.Lease, call tasks.Call) error {
	save := func() error {
		return lease.Write(ctx, func(tx *store.Tx) error { return tasks.SaveCall(tx, lease.ID, call) })
	}
	if call.Outcome != toolcall.Running {
		return save()
	}
	call.StartedAt = store.Now()
	if err := save(); err != nil {
		return err
	}
	output, err := d.run(ctx, lease, call)
	call.EndedAt = store.Now()
	call.Outcome, call.Reason = outcomeOf(ctx, err)
	if call.Output = output; err != nil {
		call.Output = err.Error()
	}
	return save()
}

// admit returns Running for a call that may begin, or else its outcome and why.
func (d *Dispatcher) admit(ctx context.Context, req gates.Request, position int, cutOff bool) (toolcall.Outcome, string) {
	_, known := d.tools[req.Tool]
	switch {
	case ctx.Err() != nil:
		return toolcall.NotRun, stoppedFirst
	case cutOff:
		return toolcall.NotRun, "your output was cut off by its length limit; ask again with less"
	case position >= maxCallsPerStep:
		return toolcall.NotRun, fmt.Sprintf("at most %d calls run in one turn", maxCallsPerStep)
	case !known:
		return toolcall.Denied, "there is no such tool; you have " + strings.Join(d.Names(), ", ")
	}
	if decision := gates.Decide(d.gates, req); !decision.Allow {
		return toolcall.Denied, decision.Why
	}
	return toolcall.Running, ""
}

var errBroke = errors.New("the tool broke")

func (d *Dispatcher) run(ctx context.Context, lease *tasks.Lease, call tasks.Call) (_ string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			d.log.Error("a tool panicked", "task", lease.ID, "tool", call.Tool, "panic", cause, "stack", string(debug.Stack()))
			err = errBroke
		}
	}()
	return d.tools[call.Tool].run(ctx, Scope{Chat: lease.Chat}, call.Args)
}

func outcomeOf(ctx context.Context, err error) (toolcall.Outcome, toolcall.Reason) {
	failure, explained := errors.AsType[*Failure](err)
	switch {
	case err == nil:
		return toolcall.OK, ""
	case ctx.Err() != nil || errors.Is(err, errBroke):
		return toolcall.Interrupted, ""
	case !explained:
		return toolcall.Failed, ""
	case failure.Reason == toolcall.NotAllowed:
		return toolcall.Denied, failure.Reason
	}
	return toolcall.Failed, failure.Reason
}
