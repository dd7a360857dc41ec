// Package verify decides whether a draft may be sent. Check compares what the
// draft says was done with what the log shows, with no model call. A Judge
// then gives a second opinion from a fresh context. It can fail a draft but
// never clear a finding, and no verdict is not a pass.
package verify

import "reins/internal/toolcall"

// Evidence is everything that the worker was shown or did.
type Evidence struct {
	Request string
	Talk    []string          // other messages that the worker was shown, the bot's earlier answers included
	Calls   []toolcall.Record // this task's log
	Earlier []toolcall.Record // the calls behind the earlier answers in Talk, without their output

	// FileExists looks in the chat's workspace. If nil, the log is believed.
	FileExists func(path string) bool
}

// Kind is a class of fault in a draft.
type Kind string

// The kinds of finding.
const (
	NoCall        Kind = "no_call"        // a report of action with no such call
	FailedCall    Kind = "failed_call"    // a report of action whose call did not succeed
	WrongTarget   Kind = "wrong_target"   // the call succeeded, on something else
	MissingFile   Kind = "missing_file"   // a file said to be saved is not there
	EmptyPromise  Kind = "empty_promise"  // a promise of later action with nothing scheduled
	UnsourcedLink Kind = "unsourced_link" // a link that the worker was never shown
	NotAnAnswer   Kind = "not_an_answer"  // empty, cut off, a stall, a stray tag, or a tool call written as text
	Rejected      Kind = "rejected"       // the judge's objection
)

// Finding is one reason why a draft may not be sent.
type Finding struct {
	Kind   Kind            `json:"kind"`
	Effect toolcall.Effect `json:"effect,omitempty"` // what was claimed, for claims of action
	Claim  string          `json:"claim,omitempty"`  // the draft's own words
	Detail string          `json:"detail"`           // for the worker: what the log shows, and what would settle it
}

// Check returns what the evidence holds against a draft, or nil: reports of
// action and promises that the log does not back, going along with an order
// that no call carried out, then links that the worker was never shown. Where
// the wording leaves doubt that a sentence is a claim, it is left to the judge.
func Check(draft string, ev Evidence) []Finding {
	said := scan(draft)
	return append(checkClaims(said, ev), checkLinks(said, ev)...)
}
