package transcript

import (
	"context"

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
