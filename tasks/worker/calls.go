package worker

import (
	"context"
	"errors"
	"slices"
	"strings"

	"reins/gates"
	"reins/gates/verify"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
)

const notTheReply = "\n(The draft is not the reply. It is a message that the bot is about to send for this request.)"

// runCalls has a result only if the task now waits for the owner.
func (a *attempt) runCalls(ctx context.Context) (*tasks.Result, error) {
	role, _, err := a.standing(ctx)
	if err != nil {
		return nil, err
	}
	if err := a.save(ctx); err != nil {
		return nil, err
	}
	calls := a.waitingCalls()
	if i := slices.IndexFunc(calls, func(c tasks.Call) bool { return c.Effect == toolcall.Load }); i >= 0 {
		calls = calls[:i+1] // what follows may be within a skill's bounds
	}
	step := a.steps[calls[0].Step-1]
	asked, err := a.Tools.Dispatch(ctx, tools.Turn{
		Lease: a.lease, Role: role, Seen: a.seen(ctx), CutOff: step.CutOff, IsCheck: step.Kind == tasks.CheckStep,
		Bounds: a.plan().Bounds, Forbidden: a.scene.forbidden(), Ask: a.ask, MaySpend: a.maySpend, Vet: a.vet,
	}, calls)
	if asked {
		return &tasks.Result{Status: tasks.Waiting}, nil
	}
	if errors.Is(err, store.ErrUnavailable) {
		return nil, err
	}
	return nil, errors.Join(err, a.loadCalls())
}

func (a *attempt) seen(ctx context.Context) gates.Seen {
	return gates.Seen{
		Said: slices.Concat(a.scene.said, a.heard(tasks.AnswerStep)), Private: len(a.scene.talk)+len(a.scene.stored) > 0 || a.scene.holdsPrivateText() || a.count(tasks.AnswerStep) > 0, Others: a.scene.others || a.count(tasks.ReportStep) > 0,
		Calls: slices.DeleteFunc(a.records(), func(c toolcall.Record) bool { return c.Outcome == toolcall.Waiting }),
		InHistory: func(address string) (found bool) {
			err := a.DB.Read(ctx, func(tx *store.Tx) (err error) {
				found, err = tasks.CameFromOutside(tx, a.lease.Chat, address)
				return err
			})
			return found && err == nil
		},
	}
}

// ask is a model call for a tool.
func (a *attempt) ask(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if err := a.maySpend(ctx); err != nil {
		return llm.Reply{}, err
	}
	return a.model().Complete(ctx, req)
}

func (a *attempt) maySpend(ctx context.Context) error {
	_, refusal, err := a.standing(ctx)
	if err == nil && refusal != nil {
		return errors.New(refusal.Cause)
	}
	return err
}

// vet puts a message for another place through the checks of a reply, unless
// the asker dictated it.
func (a *attempt) vet(ctx context.Context, text string) (objection string, _ llm.Usage) {
	if strings.Contains(a.lease.Request, text) && !a.lease.Brief.Tainted {
		return "", llm.Usage{}
	}
	if verify.Clean(text) != text {
		return "it holds reasoning or a stray marker", llm.Usage{}
	}
	ev := a.evidence()
	ev.Calls = slices.DeleteFunc(ev.Calls, func(c toolcall.Record) bool { return c.Outcome == toolcall.Waiting })
	asEvidence := ev // a message need not obey the request as a reply must
	asEvidence.Request, asEvidence.Talk = "", append(slices.Clone(ev.Talk), ev.Request)
	opinion := verify.Opinion{Findings: append(verify.Check(text, asEvidence), a.forbiddenPhrases(text)...)}
	opinion.Findings = slices.DeleteFunc(opinion.Findings, func(f verify.Finding) bool { return f.Kind == verify.Untested }) // that is for the reply to say
	if len(opinion.Findings) == 0 && !a.JudgeOff {
		ev.Request, ev.Criteria = ev.Request+notTheReply, nil
		opinion, _ = a.Judge.Review(ctx, text, a.scene.now, ev) // an error comes with NoVerdict
	}
	switch {
	case len(opinion.Findings) > 0:
		objection = opinion.Findings[0].Detail
	case opinion.Verdict == verify.NoVerdict:
		objection = "it could not be checked"
	}
	return objection, opinion.Usage
}
