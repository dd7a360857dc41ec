// Package gates decides who may do what, and how much: permissions, roles,
// budgets and breakers. Gates are plain functions and fail closed: the zero
// Decision denies, and so does a panic. Nothing that a model, a page or a
// member writes can widen a permission.
package gates

import (
	"fmt"

	"reins/internal/chat"
	"reins/internal/goal"
	"reins/internal/toolcall"
)

// Verdict is a gate's word on a call. The lower is the stricter.
type Verdict int

// The verdicts.
const (
	Deny Verdict = iota
	AskOwner
	Allow
)

// Request is a call that wants to run.
type Request struct {
	Chat chat.ID
	Role Role
	toolcall.Action
	Seen      Seen
	Sent      int // messages that the task has sent so far
	Bounds    []goal.Bounds
	Forbidden []string // tools that the chat's rules forbid
}

// Seen is what the model had been shown when it asked for a call.
type Seen struct {
	Said    []string // by people: the request, then the talk
	Calls   []toolcall.Record
	Private bool // it saw more of the chat than the request
	Others  bool // and some of that was not the asker's own words

	// InHistory reports whether an address came into the chat from a person or
	// from outside, however long ago. If nil, none did.
	InHistory func(address string) bool
}

// Decision is a gate's answer.
type Decision struct {
	Verdict      Verdict
	Why          string // of a denial, for the model
	AfterReading bool   // it asks only because the task has read untrusted text
}

// Gate decides on one call.
type Gate func(Request) Decision

// Decide gives the strictest of the gates' decisions, and denies if there are no gates.
func Decide(gates []Gate, req Request) (decision Decision) {
	defer func() {
		if cause := recover(); cause != nil {
			decision = Decision{Why: fmt.Sprintf("a gate broke: %v", cause)}
		}
	}()
	for i, gate := range gates {
		if next := gate(req); i == 0 || next.Verdict < decision.Verdict {
			decision = next
		}
		if decision.Verdict == Deny {
			break
		}
	}
	if req.Watches != "" { // a watch must be no way round the gates on fetching
		req.Action = toolcall.Action{Tool: "web_fetch", Effect: toolcall.Fetch, Subject: req.Watches}
		if next := Decide(gates, req); next.Verdict < decision.Verdict {
			decision = next
		}
	}
	return decision
}

// Standard is every gate, under the owner's rules.
func Standard(rules []Permission) []Gate {
	return []Gate{
		Permissions(rules),
		NotForbidden,
		WithinBounds,
		FewMessages,
		unlessGranted(rules, AskAfterReading),
		OnlyShownLinks,
	}
}
