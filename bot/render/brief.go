package render

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
)

// Brief divides Markdown into a beginning of at most about n characters, and
// the rest. Two Latin characters count as one, as they do on a screen. A text
// that is less than half as long again is not worth dividing, and has no rest.
func Brief(markdown string, n int) (head, rest string) {
	columns := packer{Limit: Limit{Unit: func(r rune) int { return min(utf8.RuneLen(r), 2) }}}
	if n <= 0 || columns.fits(markdown, 3*n) {
		return markdown, ""
	}
	markdown = withUnixLines(strings.ToValidUTF8(markdown, "\uFFFD"))
	end := columns.fitting(markdown, 2*n)
	if end == len(markdown) {
		return markdown, ""
	}
	source := []byte(markdown)
	head, rest = divide(source, parse(source), end)
	if strings.TrimSpace(head) == "" || strings.TrimSpace(rest) == "" {
		return markdown, ""
	}
	return strings.TrimRight(head, " \n"), strings.TrimLeft(rest, "\n")
}

func lineStart(source []byte, at int) int { return bytes.LastIndexByte(source[:at], '\n') + 1 }

// startOf is where a block's first line begins.
func startOf(source []byte, n ast.Node) int {
	for n.Pos() < 0 && n.HasChildren() {
		n = n.FirstChild()
	}
	return lineStart(source, min(max(n.Pos(), 0), len(source)))
}

// divide cuts before the block that end falls in or, if that would leave too little, inside it.
func divide(source []byte, parent ast.Node, end int) (head, rest string) {
	block := parent.FirstChild()
	if block == nil {
		return divideProse(string(source), 0, end)
	}
	for next := block.NextSibling(); next != nil && startOf(source, next) <= end; next = next.NextSibling() {
		block = next
	}
	first := block
	for first.PreviousSibling() != nil && first.PreviousSibling().Kind() == ast.KindHeading {
		first = first.PreviousSibling() // a heading stays with its text
	}
	if at := startOf(source, first); at >= end/2 {
		return string(source[:at]), string(source[at:])
	}
	start, line := min(startOf(source, block), end), lineStart(source, end)
	switch block.(type) {
	case *ast.List, *ast.ListItem:
		return divide(source, block, end)
	case *ast.FencedCodeBlock:
		opening, _, _ := strings.Cut(string(source[start:]), "\n")
		if line <= start+len(opening)+1 { // a line of code is never cut
			return string(source[:start]), string(source[start:])
		}
		fence := opening[:strings.LastIndexAny(opening, "`~")+1]
		return string(source[:line]) + fence, opening + "\n" + string(source[line:])
	case *east.Table:
		if rows := strings.SplitAfterN(string(source[start:max(start, line)]), "\n", 3); len(rows) == 3 && rows[2] != "" {
			return string(source[:line]), rows[0] + rows[1] + string(source[line:])
		}
		return string(source[:start]), string(source[start:])
	}
	return divideProse(string(source), start, end)
}

// divideProse cuts after a line, a sentence or a word, where no mark is open.
func divideProse(text string, start, end int) (head, rest string) {
	from := max(start, end/2)
	for _, stops := range [][]string{{"\n"}, {"。", "！", "？", ". ", "! ", "? "}, {"；", "，", " "}} {
		for at := end; at > from; at-- {
			before := text[start:at]
			if slices.ContainsFunc(stops, func(stop string) bool { return strings.HasSuffix(before, stop) }) && marksAreClosed(before) {
				return text[:at], text[at:]
			}
		}
	}
	at := startOfAddress(text, end)
	if at <= 0 {
		at = startOfCharacter(text, end, from)
	}
	return text[:at], text[at:]
}

func marksAreClosed(text string) bool {
	return strings.Count(text, "**")%2 == 0 && strings.Count(text, "`")%2 == 0 && strings.Count(text, "[") <= strings.Count(text, "]")
}
