// Package gates decides whether a tool call may run. Gates are plain functions
// and fail closed: the zero Decision denies, and so does a panic.
package gates

import (
	"fmt"
	"slices"

	"reins/internal/chat"
	"reins/internal/toolcall"
)

// Request is a call that wants to run.
type Request struct {
	Chat   chat.ID
	Sender chat.UserID
	Tool   string
	Effect toolcall.Effect
	Args   string
	Seen   Seen
}

// Seen is what the model had been shown when it asked for a call.
type Seen struct {
	Said  []string // the request and the talk
	Calls []toolcall.Record
}

// Decision is a gate's answer.
type Decision struct {
	Allow bool
	Why   string // of a denial, for the model
}

// Gate decides on one call.
type Gate func(Request) Decision

// Decide allows a call only if there are gates, and every one allows it.
func Decide(gates []Gate, req Request) (decision Decision) {
	defer func() {
		if cause := recover(); cause != nil {
			decision = Decision{Why: fmt.Sprintf("a gate broke: %v", cause)}
		}
	}()
	for _, gate := range gates {
		if decision = gate(req); !decision.Allow {
			break
		}
	}
	return decision
}

// OnlyEffects is a gate that allows the given effects and denies all others.
func OnlyEffects(allowed ...toolcall.Effect) Gate {
	return func(req Request) Decision {
		if slices.Contains(allowed, req.Effect) {
			return Decision{Allow: true}
		}
		return Decision{Why: fmt.Sprintf("tools that %s are not allowed here", req.Effect)}
	}
}
