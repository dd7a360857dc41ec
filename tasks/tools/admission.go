package tools

import (
	"context"
	"errors"
	"fmt"

	"reins/gates"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
)

const maxCallsPerStep = 16

// admission is Running for a call that may begin, or its outcome and why, or
// what the owner must be asked.
type admission struct {
	outcome  toolcall.Outcome
	reason   toolcall.Reason
	why      string
	approval *tasks.Approval
}

func (d *Dispatcher) admit(ctx context.Context, turn *Turn, call tasks.Call) (admission, error) {
	switch {
	case ctx.Err() != nil:
		return admission{}, context.Cause(ctx)
	case turn.CutOff:
		return admission{outcome: toolcall.NotRun, reason: toolcall.TooLarge, why: "your output was cut off by its length limit; ask again with less"}, nil
	case call.Position >= maxCallsPerStep && !turn.IsCheck:
		return admission{outcome: toolcall.NotRun, why: fmt.Sprintf("at most %d calls run in one turn", maxCallsPerStep)}, nil
	}
	action, err := guarded(ctx, d.log, turn.scope(call), call, func(ctx context.Context, scope Scope, args string) (toolcall.Action, error) {
		tool, err := d.find(ctx, call.Tool)
		if err != nil {
			return toolcall.Action{}, err
		}
		return tool.plan(ctx, scope, args)
	})
	if errors.Is(err, store.ErrUnavailable) { // the task is resumed, and the call still waits
		return admission{}, err
	}
	if failure, explained := errors.AsType[*Failure](err); explained && failure.Reason != toolcall.NotAllowed {
		return admission{outcome: toolcall.Failed, reason: failure.Reason, why: err.Error()}, context.Cause(ctx)
	} else if err != nil {
		return admission{outcome: toolcall.Denied, why: err.Error()}, context.Cause(ctx)
	}
	action.IsCheck = turn.IsCheck
	return d.decide(ctx, turn, call, action)
}

func (d *Dispatcher) decide(ctx context.Context, turn *Turn, call tasks.Call, action toolcall.Action) (admission, error) {
	admitted := admission{outcome: toolcall.Running}
	decision := gates.Decide(d.gates, gates.Request{Chat: turn.Lease.Chat, Role: turn.Role, Action: action, Seen: turn.Seen, Sent: turn.sent, Bounds: turn.Bounds, Forbidden: turn.Forbidden})
	switch decision.Verdict {
	case gates.Allow:
	case gates.AskOwner:
		approved, err := store.Get(ctx, d.db, func(tx *store.Tx) (bool, error) { return turn.Lease.Approved(tx, call, action) })
		if approved || err != nil { // its text was checked before the owner saw it
			return admitted, err
		}
		admitted = admission{approval: &tasks.Approval{
			Step: call.Step, Position: call.Position, Action: action, ByOwner: turn.Role == gates.Owner, AfterReading: decision.AfterReading,
		}}
	default:
		return admission{outcome: toolcall.Denied, why: decision.Why}, nil
	}
	if action.Speech == "" {
		return admitted, nil
	}
	objection, usage := turn.Vet(ctx, action.Speech)
	if objection != "" {
		admitted = admission{outcome: toolcall.Failed, reason: toolcall.Unverified, why: "not sent: " + objection}
	}
	return admitted, errors.Join(turn.Lease.ChargeCall(ctx, call, usage), context.Cause(ctx))
}
