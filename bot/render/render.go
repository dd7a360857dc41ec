// Package render turns one Markdown tree into what a channel can show, and
// splits it in the channel's own unit. It loses no word, changes no code but
// to keep it from pinging, and writes no markup that the source only spelt out.
package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// wordBreak is a zero-width space.
const wordBreak = "\u200b"

// Dialect is one platform's markup.
type Dialect struct {
	Bold, Italic, Strike, Code string    // empty where there is no such style
	Bullets                    [2]string // of a list, and of one within it

	// Chinese has no spaces, so a mark may need an invisible one to be seen:
	// outside it where it touches a word, or inside it where it touches punctuation.
	BreakOutside, BreakInside bool

	Escape, EscapeCode func(string) string
	// Fence gives the line above and below a block of code.
	Fence func(code string) string
	// Link writes a link whose label is already escaped, and may be empty. If it
	// is nil, the address stands bare.
	Link func(label, address string) (markup string, ok bool)
	// Defuse, if set, has the last word on each block that is not code.
	Defuse func(string) string
	// Whole, if set, moves a cut back to the start of the markup that it is in.
	Whole func(line string, at int) int
}

// Render turns Markdown into messages. None is empty or over the limit, so
// blank input gives no message at all.
func (d *Dialect) Render(markdown string, limit Limit) []string {
	markdown = strings.ToValidUTF8(markdown, "\uFFFD")
	if !isPlainLine(markdown) {
		if parts := d.pack(d.layOut(markdown), limit); len(parts) > 0 {
			return parts
		}
	}
	// Markup with nothing in it, such as a lone "#", was meant literally.
	return d.pack([]block{{text: d.defused(d.Escape(strings.TrimSpace(markdown)))}}, limit)
}

func (d *Dialect) defused(text string) string {
	if d.Defuse == nil {
		return text
	}
	return d.Defuse(text)
}

// isPlainLine spares most short answers the parser. No block markup starts with a letter.
func isPlainLine(markdown string) bool {
	first, _ := utf8.DecodeRuneInString(markdown)
	return unicode.IsLetter(first) && !strings.ContainsAny(markdown, "\n\r\\*_~`[<&")
}

// Numbered ends each of several parts with its number.
func Numbered(parts []string) []string {
	for i := 0; i < len(parts) && len(parts) > 1; i++ {
		parts[i] += fmt.Sprintf("\n(%d/%d)", i+1, len(parts))
	}
	return parts
}

// numbered renders parts that are within the limit together with their numbers.
func (d *Dialect) numbered(markdown string, limit Limit) []string {
	limit.Most -= len("\n(9999/9999)")
	return Numbered(d.Render(markdown, limit))
}

// fenceOf gives a run of mark that code does not hold, within reason.
func fenceOf(mark, code string) string {
	const longest = 10
	n := 3
	for n < longest && strings.Contains(code, strings.Repeat(mark, n)) {
		n++
	}
	return strings.Repeat(mark, n)
}
