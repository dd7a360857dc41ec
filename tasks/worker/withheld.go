package worker

import (
	"fmt"
	"slices"
	"strings"

	"reins/gates/verify"
	"reins/internal/llm"
	"reins/internal/toolcall"
	"reins/tasks"
)

// trimDraft makes a last draft of the supported part of the one before, and of
// what was left out. It reports false if there is no such part, or it has had its turn.
func (a *attempt) trimDraft() bool {
	step, findings, p := a.lastOf(tasks.DraftStep), a.last().Findings, a.phrases()
	kept, dropped := verify.Supported(draftOf(step), findings)
	if step.Trimmed || kept == "" {
		return false
	}
	counted := p.LeftOut
	if len(dropped) == 1 {
		counted = p.LeftOutOne
	}
	leftOut := append(a.shortfalls(findings), p.Numbered(fmt.Sprintf(counted, len(dropped)), a.lease.ID))
	text := kept + "\n\n" + strings.Join(leftOut, p.Space)
	a.add(tasks.Step{Kind: tasks.DraftStep, StepBody: tasks.StepBody{Trimmed: true, Message: &llm.Message{Role: llm.Assistant, Content: text}}})
	return true
}

// withheld ends a task whose repairs have run out.
func (a *attempt) withheld() *tasks.Result {
	p, verdict := a.phrases(), a.last()
	if a.lastOf(tasks.DraftStep).Trimmed {
		verdict = a.steps[len(a.steps)-3]
	}
	var details []string
	for _, finding := range verdict.Findings {
		details = append(details, finding.Detail)
	}
	lines := a.shortfalls(verdict.Findings)
	faults := slices.DeleteFunc(slices.Clone(verdict.Findings), func(f verify.Finding) bool { return f.Kind == verify.NotAnAnswer })
	switch {
	case len(faults) == 0:
		lines = append(lines, a.advised(p.NoAnswer, p.AskAgain))
	case len(lines) == 0:
		lines = append(lines, p.Unconfirmed)
	case slices.ContainsFunc(faults, a.leavesAQuestionOpen):
		lines = append(lines, p.Withheld)
	}
	line := strings.Join(lines, p.Space)
	return a.giveUp(line, fmt.Errorf("the verifier failed %d drafts; the last: %s", maxRepairs+1, strings.Join(details, " ")))
}

// leavesAQuestionOpen is false where the finding's line is an answer in itself, as "The reminder was not set" is.
func (a *attempt) leavesAQuestionOpen(f verify.Finding) bool {
	return a.shortfall(f) != a.phrases().NotDone[f.Effect] || a.shortfall(f) == "" || f.Effect == toolcall.Search || f.Effect == toolcall.Read
}

// shortfalls says which of a draft's claims the log does not back, without repeating any of them.
func (a *attempt) shortfalls(findings []verify.Finding) (lines []string) {
	for _, finding := range findings {
		if line := a.shortfall(finding); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (a *attempt) shortfall(f verify.Finding) string {
	line := a.phrases().Shortfalls[string(f.Kind)]
	if line == "" && !a.mayHaveDone(f.Effect) {
		return a.phrases().NotDone[f.Effect]
	}
	return line
}

// mayHaveDone reports whether a flat "it was not done" could be untrue.
func (a *attempt) mayHaveDone(effect toolcall.Effect) bool {
	return slices.ContainsFunc(a.lasting(), func(c toolcall.Record) bool {
		ranAndFailed := effect == toolcall.Exec && c.Outcome == toolcall.Failed
		return c.Effect == effect && (c.Outcome == toolcall.OK || c.Outcome == toolcall.Interrupted || ranAndFailed)
	})
}
