package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reins/gates/verify"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/tasks"
)

const claimShown, claimsOfASource = 50, 6

func readWhy(c *call, typed string) (action, error) {
	n, ok := number(typed)
	if !ok && typed != "" {
		return nil, nil
	}
	return func() (string, error) {
		answer, found, err := memory.AnswerFor(c.tx, c.m, n)
		if !found {
			return c.p.NoAnswerYet, err
		}
		trail, _, err := tasks.TrailOf(c.tx, answer)
		children, failed := tasks.Children(c.tx, answer)
		for _, child := range children {
			calls, childErr := tasks.Calls(c.tx, child.ID)
			trail.Calls, failed = append(trail.Calls, calls...), cmp.Or(failed, childErr)
		}
		return c.why(trail), cmp.Or(err, failed)
	}, nil
}

// why quotes only the draft that was sent, never one that was withheld.
func (c *call) why(t tasks.Trail) string {
	lead, rejected := c.p.OwnWords, 0
	var claims []string
	for _, step := range t.Steps {
		switch {
		case step.Verdict == verify.Fail:
			rejected++
		case step.Verdict == verify.Pass && t.Status != tasks.Cancelled:
			if lead, claims = c.p.CheckedByCode, c.backing(t, step.Claims); step.Judged {
				lead = c.p.CheckedByBoth
			}
		}
	}
	lines := []string{fmt.Sprintf(lead, t.ID)}
	if rejected > 0 {
		lines[0] += c.p.Space + fmt.Sprintf(c.p.Redone, rejected)
	}
	var log []string
	for _, call := range t.Calls {
		log = append(log, c.describe(t, call.Record))
	}
	if len(log)+len(claims) == 0 && lead != c.p.OwnWords {
		lines = append(lines, c.p.NoTools)
	}
	return strings.TrimSpace(strings.Join(slices.Concat(lines, c.listed(c.p.Backed, claims), c.listed(c.p.Log, slices.Compact(log))), "\n"))
}

// backing has a line for each source, with the claims that rest on it. A figure within a sentence on that line is not repeated.
func (c *call) backing(t tasks.Trail, claims []verify.Claim) (lines []string) {
	var sources []string
	quotes, latest := map[string][]string{}, map[string]verify.Claim{}
	for _, claim := range claims {
		source := map[verify.Origin]string{verify.FromTalk: c.p.FromTalk, verify.FromEarlier: c.p.FromEarlier, verify.FromState: c.p.FromState}[claim.BackedBy.From]
		if i := slices.IndexFunc(t.Calls, func(call tasks.Call) bool { return call.ID == claim.BackedBy.ID }); i >= 0 && claim.BackedBy.From == verify.FromCall {
			source = tasks.Describe(c.p, t.Calls[i].Record, []string{t.Request})
		}
		quote := literal.Span(clip.Line(claim.Text, claimShown))
		if source == "" || slices.Contains(quotes[source], quote) || claim.End > 0 && claim.End <= latest[source].End {
			continue
		}
		if quotes[source] == nil {
			sources = append(sources, source)
		}
		quotes[source], latest[source] = append(quotes[source], quote), claim
	}
	for _, source := range sources {
		lines = append(lines, strings.Join(c.p.Some(quotes[source], claimsOfASource), c.p.Comma)+" ← "+source)
	}
	return lines
}

// describe adds the address of a page that was really read.
func (c *call) describe(t tasks.Trail, call toolcall.Record) string {
	if address := tasks.ArgumentsOf(call).URL; call.Effect == toolcall.Fetch && call.Outcome == toolcall.OK && address != "" {
		return fmt.Sprintf(c.p.Deeds[call.Effect], " "+literal.Span(clip.Line(address, 200)))
	}
	return tasks.Describe(c.p, call, []string{t.Request})
}
