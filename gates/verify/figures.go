package verify

import (
	"slices"
	"strings"

	"reins/gates/verify/quantity"
)

// maxOperands bounds the arithmetic that is tried. With more figures than
// this, nearly anything follows from two of them.
const maxOperands = 40

type sourcedFigure struct {
	quantity.Figure
	in *source
}

// checkFigures reports a figure that stands where a result has another: it has
// the same unit or label, and neither rounding nor arithmetic explains it.
func (d *detailCheck) checkFigures(sentence []token) {
	for clause := range pieces(sentence, comma) {
		start, end := d.draft.span(clause)
		text := d.draft.lower[start:end]
		for f := range quantity.Figures(text) {
			at := slices.IndexFunc(clause, func(t token) bool { return t.end > start+f.Start })
			if t := clause[at]; !f.IsAmount() || f.IsSmallCount() || t.is(inCode|quoted|isFile|isLink|bullet) || isID(d.draft.lower[t.start:t.end]) {
				continue
			}
			if !d.maySearch() {
				return
			}
			if hintsIn(clause)&roughly != 0 || strings.HasSuffix(text[:f.Start], "~") || strings.HasPrefix(text[f.End:], "+") {
				f = f.Loosened()
			}
			claim := Claim{Start: start + f.Start, End: start + f.End, Kind: Figure}
			if in := d.sourceOf(f); in != nil {
				d.record(claim, ruling{source: in.Source})
				continue
			}
			isWorkedOut := hintsIn(sentence)&computes != 0 || rolesIn(clause)&(modal|negation) != 0 || hintsIn(d.request.tokens)&computes != 0 && hintsIn(sentence)&sourced == 0
			if rival := d.rivalOf(f, f.Lead(text)); rival != nil && !isWorkedOut {
				d.record(claim, faulted(UnsourcedDetail, "No result holds this figure. The log shows: %q. Use the source's figure, or show how yours follows from it.",
					brief(strings.ToValidUTF8(rival.in.text[max(0, rival.Start-40):min(len(rival.in.text), rival.End+40)], ""))))
			}
		}
	}
}

func (d *detailCheck) sourceOf(f quantity.Figure) *source {
	if d.figures == nil {
		d.figures = []sourcedFigure{}
		for i, s := range d.texts() {
			for g := range quantity.Figures(s.text) {
				d.figures = append(d.figures, sourcedFigure{g, &d.texts()[i]})
			}
		}
	}
	for _, g := range d.figures {
		if f.Rounds(g.Value) && (g.IsAmount() || f.Unit != "%") {
			return g.in
		}
	}
	return nil
}

// rivalOf returns the figure of a result that f takes the place of, if nothing explains f.
func (d *detailCheck) rivalOf(f quantity.Figure, lead string) (rival *sourcedFigure) {
	var all, near []quantity.Figure
	for i, g := range d.figures {
		if !g.IsAmount() {
			continue
		}
		if f.Restates(g.Figure) {
			return nil
		}
		isBareResult := len(strings.TrimSuffix(g.in.text, "\nexit status 0")) <= g.End-g.Start+1
		isRival := g.in.isResult && (f.Unit != "" && g.Unit == f.Unit || lead != "" && g.Lead(g.in.text) == lead && (g.Unit == "" || f.Unit == "") || isBareResult)
		if isRival && rival == nil {
			rival = &d.figures[i]
		}
		if len(all) <= maxOperands && g.Value != 0 {
			all = append(all, g.Figure)
		}
		if len(near) <= maxOperands && (isRival || strings.Contains(d.draft.lower, g.in.text[g.Start:g.End]) && g.Value > 1) {
			near = append(near, g.Figure)
		}
	}
	if len(all) > maxOperands {
		all = near
	}
	if rival == nil || len(all) > maxOperands || f.FollowsFrom(all) || slices.ContainsFunc(d.texts(), func(s source) bool { return f.IsSpelledIn(s.text) }) {
		return nil
	}
	return rival
}
