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

// advised adds advice for an asker. A job has none, and a sub-agent's parent decides for itself.
func (a *attempt) advised(line, advice string) string {
	if a.lease.Kind != tasks.Answer {
		return line
	}
	return line + a.phrases().Space + advice
}

func (a *attempt) account() string {
	return tasks.Account(a.phrases(), slices.Concat(a.lasting(), a.delegated), a.scene.said)
}

// brokenOff ends a task whose breaker has tripped, after any verified draft of what it found.
func (a *attempt) brokenOff(found string) *tasks.Result {
	p := a.phrases()
	line := p.Numbered(p.Stuck, a.lease.ID)
	if a.lease.Kind == tasks.Answer {
		line = p.Stuck + p.Space + fmt.Sprintf(p.HowToRetry, a.lease.ID)
	}
	reply := strings.TrimSpace(found + "\n\n" + line + a.account())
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
		return call.Effect == toolcall.Write && call.Outcome == toolcall.OK && path != "" && !a.FileExists(a.lease.Workspace(), path)
	})
}

func (a *attempt) modelFailed(err error) *tasks.Result {
	p, kind := a.phrases(), llm.KindOf(err)
	line := a.advised(p.ModelDown, p.AskLater)
	switch {
	case errors.Is(err, errOutOfTime):
		line = p.OutOfTime
	case kind == llm.Overflow:
		line = p.OutOfRoom
	case kind.IsAboutTheRequest():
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
	if a.lease.Direct || len(a.calls) > 0 || kind != llm.NoBalance && kind != llm.BadKey && kind != llm.NoModel {
		return tasks.Once{}
	}
	return tasks.Once{Name: "no model in " + string(a.lease.Chat), Until: time.Now().Add(noticeLasts)}
}

func (a *attempt) judgeFailed(err error) *tasks.Result {
	result := a.giveUp(a.advised(a.phrases().NoVerdict, a.phrases().AskLater), fmt.Errorf("the judge gave no verdict: %w", err))
	result.Once = a.onceIfLasting(llm.KindOf(err))
	result.Trouble = tasks.Trouble{Name: "judge", Notice: func(p *configs.Phrases) string {
		if errors.Is(err, verify.ErrIncoherent) {
			return fmt.Sprintf(p.JudgeNotice, p.Incoherent, a.lease.ID)
		}
		return fmt.Sprintf(p.JudgeNotice, p.Causes[llm.KindOf(err)], a.lease.ID)
	}}
	return result
}
