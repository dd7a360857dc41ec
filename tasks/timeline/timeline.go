// Package timeline words a task's trail as plain text, for the terminal and for read_task.
package timeline

import (
	"fmt"
	"strings"
	"time"

	"reins/configs"
	"reins/gates/verify"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/tasks"
)

const shownOutput = 600 // characters of a call's arguments or output; --json has all

type trailPage struct {
	strings.Builder
	zone *time.Location
}

// Text gives every step, call, approval and letter in order.
func Text(t tasks.Trail, zone *time.Location) string {
	page := &trailPage{zone: zone}
	fmt.Fprintf(page, "Task %d: %s, in %s, %s\n\n", t.ID, t.Status, t.Chat, t.CreatedAt.In(zone).Format("2006-01-02 MST"))
	page.event(t.CreatedAt, "request from "+t.SenderName, t.Request)
	for _, step := range t.Steps {
		if step.Kind == tasks.TrimmedStep {
			fmt.Fprintf(page, "\nThis trail was trimmed on %s (memory.trail_days): earlier drafts, long outputs and deliveries are gone.\n\n", step.At.In(zone).Format(time.DateOnly))
			continue
		}
		page.step(step)
		for _, call := range t.Calls {
			if call.Step == step.Seq {
				page.approvals(t.Approvals, call)
				page.call(call)
			}
		}
	}
	if !t.EndedAt.IsZero() {
		title := string(t.Status)
		if t.Status == tasks.Done && !t.Achieved {
			title += ", but not achieved"
		}
		page.event(t.EndedAt, title, t.Cause)
	}
	for _, letter := range t.Letters {
		title := "reply: " + string(letter.Status)
		if letter.Status == tasks.Held {
			title += ", not delivered (" + letter.Cause + ")"
		} else if letter.Cause != "" {
			title += fmt.Sprintf(" (failed tries: %d; the last: %s)", letter.Failures, letter.Cause)
		}
		page.event(letter.EndedAt, title, letter.Text)
	}
	return page.String()
}

func (p *trailPage) step(step tasks.Step) {
	title := string(step.Kind)
	var lines []string
	if step.Verdict != "" {
		title += ": " + string(step.Verdict)
	}
	title += usageText(step.Usage)
	if step.Message != nil {
		lines = append(lines, verify.Clean(step.Message.Content))
	}
	if r := step.Round; r != nil {
		title += fmt.Sprintf(": stage %d, %s", r.Stage+1, r.Next)
		lines = append(lines, strings.TrimSpace(strings.ReplaceAll(tasks.CriteriaText(configs.PhrasesIn(chat.English), r.Unmet), "\n- ", "\nnot met: ")))
	}
	if step.Text != "" {
		lines = append(lines, step.Text)
	}
	if room := step.Room; room != nil {
		lines = append(lines, fmt.Sprintf("outputs are cut through step %d, and turns are gone through step %d", room.CutThrough, room.GoneThrough), room.Summary)
	}
	for _, claim := range step.Claims {
		if by := claim.BackedBy; claim.Fault == "" {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %q: backed by %s %s %s", claim.Kind, clip.Line(claim.Text, 80), by.From, by.ID, by.Tool)))
		}
	}
	for _, f := range step.Findings {
		if f.Claim != "" {
			f.Detail = fmt.Sprintf("%q: %s", f.Claim, f.Detail)
		}
		lines = append(lines, string(f.Kind)+": "+f.Detail)
	}
	p.event(step.At, title, strings.Join(lines, "\n"))
}

func usageText(calls ...llm.Usage) (text string) {
	for _, u := range calls {
		cost := ""
		if u.Cost > 0 {
			cost = fmt.Sprintf(", costing %.4f", float64(u.Cost)/1e6)
		}
		if u.Model != "" {
			text += fmt.Sprintf(" (%s: %d tokens in, %d of them cached, %d out%s)", u.Model, u.Input, u.Cached, u.Output, cost)
		}
	}
	return text
}

func (p *trailPage) approvals(all []tasks.Approval, call tasks.Call) {
	for _, a := range all {
		if a.Step != call.Step || a.Position != call.Position {
			continue
		}
		p.event(a.CreatedAt, fmt.Sprintf("asked the owner: request %d", a.ID), "")
		if a.Status != tasks.Undecided {
			p.event(a.DecidedAt, strings.TrimSuffix(fmt.Sprintf("request %d: %s by %s", a.ID, a.Status, a.DecidedBy), " by "), a.Remark)
		}
	}
}

func (p *trailPage) call(call tasks.Call) {
	title := fmt.Sprintf("%s %s: %s", call.Tool, clip.Line(call.Args, shownOutput), call.Outcome) + usageText(call.Usage...)
	p.event(call.StartedAt, title, clip.Middle(call.Output, shownOutput))
}

func (p *trailPage) event(at store.Time, title, body string) {
	clock := ""
	if !at.IsZero() {
		clock = at.In(p.zone).Format(time.TimeOnly)
	}
	fmt.Fprintf(p, "%-8s  %s\n", clock, title)
	for line := range strings.Lines(body) {
		fmt.Fprintf(p, "%12s%s\n", "", strings.TrimSuffix(line, "\n"))
	}
}
