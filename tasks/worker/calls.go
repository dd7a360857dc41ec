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
	turn := tools.Turn{Lease: a.lease, Role: role, Seen: a.seen(ctx), CutOff: a.last().CutOff, Forbidden: a.scene.forbidden(), Ask: a.ask, Vet: a.vet}
	asked, err := a.Tools.Dispatch(ctx, turn, a.waitingCalls())
	if asked {
		return &tasks.Result{Status: tasks.Waiting}, nil
	}
	return nil, errors.Join(err, a.loadCalls(ctx))
}

func (a *attempt) seen(ctx context.Context) gates.Seen {
	return gates.Seen{
		Said: a.scene.said, Private: len(a.scene.talk)+len(a.scene.stored) > 0 || a.scene.holdsPrivateText(), Others: a.scene.others,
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
	_, refusal, err := a.standing(ctx)
	if err != nil {
		return llm.Reply{}, err
	}
	if refusal != nil {
		return llm.Reply{}, errors.New(refusal.Cause)
	}
	return a.Model.Complete(ctx, req)
}

// vet puts a message for another place through the checks of a reply, unless
// the asker dictated it.
func (a *attempt) vet(ctx context.Context, text string) (objection string, _ llm.Usage) {
	if strings.Contains(a.lease.Request, text) {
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
	if len(opinion.Findings) == 0 && a.Judge != nil {
		ev.Request += notTheReply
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
