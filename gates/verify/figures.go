package verify

import (
	"slices"
	"strings"

	"reins/gates/verify/quantity"
)

// maxOperands bounds the arithmetic that is tried. With more figures than
// this, nearly anything follows from two of them.
const maxOperands = 40

// rivalReach is how many bytes around a source's figure say what it is about.
const rivalReach = 120

// statedFigure is a figure in the draft, with what the evidence has shown of it so far.
type statedFigure struct {
	quantity.Figure
	lead        string
	sentence    []token
	opens       bool          // the sentence is the draft's first
	isWorkedOut bool          // by its own account
	otherEnd    *statedFigure // of a change such as "from 18% to 4%"

	source     *source
	isExact    bool // its source has it as a percentage too
	isRestated bool
	rivals     []sourcedFigure // figures of results that have its unit or label
}

type sourcedFigure struct {
	quantity.Figure
	in *source
}

func (g sourcedFigure) written() string { return g.in.text[g.Start:g.End] }

func (g sourcedFigure) around(reach int) string {
	return strings.ToValidUTF8(g.in.text[max(0, g.Start-reach):min(len(g.in.text), g.End+reach)], "")
}

// isPercentage includes both ends of "10-40%".
func (g sourcedFigure) isPercentage() bool {
	rest := g.in.text[g.End:min(len(g.in.text), g.End+len(" to 99.9%"))]
	return g.Unit == "%" || strings.HasPrefix(strings.TrimLeft(rest, "0123456789.-–~ to到至"), "%")
}

// isWholeResult reports whether g is all that a command such as wc printed.
func (g sourcedFigure) isWholeResult() bool {
	rest := strings.TrimSuffix(g.in.text[g.End:], "\nexit status 0")
	return g.Start == 0 && g.Value > 1 && len(rest) < 60 && !strings.ContainsAny(rest, "0123456789")
}

// noteFigures collects a sentence's figures for checkFigures.
func (d *detailCheck) noteFigures(sentence []token) {
	hints, opens := hintsIn(sentence), sentence[0] == d.draft.tokens[0]
	for clause := range pieces(sentence, comma) {
		start, end := d.draft.span(clause)
		text, at := d.draft.lower[start:end], 0
		isWorkedOut := hints&computes != 0 || rolesIn(clause)&(modal|negation) != 0 || d.request.hints&totals != 0 && hints&sourced == 0
		var previous *statedFigure
		for f := range quantity.Figures(text) {
			for clause[at].end <= start+f.Start {
				at++
			}
			if t := clause[at]; !f.IsAmount() || t.is(inCode|quoted|isFile|isLink|bullet) || isID(d.draft.lower[t.start:t.end]) {
				continue
			}
			if f.IsSmallCount() {
				if f.Value > 1 && len(d.counts) < maxOperands {
					d.counts = append(d.counts, f)
				}
				continue
			}
			if !d.maySearch() {
				return
			}
			if isRough(clause, at) || strings.HasSuffix(text[:f.Start], "~") || strings.HasPrefix(text[f.End:], "+") {
				f = f.Loosened()
			}
			lead, isRemainder := f.Lead(text), endsWithCue(text[:f.Start], largerUnits)
			before := text[:f.Start]
			f.Start, f.End = start+f.Start, start+f.End
			stated := &statedFigure{Figure: f, lead: lead, sentence: sentence, opens: opens, isWorkedOut: isWorkedOut || isRemainder}
			stated.pairWith(previous, before)
			d.figures, previous = append(d.figures, stated), stated
		}
	}
}

// checkFigures reports a figure that stands where a result has another: it has
// the same unit or label, and neither rounding nor arithmetic explains it.
func (d *detailCheck) checkFigures() {
	if len(d.figures) == 0 {
		return
	}
	amounts := d.readFigures()
	for _, f := range d.figures {
		claim := Claim{Start: f.Start, End: f.End, Kind: Figure}
		if strings.HasPrefix(d.draft.text[f.End:], "%") {
			claim.End++
		}
		if f.source != nil && !f.mustBeExact() {
			d.record(claim, ruling{source: f.source.Source})
		} else if rival, found := d.displaced(f); found && !d.explains(f, amounts) {
			d.record(claim, faulted(UnsourcedDetail, "No result holds this figure. The log shows: %q. "+
				"Use the source's figure, or show how yours follows from it.", brief(rival.around(40))))
		}
	}
}

// pairWith joins f to the figure before it, if the two are the ends of a change in a percentage.
func (f *statedFigure) pairWith(previous *statedFigure, before string) {
	if previous != nil && previous.Unit == "%" && f.Unit == "%" && endsWithCue(before, changeWords) {
		f.otherEnd, previous.otherEnd = previous, f
	}
}

// mustBeExact reports whether f lacks the percentage that it needs: where one
// end of a change is copied from a source, the other is not worked out.
func (f *statedFigure) mustBeExact() bool {
	return !f.isExact && f.otherEnd != nil && f.otherEnd.isExact
}

// readFigures goes through the evidence once, or until every figure has a
// source. It returns the first amounts that it saw.
func (d *detailCheck) readFigures() (amounts []quantity.Figure) {
	open := slices.Clone(d.figures)
	for i := range d.texts() {
		in := &d.texts()[i]
		for g := range quantity.Figures(in.text) {
			if open = slices.DeleteFunc(open, func(f *statedFigure) bool { return f.compare(sourcedFigure{g, in}) }); len(open) == 0 {
				return nil
			}
			if g.IsAmount() && g.Value != 0 && len(amounts) <= maxOperands {
				amounts = append(amounts, g)
			}
		}
	}
	return amounts
}

// compare notes what g shows of f, and reports whether it is f's source.
func (f *statedFigure) compare(g sourcedFigure) bool {
	if f.Rounds(g.Value) {
		f.isExact = f.Unit == "%" && g.isPercentage()
		if f.isExact || f.Unit != "%" {
			f.source = g.in
			return true
		}
		if f.source == nil && g.MayBePercentage() {
			f.source = g.in // until a better one turns up
		}
	}
	if !g.IsAmount() || f.isRestated || len(f.rivals) > maxOperands {
		return false
	}
	f.isRestated = f.Restates(g.Figure)
	hasSameLabel := false
	if g.Unit == "" || f.Unit == "" { // as in "price: 5", or "lines: 5" for "5 lines"
		label := g.Lead(g.in.text)
		hasSameLabel = label != "" && (label == f.lead || strings.TrimSuffix(label, "s") == f.Unit)
	}
	if g.in.isResult && (f.Unit != "" && g.Unit == f.Unit || hasSameLabel || g.isWholeResult()) {
		f.rivals = append(f.rivals, g)
	}
	return false
}

// displaced finds the figure of a result that the draft leaves out, where it
// gives f about the same thing. A figure on another subject may be general knowledge.
func (d *detailCheck) displaced(f *statedFigure) (rival sourcedFigure, found bool) {
	start, end := d.draft.span(f.sentence)
	isTied := f.opens || hintsIn(f.sentence)&sourced != 0 || slices.ContainsFunc(d.figures, func(other *statedFigure) bool {
		return other.source != nil && other.sentence[0] == f.sentence[0]
	})
	for _, g := range f.rivals {
		if !mentionsName(d.draft.lower, g.written()) && (isTied || sharesWord(d.draft.lower[start:end], g.around(rivalReach), "")) {
			return g, true
		}
	}
	return rival, false
}

// explains reports whether f may be an honest result of the evidence's figures.
func (d *detailCheck) explains(f *statedFigure, amounts []quantity.Figure) bool {
	if f.isWorkedOut || f.isRestated || len(f.rivals) > maxOperands {
		return true
	}
	if f.mustBeExact() {
		return false
	}
	if (hintsIn(f.sentence)|d.request.hints)&multiplies != 0 && d.isMultiple(f) {
		return true
	}
	if len(amounts) > maxOperands { // then only those that bear on f, or that the draft uses
		amounts = nil
		for _, g := range f.rivals {
			amounts = append(amounts, g.Figure)
		}
		for _, other := range d.figures {
			if other.source != nil {
				amounts = append(amounts, other.Figure)
			}
		}
	}
	return f.FollowsFrom(slices.Concat(amounts, d.counts)) || slices.ContainsFunc(d.texts(), func(s source) bool { return f.IsSpelledIn(s.text) })
}

// isMultiple reports whether f is a few times a result's figure, alone or times a count in the request.
func (d *detailCheck) isMultiple(f *statedFigure) bool {
	counts := slices.Collect(quantity.Figures(d.request.lower[:min(len(d.request.lower), minPastedBytes)]))
	return slices.ContainsFunc(f.rivals, func(g sourcedFigure) bool {
		return f.IsMultipleOf(g.Value) || slices.ContainsFunc(counts, func(n quantity.Figure) bool { return f.IsMultipleOf(g.Value * n.Value) })
	})
}

// isRough reports whether "about" stands before a figure, or 左右 after it.
func isRough(clause []token, at int) bool {
	after := clause[at:min(len(clause), at+4)]
	return hintsIn(clause[max(0, at-2):at])&roughly != 0 || slices.ContainsFunc(after, func(t token) bool { return t.is(han) && t.hints(roughly) })
}

// checkTimes reports a time or date that a short source gives otherwise.
func (d *detailCheck) checkTimes(sentence []token) {
	start, end := d.draft.span(sentence)
	text := d.draft.lower[start:end]
	if !strings.ContainsAny(text, "0123456789") || hintsIn(sentence)&(computes|roughly) != 0 ||
		rolesIn(sentence)&(modal|negation|suppose|isLink|inCode) != 0 || !d.maySearch() {
		return
	}
	var results, all []string
	for _, s := range d.texts() {
		if all = append(all, s.text); s.isResult {
			results = append(results, s.text)
		}
	}
	if said := quantity.Said(fold(text)); !said.AreAmong(results) && !said.AreAmong(all) {
		d.record(Claim{Start: start, End: end, Kind: Figure}, faulted(UnsourcedDetail,
			"No result holds this time or date. The log shows: %q. Use the source's, or show how yours follows from it.", brief(strings.Join(results, " "))))
	}
}
