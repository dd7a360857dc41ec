package worker

import (
	"context"

	"reins/gates/verify"
	"reins/tasks"
)

// review adds the verifier's verdict on the last step to the trail. If the
// review itself was cut short, it returns an empty verdict and the reason.
func (a *attempt) review(ctx context.Context, draft string, cutOff bool) (verify.Verdict, error) {
	evidence := verify.Evidence{
		Request: a.lease.Request, Talk: a.scene.talk, Calls: a.records(), Earlier: a.scene.earlier,
		FileExists: func(path string) bool { return a.FileExists(a.lease.Chat, path) },
	}
	findings := append(verify.CheckForm(draft, a.Tools.Names()), verify.Check(draft, evidence)...)
	if cutOff {
		findings = append(findings, verify.Finding{Kind: verify.NotAnAnswer, Detail: "It was cut off by the length limit. Give a shorter one."})
	}
	if len(findings) > 0 {
		a.addVerdict(verify.Opinion{Verdict: verify.Fail, Findings: findings})
		return verify.Fail, nil
	}

	// The draft goes to disk while the judge reads it, so the member waits for only one of the two.
	saved := make(chan error, 1)
	go func() { saved <- a.save(ctx) }()
	opinion, why := a.Judge.Review(ctx, draft, a.scene.now, evidence)
	if err := <-saved; err != nil {
		return "", err
	}
	if opinion.Verdict == verify.NoVerdict && ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	a.addVerdict(opinion)
	return opinion.Verdict, why
}

func (a *attempt) addVerdict(opinion verify.Opinion) {
	a.add(tasks.Step{Kind: tasks.VerdictStep, Usage: opinion.Usage,
		StepBody: tasks.StepBody{Verdict: opinion.Verdict, Findings: opinion.Findings}})
}
