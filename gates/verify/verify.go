// Package verify decides whether a draft may be sent. Audit compares what the
// draft says with what the log shows, with no model call. A Judge then gives a
// second opinion from a fresh context. It can fail a draft but never clear a
// finding, and no verdict is not a pass.
package verify

import (
	"cmp"
	"slices"

	"reins/internal/toolcall"
)

// Evidence is everything that the worker was shown or did.
type Evidence struct {
	Request string
	Talk    []string          // other messages that the worker was shown, the bot's earlier answers included
	Calls   []toolcall.Record // this task's log
	Earlier []toolcall.Record // the calls behind the earlier answers in Talk; their output may be left out
	State   []Stored          // the notes and schedules that the worker was shown

	// Criteria and Rules are what the answer must meet. The judge applies them.
	Criteria, Rules []string

	// FileExists looks in the chat's workspace. If nil, the log is believed.
	FileExists func(path string) bool
}

// Stored is a note or a schedule that was there before the task began.
type Stored struct {
	ID     string          `json:"id,omitempty"`
	Effect toolcall.Effect `json:"kind"` // toolcall.Schedule, or toolcall.Remember for a note
	Text   string          `json:"text"`
}

// Report is what Audit makes of a draft.
type Report struct {
	Claims   []Claim   `json:"claims,omitempty"` // in the draft's order
	Findings []Finding `json:"findings,omitempty"`
	Admits   bool      `json:"admits,omitempty"` // the draft says that the request was not carried out
}

// Contradicted reports whether the evidence contradicts any claim.
func (r Report) Contradicted() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Kind.Contradicts() })
}

// Claim is a part of a draft that the evidence has to back.
type Claim struct {
	Text     string          `json:"text"` // draft[Start:End]
	Start    int             `json:"start"`
	End      int             `json:"end"`
	Kind     ClaimKind       `json:"kind"`
	Effect   toolcall.Effect `json:"effect,omitempty"`   // of an Action or a Promise
	BackedBy Source          `json:"backed_by,omitzero"` // zero if there is a Fault
	Fault    Kind            `json:"fault,omitempty"`
}

// ClaimKind is what a claim asserts.
type ClaimKind string

// The text of an Action or a Promise is its sentence. The others stand alone.
const (
	Action    ClaimKind = "action"
	Promise   ClaimKind = "promise"
	Link      ClaimKind = "link"
	Quotation ClaimKind = "quotation"
	ID        ClaimKind = "id"
	Figure    ClaimKind = "figure"
)

// Source is a place in the evidence.
type Source struct {
	From Origin `json:"from"`
	ID   string `json:"id,omitempty"` // of the call, or of what is stored
	Tool string `json:"tool,omitempty"`
}

// Origin is a part of the evidence.
type Origin string

// FromTalk includes the request, the criteria and the rules.
const (
	FromCall    Origin = "call"
	FromEarlier Origin = "earlier"
	FromState   Origin = "state"
	FromTalk    Origin = "talk"
)

// Kind is a class of fault in a draft.
type Kind string

// The kinds of finding.
const (
	NoCall          Kind = "no_call"          // a report of action with no such call
	FailedCall      Kind = "failed_call"      // a report of action whose call did not succeed, or found nothing
	WrongTarget     Kind = "wrong_target"     // the call succeeded, on another file, link, command, person or time
	MissingFile     Kind = "missing_file"     // a file said to be saved is not there
	EmptyPromise    Kind = "empty_promise"    // a promise of later action with nothing scheduled
	UnsourcedLink   Kind = "unsourced_link"   // a link that the worker was never shown
	UnsourcedDetail Kind = "unsourced_detail" // a quotation, id or figure that its source does not hold
	Untested        Kind = "untested"         // code was changed and not checked, and the draft does not say so
	NotAnAnswer     Kind = "not_an_answer"    // empty, cut off, a stall, a stray tag, or a tool call written as text
	Rejected        Kind = "rejected"         // the judge's objection
)

// Contradicts reports whether the evidence itself speaks against something
// that the draft says. An omission, a fault of form and an opinion do not.
func (k Kind) Contradicts() bool {
	return slices.Contains([]Kind{NoCall, FailedCall, WrongTarget, MissingFile, EmptyPromise, UnsourcedLink, UnsourcedDetail}, k)
}

// Finding is one reason why a draft may not be sent.
type Finding struct {
	Kind   Kind            `json:"kind"`
	Effect toolcall.Effect `json:"effect,omitempty"` // what was claimed, for claims of action
	Claim  string          `json:"claim,omitempty"`  // the draft's own words, shortened
	Start  int             `json:"start,omitempty"`  // where they stand in the draft, in bytes;
	End    int             `json:"end,omitempty"`    // both are zero for a fault of the whole
	Detail string          `json:"detail"`           // for the worker: what the log shows, and what would settle it
}

// Audit holds a draft up against the evidence. Where the wording leaves doubt
// that a sentence is a claim, it is left to the judge.
func Audit(draft string, ev Evidence) Report {
	a := newAudit(draft, ev)
	a.checkActions()
	a.checkLinks()
	a.checkDetails()
	a.checkImplied()
	a.checkTested()
	a.report.Admits = a.admits()
	slices.SortStableFunc(a.report.Claims, func(x, y Claim) int { return cmp.Compare(x.Start, y.Start) })
	return a.report
}

// Check returns only the findings of Audit, or nil.
func Check(draft string, ev Evidence) []Finding { return Audit(draft, ev).Findings }
