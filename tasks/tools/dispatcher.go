package tools

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"reins/gates"
	"reins/internal/goal"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

const maxCallsAtOnce = 8

// Dispatcher is the only way to run a tool.
type Dispatcher struct {
	db       *store.DB
	tools    map[string]Tool
	names    []string
	always   []llm.ToolSpec
	onDemand []Tool
	hints    []Entry // of those, as load lists them
	listing  atomic.Pointer[listing]
	shelves  []Shelf
	servers  []Server
	gates    []gates.Gate
	log      *slog.Logger
	running  *semaphore.Weighted // each call holds one
}

// NewDispatcher offers tools, in their order, behind gates. What is on the shelves can be loaded.
func NewDispatcher(db *store.DB, tools []Tool, gates []gates.Gate, log *slog.Logger, shelves ...Shelf) *Dispatcher {
	d := &Dispatcher{db: db, tools: map[string]Tool{}, shelves: shelves, gates: gates, log: log, running: semaphore.NewWeighted(math.MaxInt32)}
	for _, tool := range append(slices.Clip(tools), readLog(db)) {
		d.tools[tool.Name], d.names = tool, append(d.names, tool.Name)
		if tool.OnDemand {
			d.onDemand = append(d.onDemand, tool)
		} else {
			d.always = append(d.always, tool.spec())
		}
	}
	for _, tool := range d.onDemand {
		if tool.Name != ReadLogTool { // the worker brings that in
			d.hints = append(d.hints, tool.entry())
		}
	}
	d.tools[LoadTool] = d.loadTool()
	return d
}

// Names lists the bot's own tools but load, whose name is an everyday word.
func (d *Dispatcher) Names() []string { return slices.Clone(d.names) }

// Rows are the calls of a step, as they are logged before any begins.
func (d *Dispatcher) Rows(step tasks.Step) []tasks.Call {
	rows := make([]tasks.Call, len(step.Message.Calls))
	for i, call := range step.Message.Calls {
		effect := toolcall.Other
		if tool, known := d.tools[call.Name]; known {
			effect = tool.Effect
		}
		if effect == toolcall.Load && d.serverOf(loadArgsOf(call.Args).Name) != nil {
			effect = toolcall.Connect
		}
		rows[i] = tasks.Call{Step: step.Seq, Position: i,
			Record: toolcall.Record{ID: call.ID, Tool: call.Name, Effect: effect, Args: call.Args, Outcome: toolcall.Waiting}}
	}
	return rows
}

// Turn is one turn of the model's, whose calls are to be run.
type Turn struct {
	Lease     *tasks.Lease
	Role      gates.Role
	Seen      gates.Seen
	CutOff    bool
	Bounds    []goal.Bounds
	IsCheck   bool     // the calls are code's, of the acceptance criteria
	Forbidden []string // tools that the chat's rules forbid

	// Ask calls the worker's model, if the task's budgets allow.
	Ask func(context.Context, llm.Request) (llm.Reply, error)
	// MaySpend fails if one of those budgets is used up.
	MaySpend func(context.Context) error
	// Vet has the verifier read text that would reach a chat. An empty objection is a pass.
	Vet func(ctx context.Context, text string) (objection string, usage llm.Usage)

	sent int
}

func (t *Turn) scope(call tasks.Call) Scope {
	l := t.Lease
	return Scope{
		Chat: l.Chat, Direct: l.Direct, Thread: l.Thread, Sender: l.Sender, SenderName: l.SenderName,
		ByOwner: t.Role == gates.Owner, Task: l.ID, Message: l.Message, Request: l.Request, Write: l.Write,
		Language: l.Language, Kind: l.Kind, Brief: l.Brief, Bounds: t.Bounds, Workspace: l.Workspace(), Role: t.Role, Tainted: t.Seen.Untrusted(),
		Receipt: func(tx *store.Tx, text string) error { return tasks.SaveReceipt(tx, l.ID, call, text) },
		Calls:   t.Seen.Calls,
		Ask: func(ctx context.Context, req llm.Request) (llm.Reply, error) {
			reply, err := t.Ask(ctx, req)
			if err == nil {
				err = l.ChargeCall(ctx, call, reply.Usage)
			}
			return reply, err
		},
		Spend: func(ctx context.Context, use func() (llm.Usage, error)) error {
			if err := t.MaySpend(ctx); err != nil {
				return err
			}
			usage, err := use()
			if err != nil {
				return err
			}
			return l.ChargeCall(ctx, call, usage)
		},
	}
}

func (t *Turn) save(ctx context.Context, call tasks.Call) error {
	return t.Lease.Write(ctx, func(tx *store.Tx) error { return t.Lease.SaveCall(tx, call) })
}

// Dispatch takes logged calls that are waiting, in order, and logs an outcome
// for each. Neighbours that only look run side by side; a call with an effect
// runs alone. It reports true if it stopped at one that needs the owner's yes:
// the task then waits, and the lease is gone. After an error, what had not begun is still waiting.
func (d *Dispatcher) Dispatch(ctx context.Context, turn Turn, calls []tasks.Call) (asked bool, err error) {
	var looks errgroup.Group
	looks.SetLimit(maxCallsAtOnce)
	defer func() { err = errors.Join(err, looks.Wait()) }()
	for _, earlier := range turn.Seen.Calls {
		turn.count(earlier)
	}
	for _, call := range calls {
		admission, err := d.admit(ctx, &turn, call)
		if err == nil && (admission.approval != nil || !call.Effect.OnlyLooks()) {
			err = looks.Wait()
		}
		if err == nil && admission.approval != nil {
			admission.outcome = toolcall.Denied
			if admission.why, err = turn.Lease.AskOwner(ctx, *admission.approval); admission.why == "" {
				return err == nil, err
			}
		}
		call.Outcome, call.Reason, call.Output = admission.outcome, admission.reason, admission.why
		switch turn.count(call.Record); {
		case err != nil:
		case call.Outcome != toolcall.Running:
			err = turn.save(ctx, call)
		case call.Effect.OnlyLooks():
			looks.Go(func() error { return d.perform(ctx, &turn, call) })
		default:
			err = d.perform(ctx, &turn, call)
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

func (t *Turn) count(call toolcall.Record) {
	if call.Effect == toolcall.Send && (call.Outcome == toolcall.OK || call.Outcome == toolcall.Running) {
		t.sent++
	}
}

// Drain holds back every call that has not begun, and returns once the others
// have ended or ctx has. It comes before a stop, which then interrupts nothing.
func (d *Dispatcher) Drain(ctx context.Context) { _ = d.running.Acquire(ctx, math.MaxInt32) }

func (d *Dispatcher) perform(ctx context.Context, turn *Turn, call tasks.Call) error {
	if d.running.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer d.running.Release(1)
	return d.run(ctx, turn, call)
}

func (d *Dispatcher) run(ctx context.Context, turn *Turn, call tasks.Call) error {
	call.StartedAt = store.Now()
	if err := turn.save(ctx, call); err != nil {
		return err
	}
	output, err := guarded(ctx, d.log, turn.scope(call), call, func(ctx context.Context, scope Scope, args string) (string, error) {
		tool, err := d.find(ctx, call.Tool)
		if err != nil {
			return "", err
		}
		return tool.run(ctx, scope, args)
	})
	if errors.Is(err, store.ErrUnavailable) && call.Effect.OnlyLooks() && ctx.Err() == nil {
		return d.run(ctx, turn, call) // whose first write waits for the database
	}
	call.EndedAt = store.Now()
	call.Outcome, call.Reason = outcomeOf(ctx, err)
	if call.Output = output; err != nil {
		call.Output = err.Error()
	}
	return turn.save(ctx, call)
}

// ErrUnknownEffect marks the failure of a call that may have taken effect all the same.
var ErrUnknownEffect = errors.New("its effect is unknown")

var errBroke = errors.New("the tool broke")

// guarded keeps a tool's panic from ending the task.
func guarded[Out any](ctx context.Context, log *slog.Logger, scope Scope, call tasks.Call,
	use func(context.Context, Scope, string) (Out, error),
) (_ Out, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("a tool panicked", "task", scope.Task, "tool", call.Tool, "panic", cause, "stack", string(debug.Stack()))
			err = errBroke
		}
	}()
	return use(ctx, scope, call.Args)
}

func outcomeOf(ctx context.Context, err error) (toolcall.Outcome, toolcall.Reason) {
	failure, explained := errors.AsType[*Failure](err)
	switch {
	case err == nil:
		return toolcall.OK, ""
	case ctx.Err() != nil || errors.Is(err, errBroke) || errors.Is(err, ErrUnknownEffect):
		return toolcall.Interrupted, ""
	case !explained:
		return toolcall.Failed, ""
	case failure.Reason == toolcall.NotAllowed:
		return toolcall.Denied, failure.Reason
	}
	return toolcall.Failed, failure.Reason
}
