package verify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// part is a sentence, a list item, a table row, a heading or a block of code.
type part struct {
	start, end int
	line       int    // of its start
	indent     int    // of its line
	mark       string // what makes it a list item, a row or a heading
	introduces bool   // it is a heading, or ends in a colon
	isCourtesy bool
	dropped    bool
}

// Supported returns a draft without the sentences and list items that have
// findings, and those themselves. It keeps nothing if a finding is about the
// whole, or if only courtesies and headings would be left. What it keeps is a
// new draft, to be checked again.
func Supported(draft string, findings []Finding) (kept string, dropped []string) {
	if len(findings) == 0 {
		return draft, nil
	}
	parts := partsOf(scan(draft))
	for _, f := range findings {
		if at := strings.Index(draft, f.Claim); f.End == 0 && at >= 0 {
			f.Start, f.End = at, at+len(f.Claim)
		}
		if f.End <= f.Start || f.End > len(draft) {
			return "", []string{draft}
		}
		first, _ := slices.BinarySearchFunc(parts, f.Start, func(p part, start int) int { return p.end - 1 - start })
		for i := first; i < len(parts) && parts[i].start < f.End; i++ {
			parts[i].dropped = true
		}
	}
	for _, p := range parts {
		if p.dropped {
			dropped = append(dropped, strings.TrimSpace(strings.TrimPrefix(draft[p.start:p.end], p.mark)))
		}
	}
	dropDependents(parts)
	if !slices.ContainsFunc(parts, func(p part) bool { return !p.dropped && !p.introduces && !p.isCourtesy }) {
		return "", dropped
	}
	return joinKept(draft, parts), dropped
}

// partsOf cuts at sentences, except where that would break Markdown.
func partsOf(p *passage) (parts []part) {
	line, lineStart, offset := 0, 0, 0
	for sentence := range pieces(p.tokens, stop) {
		start, end := p.span(sentence)
		if last := sentence[len(sentence)-1]; last.end-last.start > 1 && isCodeMark(p.text[last.start]) {
			end = last.end // a block of code goes with the words that lead into it on its line
		}
		if start = max(start, offset); start >= end {
			continue
		}
		gap := p.text[offset:start]
		if i := strings.LastIndexByte(gap, '\n'); i >= 0 {
			line, lineStart, gap = line+strings.Count(gap, "\n"), offset+i+1, gap[i+1:]
		}
		start -= len(strings.TrimLeft(gap, " \t")) // opening emphasis and emoji are no tokens
		// Nor are closing ones.
		rest := p.text[end:min(len(p.text), end+passageBytes)]
		end += len(rest) - len(strings.TrimLeft(rest, "*_~)）”」"))
		if tail, _, _ := strings.Cut(p.text[end:min(len(p.text), end+16)], "\n"); !strings.ContainsFunc(tail, isWordRune) && len(tail) < 16 {
			end += len(strings.TrimRight(tail, " \r"))
		}
		offset = end
		_, words := cutWhile(sentence, filler|assent|boundary)
		next := part{
			start: start, end: end, line: line, indent: start - lineStart,
			introduces: len(sentence) > 1 && sentence[len(sentence)-2].is(colon) && !isCodeMark(p.text[end-1]),
			isCourtesy: len(words) == 0 && !isCodeMark(p.text[start]) || rolesIn(sentence)&signOff != 0 || len(words) <= 2 && len(words) > 0 && words[0].deed == didIt,
		}
		if n := len(parts) - 1; n >= 0 && parts[n].line == line {
			if parts[n].mark != "" || isOpen(p.text[parts[n].start:parts[n].end]) {
				parts[n].end, parts[n].introduces = end, next.introduces || parts[n].mark == "#"
				parts[n].isCourtesy = parts[n].isCourtesy && next.isCourtesy
				continue
			}
			next.indent = parts[n].indent
		}
		if sentence[0].is(bullet) {
			next.mark = p.textOf(sentence[0])
			next.introduces = next.introduces && next.mark != "|" || next.mark == "#"
		}
		parts = append(parts, next)
	}
	return parts
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '`' }

// isOpen reports whether a text ends inside emphasis or brackets.
func isOpen(text string) bool {
	text = text[max(0, len(text)-maxQuoteBytes):]
	count := func(mark string) int { return strings.Count(text, mark) }
	return count("**")%2 == 1 || (count("*")-2*count("**"))%2 == 1 || count("~~")%2 == 1 ||
		count("[") > count("]") || count("(") > count(")") || count("（") > count("）")
}

// dropDependents drops what stood under a dropped part, and what introduced only dropped parts.
func dropDependents(parts []part) {
	ends := make([]int, len(parts)) // of what stands under each
	for i := range slices.Backward(parts) {
		ends[i] = i + 1
		for ends[i] < len(parts) && parts[i].holds(parts[ends[i]], parts[ends[i]-1]) {
			ends[i] = ends[ends[i]]
		}
	}
	for i := 0; i < len(parts); i++ {
		if parts[i].dropped && parts[i].mark != "#" {
			for end := ends[i]; i+1 < end; i++ {
				parts[i+1].dropped = true
			}
		}
	}
	nextKept := len(parts)
	for i, p := range slices.Backward(parts) {
		isHeader := p.mark == "|" && ends[i] > i+1
		if (p.introduces || isHeader) && ends[i] > i+1 && nextKept >= ends[i] {
			parts[i].dropped, parts[i+1].dropped = true, parts[i+1].dropped || isHeader
		}
		if !parts[i].dropped && !p.isCourtesy {
			nextKept = i
		}
	}
}

// holds reports whether next, which comes after previous, stands under p.
func (p part) holds(next, previous part) bool {
	switch {
	case p.mark == "#":
		return next.mark != "#"
	case p.mark == "|": // only a header has a rule, which holds no word, under it
		return next.mark == "|" && next.line == previous.line+1 && (previous != p || next.isCourtesy) && !p.isCourtesy
	case p.mark != "":
		return next.indent > p.indent
	}
	return p.introduces && (next.mark != "" && next.mark != "#" || previous == p)
}

// joinKept puts the widest of the gaps between two kept parts between them, and numbers lists anew.
func joinKept(draft string, parts []part) string {
	var kept strings.Builder
	var gap string
	missing := map[int]int{} // dropped items so far in the list at each indent
	for i, p := range parts {
		if i > 0 {
			before := draft[parts[i-1].end:p.start]
			lines := before[:strings.LastIndexByte(before, '\n')+1]
			if lines == "" && gap == "" || strings.Count(lines, "\n") > strings.Count(gap, "\n") {
				gap = cmp.Or(lines, before)
			}
		}
		digits := p.mark[:len(p.mark)-len(strings.TrimLeft(p.mark, "0123456789"))]
		number, err := strconv.Atoi(digits)
		if number == 1 {
			missing[p.indent] = 0
		}
		if p.dropped {
			if err == nil {
				missing[p.indent]++
			}
			continue
		}
		if kept.Len() > 0 {
			kept.WriteString(gap)
			if strings.HasSuffix(gap, "\n") {
				kept.WriteString(strings.Repeat(" ", p.indent))
			}
		}
		text := draft[p.start:p.end]
		if err == nil {
			text = strconv.Itoa(max(1, number-missing[p.indent])) + strings.TrimPrefix(text, digits)
		}
		kept.WriteString(text)
		gap = ""
	}
	return kept.String()
}
