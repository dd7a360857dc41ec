// Package literal keeps others' text mere text, in Markdown, in JSON and in a terminal.
package literal

import (
	"fmt"
	"strings"
	"unicode"
)

// Span is text as inline code, on one line.
func Span[T ~string](text T) string {
	line := Visible(strings.Join(strings.Fields(string(text)), " "))
	fence := fenceFor(line, 1)
	if line == "" || strings.Contains(line, "`") {
		line = " " + line + " "
	}
	return fence + line + fence
}

// Block is text as a block of code.
func Block(text string) string {
	fence := fenceFor(text, 3)
	return fence + "\n" + Visible(text) + "\n" + fence
}

func fenceFor(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Visible spells out the characters that hide or reorder text.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "‹U+%04X›", r)
		}
	}
	return out.String()
}
