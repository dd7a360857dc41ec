package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reins/configs"
	"reins/internal/toolcall"
)

const (
	accountLines = 5
	ledgerItems  = 3
)

// Account lists what the log shows, one line for each distinct thing and those
// with an effect first. It is empty if nothing was called. Said is what people
// wrote in the chat.
func Account(p *configs.Phrases, calls []toolcall.Record, said []string) string {
	calls = withEffect(calls)
	var lines []string
	for _, looks := range []bool{false, true} {
		for _, call := range calls {
			if call.Effect.OnlyLooks() == looks {
				lines = append(lines, Describe(p, call, said))
			}
		}
	}
	var text strings.Builder
	for _, line := range condensed(p, lines, accountLines) {
		text.WriteString("\n- " + line)
	}
	return text.String()
}

func withEffect(calls []toolcall.Record) []toolcall.Record {
	return slices.DeleteFunc(slices.Clone(calls), func(c toolcall.Record) bool { return c.Effect == toolcall.Load })
}

// ledger sorts a stopped task's calls into done, failed, interrupted and not started.
func ledger(p *configs.Phrases, calls []toolcall.Record, said []string) string {
	if calls = withEffect(calls); len(calls) == 0 {
		return p.Space + p.NothingDone
	}
	jobs := map[toolcall.Outcome][]string{}
	for _, call := range calls {
		if call.Outcome == toolcall.Denied {
			call.Outcome = toolcall.NotRun
		}
		_, job := wordsFor(p, call, said)
		jobs[call.Outcome] = append(jobs[call.Outcome], job)
	}
	var text strings.Builder
	for _, outcome := range []toolcall.Outcome{toolcall.OK, toolcall.Failed, toolcall.Interrupted, toolcall.NotRun} {
		if items := jobs[outcome]; len(items) > 0 {
			shown := withEachVerbOnce(condensed(p, items, ledgerItems))
			if len(shown) == 1 { // the line has the count already
				shown = items[:1]
			}
			fmt.Fprintf(&text, "\n- "+p.Ledger[outcome], len(items), strings.Join(shown, p.Comma))
		}
	}
	return text.String()
}

// withEachVerbOnce makes "save a file `a`, `b`" of "save a file `a`, save a file `b`".
func withEachVerbOnce(jobs []string) []string {
	var before string
	for i, job := range jobs {
		verb, name, named := strings.Cut(job, " `")
		if named && verb == before {
			jobs[i] = "`" + name
		}
		before = verb
	}
	return jobs
}

// condensed gives each distinct line once, and about limit of them.
func condensed(p *configs.Phrases, all []string, limit int) (lines []string) {
	times := map[string]int{}
	for _, line := range all {
		if times[line]++; times[line] == 1 {
			lines = append(lines, line)
		}
	}
	if len(lines) > limit+1 {
		lines = p.Some(lines, limit)
	}
	for i, line := range lines {
		if times[line] > 1 {
			lines[i] += fmt.Sprintf(p.Times, times[line])
		}
	}
	return lines
}

// Describe is one line on a call, in the bot's own words.
func Describe(p *configs.Phrases, call toolcall.Record, said []string) string {
	deed, job := wordsFor(p, call, said)
	switch {
	case call.Outcome != toolcall.OK:
		return fmt.Sprintf(p.Tried, job) + fmt.Sprintf(p.Because, cmp.Or(p.Reasons[call.Reason], p.Outcomes[call.Outcome], p.Outcomes[toolcall.NotRun]))
	case call.Output == toolcall.NoResults:
		return deed + fmt.Sprintf(p.Because, p.FoundNothing)
	}
	return deed
}

func wordsFor(p *configs.Phrases, call toolcall.Record, said []string) (deed, job string) {
	effect := call.Effect
	if own, has := p.ByTool[call.Tool]; has {
		return own.Deed, own.Job
	}
	if _, known := p.Deeds[effect]; !known {
		effect = toolcall.Other
	}
	name := target(call, said)
	return fmt.Sprintf(p.Deeds[effect], name), fmt.Sprintf(p.Jobs[effect], name)
}
