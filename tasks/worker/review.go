package worker

import (
	"context"
	"sync"

	"reins/gates/verify"
	"reins/tasks"
)

// review adds the verifier's verdict on the last step to the trail. It has a
// result unless the draft is to be repaired.
func (a *attempt) review(ctx context.Context) (*tasks.Result, error) {
	step, draft := a.last(), ""
	if step.Message != nil {
		draft = verify.Clean(step.Message.Content)
	}
	findings := append(verify.CheckForm(draft, a.Tools.Names()), verify.Check(draft, a.evidence())...)
	if step.CutOff {
		findings = append(findings, verify.Finding{Kind: verify.NotAnAnswer, Detail: "It was cut off by the length limit. Give a shorter one."})
	}
	if len(findings) > 0 {
		a.addVerdict(verify.Opinion{Verdict: verify.Fail, Findings: findings})
		return nil, nil
	}
	opinion, err := a.askJudge(ctx, draft)
	if isShutdown(ctx, err) {
		return nil, err
	}
	switch a.addVerdict(opinion); opinion.Verdict {
	case verify.Pass:
		if a.stuck {
			return a.brokenOff(draft), nil
		}
		return &tasks.Result{Status: tasks.Done, Reply: draft}, nil
	case verify.Fail:
		return nil, nil
	default:
		return a.judgeFailed(err), nil
	}
}

// askJudge saves the draft meanwhile, so the member waits for only one of the two.
func (a *attempt) askJudge(ctx context.Context, draft string) (verify.Opinion, error) {
	if a.Judge == nil {
		return verify.Opinion{Verdict: verify.Pass}, nil
	}
	var saving sync.WaitGroup
	defer saving.Wait()
	saving.Go(func() { _ = a.save(ctx) }) // what stays unsaved goes with the next write
	opinion, err := a.Judge.Review(ctx, draft, a.scene.now, a.evidence())
	if a.scene.dropTalkAfter(err) {
		return a.Judge.Review(ctx, draft, a.scene.now, a.evidence())
	}
	return opinion, err
}

func (a *attempt) evidence() verify.Evidence {
	return verify.Evidence{
		Request: a.lease.Request, Talk: a.scene.talk, Calls: a.records(), Earlier: a.scene.earlier,
		FileExists: func(path string) bool { return a.FileExists(a.lease.Chat, path) },
	}
}

func (a *attempt) addVerdict(opinion verify.Opinion) {
	a.add(tasks.Step{Kind: tasks.VerdictStep, Usage: opinion.Usage,
		StepBody: tasks.StepBody{Verdict: opinion.Verdict, Findings: opinion.Findings}})
}
