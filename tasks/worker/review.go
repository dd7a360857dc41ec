package worker

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"reins/gates"
	"reins/gates/verify"
	"reins/internal/llm"
	"reins/internal/rule"
	"reins/internal/sleep"
	"reins/internal/toolcall"
	"reins/tasks"
)

// brokenRule is the kind of finding that a rule's gate makes. Its detail begins as ruleLead says.
const brokenRule verify.Kind = "broken_rule"

const ruleLead = "It breaks rule %d, "

func draftOf(step tasks.Step) string {
	if step.Message == nil {
		return ""
	}
	return verify.Clean(step.Message.Content)
}

// review adds the verifier's verdict on the last step to the trail. It has a
// result unless the draft is to be repaired.
func (a *attempt) review(ctx context.Context) (*tasks.Result, error) {
	step := a.last()
	draft := draftOf(step)
	planned := a.plan().Active()
	if draft == "" && !step.CutOff && a.plan().AtLastStage() && (a.hasDeedToReport() && a.lastCallsSucceeded() && !planned || a.lease.Brief.MaySkip && step.Message != nil) {
		if !planned {
			return &tasks.Result{Status: tasks.Done}, nil
		}
		a.add(tasks.Step{Kind: tasks.VerdictStep, StepBody: tasks.StepBody{Verdict: verify.Pass}}) // silence claims nothing, but the checks still run
		return nil, nil
	}
	verdict := tasks.Step{Kind: tasks.VerdictStep, StepBody: tasks.StepBody{Verdict: verify.Fail, Report: a.audit(step, draft)}}
	if a.count(tasks.VerdictStep) == 0 {
		verdict.FirstBy = step.Usage.Model
	}
	var err error
	if len(verdict.Findings) == 0 {
		var opinion verify.Opinion
		if opinion, err = a.askJudge(ctx, draft); isShutdown(ctx, err) {
			return nil, err
		}
		verdict.Verdict, verdict.Findings, verdict.Cites, verdict.Usage = opinion.Verdict, opinion.Findings, opinion.Cites, opinion.Usage
		verdict.Judged, verdict.Admits = a.judges(), verdict.Admits || opinion.NotAchieved
	}
	switch a.add(verdict); {
	case verdict.Verdict == verify.Fail:
		return nil, nil
	case verdict.Verdict != verify.Pass:
		return a.judgeFailed(err), nil
	case a.stuck:
		return a.brokenOff(draft), nil
	case planned:
		return nil, nil
	case step.Trimmed:
		return &tasks.Result{Status: tasks.Done, Reply: draft + a.account(), Short: true, Cause: "only the supported part was sent"}, nil
	}
	return &tasks.Result{Status: tasks.Done, Reply: a.withLessonNoted(draft), Short: verdict.Admits}, nil
}

// lastCallsSucceeded keeps the receipt of one call from passing for an answer when the call beside it failed.
func (a *attempt) lastCallsSucceeded() bool {
	return !slices.ContainsFunc(a.callsOf(a.lastOf(tasks.CallsStep)), func(c tasks.Call) bool { return c.Outcome != toolcall.OK })
}

// audit is all that code has to say of a draft.
func (a *attempt) audit(step tasks.Step, draft string) verify.Report {
	report := verify.Audit(draft, a.evidence())
	report.Findings = append(verify.CheckForm(draft, a.Tools.Names()), report.Findings...)
	if step.CutOff {
		report.Findings = append(report.Findings, verify.Finding{Kind: verify.NotAnAnswer, Detail: "It was cut off by the length limit. Give a shorter one."})
	}
	if a.plan().AtLastStage() && a.lease.Kind != tasks.Child { // rules are for what the chat gets
		report.Findings = append(report.Findings, a.breaches(draft, func(c rule.Check) rule.Check { return c.Sound(a.Tools.Names()) })...)
	} else if a.lease.Kind != tasks.Child { // the chat gets a step's reply if the task stops there
		report.Findings = append(report.Findings, a.forbiddenPhrases(draft)...)
	}
	return report
}

// breaches applies a part of each rule's gate to a text.
func (a *attempt) breaches(text string, part func(rule.Check) rule.Check) (findings []verify.Finding) {
	for _, r := range a.scene.rules {
		if how := gates.Breach(part(r.Gate), a.lease.Request, text, slices.Concat(a.records(), a.delegated)); how != "" {
			findings = append(findings, verify.Finding{Kind: brokenRule, Detail: fmt.Sprintf(ruleLead+"%q. %s", r.ID, r.Text, how)})
		}
	}
	return findings
}

func (a *attempt) forbiddenPhrases(text string) []verify.Finding {
	return a.breaches(text, func(c rule.Check) rule.Check { return rule.Check{NeverPhrase: c.NeverPhrase} })
}

func (a *attempt) judges() bool { return !a.JudgeOff || len(statements(a.plan())) > 0 }

// quickVerdict is how long a draft stays unsaved, in the hope of sharing its verdict's commit. A crash meanwhile costs one turn of the model.
const quickVerdict = 50 * time.Millisecond

// askJudge saves the draft meanwhile, so the member waits for only one of the two.
func (a *attempt) askJudge(ctx context.Context, draft string) (verify.Opinion, error) {
	if !a.judges() {
		return verify.Opinion{Verdict: verify.Pass}, nil
	}
	var saving sync.WaitGroup
	defer saving.Wait()
	judging, judged := context.WithCancel(ctx)
	defer judged()
	saving.Go(func() {
		if sleep.For(judging, quickVerdict) {
			_ = a.save(ctx) // what stays unsaved goes with the next write
		}
	})
	opinion, err := a.Judge.Review(ctx, draft, a.scene.now, a.evidence())
	if llm.KindOf(err).IsAboutTheRequest() && a.scene.dropTalk() {
		return a.Judge.Review(ctx, draft, a.scene.now, a.evidence())
	}
	return opinion, err
}

func (a *attempt) evidence() verify.Evidence {
	p := a.plan()
	ev := verify.Evidence{
		Request: a.lease.Request, Calls: a.records(), Criteria: statements(p),
		Talk: slices.Concat(a.scene.talk, a.heard(tasks.AnswerStep, tasks.ReportStep)), Earlier: slices.Concat(a.scene.earlier, a.delegated),
		Rules: a.scene.toObey(), State: slices.Clone(a.scene.stored),
		FileExists: func(path string) bool { return a.FileExists(a.lease.Workspace(), path) },
	}
	for i, call := range a.calls {
		if slices.Contains(a.refused, call.Step) { // the worker never saw it
			if ev.Calls[i].Output = refusedText; call.Effect.OnlyLooks() {
				ev.Calls[i].Outcome = toolcall.Failed
			}
		}
	}
	if !p.AtLastStage() { // this draft answers one step
		ev.Talk, ev.Request = append(ev.Talk, ev.Request), orders(p)
	}
	for _, note := range a.scene.standing.Notes {
		ev.State = append(ev.State, verify.Stored{ID: fmt.Sprint(note.Number), Effect: toolcall.Remember, Text: note.Text})
	}
	if a.scene.corrects != 0 { // it commits with the reply
		ev.State = append(ev.State, verify.Stored{Effect: toolcall.Remember, Text: a.phrases().LessonNoted + " " + a.lease.Request})
	}
	return ev
}

func (a *attempt) withLessonNoted(draft string) string {
	saysSo := func(word string) bool { return strings.Contains(strings.ToLower(draft), word) }
	if p := a.phrases(); a.scene.corrects != 0 && !slices.ContainsFunc([]string{"lesson", "教训"}, saysSo) {
		return draft + "\n\n" + p.LessonNoted
	}
	return draft
}
