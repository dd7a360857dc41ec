package worker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/configs"
	"reins/gates/verify"
	"reins/internal/llm"
	"reins/internal/toolcall"
	"reins/tasks"
)

func (a *attempt) phrases() configs.Phrases { return configs.PhrasesIn(a.lease.Language) }

// giveUp ends the task with one line of the bot's own, and what the log shows.
func (a *attempt) giveUp(line string, cause error) *tasks.Result {
	p := a.phrases()
	reply := line + p.Space + fmt.Sprintf(p.Task, a.lease.ID) + account(p, a.standing(), a.said())
	return &tasks.Result{Status: tasks.Failed, Reply: reply, Cause: cause.Error()}
}

// standing is the log without the writes whose file is not there.
func (a *attempt) standing() []toolcall.Record {
	return slices.DeleteFunc(a.records(), func(call toolcall.Record) bool {
		path := argumentsOf(call).Path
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
	result.Trouble = tasks.Trouble{Name: "model " + string(kind), Notice: fmt.Sprintf(p.ModelNotice, p.Causes[kind], a.lease.ID)}
	return result
}

func (a *attempt) judgeFailed(err error) *tasks.Result {
	p := a.phrases()
	cause := p.Causes[kindOf(err)]
	if errors.Is(err, verify.ErrIncoherent) {
		cause = p.Incoherent
	}
	result := a.giveUp(p.NoVerdict, fmt.Errorf("the judge gave no verdict: %w", err))
	result.Trouble = tasks.Trouble{Name: "judge", Notice: fmt.Sprintf(p.JudgeNotice, cause, a.lease.ID)}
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
	return slices.ContainsFunc(a.standing(), func(c toolcall.Record) bool {
		return c.Effect == effect && (c.Outcome == toolcall.OK || c.Outcome == toolcall.Interrupted)
	})
}
