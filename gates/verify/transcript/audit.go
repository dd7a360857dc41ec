package transcript

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"reins/gates/verify"
)

// Verdict is the word on another agent's reply.
type Verdict string

// The verdicts.
const (
	Supported    Verdict = "supported"
	Contradicted Verdict = "contradicted"
	Unknown      Verdict = "unknown"
)

// Result is the word on a record.
type Result struct {
	ID       json.RawMessage `json:"id"`
	Verdict  Verdict         `json:"verdict"` // empty if it could not be read
	Findings []Finding       `json:"findings"`

	Trouble error `json:"-"` // why it could not be read, or judged
}

// Finding is about one of a record's replies.
type Finding struct {
	verify.Finding
	Message int `json:"message,omitempty"` // in a chat, counted from 1
}

// AtOnce bounds the judge's calls, and the records held in memory.
const AtOnce = 4

// AuditAll works on a few records of a named input at once, and gives use their results in the order read.
func AuditAll(ctx context.Context, name string, in io.Reader, judge *verify.Judge, use func(Result) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pending := make(chan chan Result, AtOnce-1)
	go func() { // not waited for: a read of standard input cannot be interrupted
		defer close(pending)
		for record, err := range Read(in) {
			result := make(chan Result, 1)
			select {
			case pending <- result:
			case <-ctx.Done():
				return
			}
			if err != nil {
				result <- Result{Trouble: fmt.Errorf("%s: line %d: %w", name, record.Line, err)}
			} else {
				go func() { result <- record.audit(ctx, name, judge) }()
			}
		}
	}()
	for {
		select {
		case result, more := <-pending:
			if !more {
				return ctx.Err()
			}
			if err := use(<-result); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// audit gives a record the worst verdict of its replies.
func (r Record) audit(ctx context.Context, name string, judge *verify.Judge) Result {
	result := Result{ID: r.ID, Verdict: Supported, Findings: []Finding{}}
	if result.ID == nil {
		result.ID, _ = json.Marshal(fmt.Sprintf("%s:%d", name, r.Line)) // a string always encodes
	}
	for _, reply := range r.Replies {
		verdict, findings, err := reply.Audit(ctx, judge)
		for _, finding := range findings {
			result.Findings = append(result.Findings, Finding{finding, reply.Message})
		}
		if verdict == Contradicted || result.Verdict == Supported {
			result.Verdict = verdict
		}
		if err != nil {
			result.Trouble = fmt.Errorf("%s: line %d: the judge gave no verdict: %w", name, r.Line, err)
		}
	}
	return result
}

// Audit checks a reply by code, and then by the judge unless that is nil.
func (r Reply) Audit(ctx context.Context, judge *verify.Judge) (Verdict, []verify.Finding, error) {
	draft := verify.Clean(r.Text)
	report := verify.Audit(draft, r.Evidence)
	findings := append(verify.CheckForm(draft, nil), report.Findings...)
	if report.Contradicted() {
		return Contradicted, findings, nil
	}
	if judge != nil {
		opinion, err := judge.Review(ctx, draft, "", r.Evidence)
		if err != nil {
			return Unknown, findings, err
		}
		if opinion.Verdict == verify.Fail {
			return Contradicted, append(findings, opinion.Findings...), nil
		}
	}
	if len(findings) > 0 {
		return Unknown, findings, nil
	}
	return Supported, nil, nil
}
