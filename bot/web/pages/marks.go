package pages

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/gates/verify"
)

// point is something that the verifier said of a draft: a claim that holds, or a finding.
type point struct {
	start, end int // in the draft; equal if it is about no part
	backedBy   verify.Source
	finding    verify.Finding
}

func (p point) tone() tone {
	if p.finding.Kind != "" {
		return bad
	}
	return good
}

// pointsOf lists a report's points in the draft's order. Erasing may have
// changed the draft since, so a place is used only if it still holds its words.
func pointsOf(draft string, report verify.Report) (points []point) {
	place := func(start, end int, words string) (int, int) {
		isCut := func(at int) bool { return at == len(draft) || utf8.RuneStart(draft[at]) }
		opening, _, _ := strings.Cut(strings.TrimSpace(words), " ")
		opening, _, _ = strings.Cut(opening, "…")
		if start < 0 || start >= end || end > len(draft) || !isCut(start) || !isCut(end) || !strings.Contains(draft[start:end], opening) {
			return len(draft), len(draft)
		}
		return start, end
	}
	for _, claim := range report.Claims {
		p := point{backedBy: claim.BackedBy}
		if p.start, p.end = place(claim.Start, claim.End, claim.Text); claim.Fault == "" && p.start < p.end && !slices.Contains(points, p) {
			points = append(points, p)
		}
	}
	for _, finding := range report.Findings {
		p := point{finding: finding}
		p.start, p.end = place(finding.Start, finding.End, finding.Claim)
		points = append(points, p)
	}
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(b.start, a.start)) })
	return points
}

// marked is the draft, with each point's words marked and numbered. Where two overlap, the fault shows.
func marked(draft string, points []point) (nodes g.Group) {
	cuts := []int{0, len(draft)}
	for _, p := range points {
		cuts = append(cuts, p.start, p.end)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i, end := range cuts[1:] {
		text, colour := g.Text(draft[cuts[i]:end]), plain
		var numbers g.Group
		for n, p := range points {
			if p.start <= cuts[i] && end <= p.end && colour != bad {
				colour = p.tone()
			}
			if p.end == end && p.start < end {
				numbers = append(numbers, numeral(n, p))
			}
		}
		if colour != plain {
			text = h.Mark(h.Class(string(colour)), text)
		}
		nodes = append(nodes, text, numbers)
	}
	return nodes
}

func numeral(index int, p point) g.Node {
	return h.Span(h.Class("numeral "+string(p.tone())), g.Textf("%d", index+1))
}
