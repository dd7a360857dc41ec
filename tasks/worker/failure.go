package worker

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/configs"
	"reins/gates/verify"
	"reins/internal/llm"
	"reins/internal/toolcall"
	"reins/tasks"
)

const noticeLasts = 10 * time.Minute

func (a *attempt) phrases() *configs.Phrases { return configs.PhrasesIn(a.lease.Language) }

// giveUp ends the task with one line of the bot's own, and what the log shows.
func (a *attempt) giveUp(line string, cause error) *tasks.Result {
	return &tasks.Result{Status: tasks.Failed, Reply: a.phrases().Numbered(line, a.lease.ID) + a.account(), Cause: cause.Error()}
}

func (a *attempt) account() string { return tasks.Account(a.phrases(), a.lasting(), a.scene.said) }

// brokenOff ends a task whose breaker has tripped, after any verified draft of what it found.
func (a *attempt) brokenOff(found string) *tasks.Result {
	reply := strings.TrimSpace(found + "\n\n" + fmt.Sprintf(a.phrases().Stuck, a.lease.ID) + a.account())
	return &tasks.Result{Status: tasks.Failed, Reply: reply, Cause: "the same result came three times"}
}

func (a *attempt) overBudget(refusal *tasks.Refusal) *tasks.Result {
	result := a.giveUp(refusal.Reply, errors.New(refusal.Cause))
	if len(a.calls) == 0 { // there is nothing to account for
		result.Once = refusal.Once
	}
	return result
}

// lasting is the log without the writes whose file is not there.
func (a *attempt) lasting() []toolcall.Record {
	return slices.DeleteFunc(a.records(), func(call toolcall.Record) bool {
		path := tasks.ArgumentsOf(call).Path
		return call.Effect == toolcall.Write && call.Outcome == toolcall.OK && path != "" && !a.FileExists(a.lease.Chat, path)
	})
}

func (a *attempt) modelFailed(err error) *tasks.Result {
	p, kind := a.phrases(), kindOf(err)
	line := p.ModelDown
	if errors.Is(err, errOutOfTime) {
		line = p.OutOfTime
	} else if kind == llm.Refused {
		line = p.ModelRefused
	}
	result := a.giveUp(line, err)
	result.Once = a.onceIfLasting(kind)
	result.Trouble = tasks.Trouble{Name: "model " + string(kind), Notice: func(p *configs.Phrases) string {
		return fmt.Sprintf(p.ModelNotice, p.Causes[kind], a.lease.ID)
	}}
	return result
}

// onceIfLasting spares a group the same notice for each asker, while only the owner can mend the cause.
func (a *attempt) onceIfLasting(kind llm.Kind) tasks.Once {
	if a.lease.Direct || len(a.calls) > 0 || kind != llm.NoBalance && kind != llm.BadKey {
		return tasks.Once{}
	}
	return tasks.Once{Name: "no model in " + string(a.lease.Chat), Until: time.Now().Add(noticeLasts)}
}

func (a *attempt) judgeFailed(err error) *tasks.Result {
	result := a.giveUp(a.phrases().NoVerdict, fmt.Errorf("the judge gave no verdict: %w", err))
	result.Once = a.onceIfLasting(kindOf(err))
	result.Trouble = tasks.Trouble{Name: "judge", Notice: func(p *configs.Phrases) string {
		if errors.Is(err, verify.ErrIncoherent) {
			return fmt.Sprintf(p.JudgeNotice, p.Incoherent, a.lease.ID)
		}
		return fmt.Sprintf(p.JudgeNotice, p.Causes[kindOf(err)], a.lease.ID)
	}}
	return result
}

// kindOf counts a call that used up the task's time as an outage.
func kindOf(err error) llm.Kind {
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return failure.Kind
	}
	return llm.Outage
}

// withheld ends a task whose repairs have run out. It says which of the last
// draft's claims the log does not back, without repeating any of them.
func (a *attempt) withheld() *tasks.Result {
	p, findings := a.phrases(), a.last().Findings
	var notDone, details []string
	lead := p.NoAnswer
	for _, finding := range findings {
		details = append(details, finding.Detail)
		if finding.Kind != verify.NotAnAnswer {
			lead = p.Unconfirmed
		}
		if line, ok := p.NotDone[finding.Effect]; ok && !slices.Contains(notDone, line) && !a.mayHaveDone(finding.Effect) {
			notDone = append(notDone, line)
		}
	}
	if len(notDone) == 0 && slices.ContainsFunc(findings, func(f verify.Finding) bool { return f.Kind == verify.UnsourcedLink }) {
		lead += p.Space + p.NoSource
	}
	line := strings.Join(append(notDone, lead), p.Space)
	return a.giveUp(line, fmt.Errorf("the verifier failed %d drafts; the last: %s", maxRepairs+1, strings.Join(details, " ")))
}

// mayHaveDone reports whether a flat "it was not done" could be untrue.
func (a *attempt) mayHaveDone(effect toolcall.Effect) bool {
	return slices.ContainsFunc(a.lasting(), func(c toolcall.Record) bool {
		return c.Effect == effect && (c.Outcome == toolcall.OK || c.Outcome == toolcall.Interrupted)
	})
}
