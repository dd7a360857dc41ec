// Package clip shortens text.
package clip

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const gap = " […] "

// Middle keeps the start and the end of a text that is longer than limit.
func Middle(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	runes := []rune(text)
	keep := max(0, limit-utf8.RuneCountInString(gap))
	tail := keep / 4
	return string(runes[:keep-tail]) + gap + string(runes[len(runes)-tail:])
}

// Line puts a text on one line of at most limit characters and an ellipsis.
func Line(text string, limit int) string {
	line := strings.Join(strings.Fields(text), " ")
	if first := First(line, limit); len(first) < len(line) {
		return first + "…"
	}
	return line
}

// First is a text's first n characters, with no mark of the cut.
func First(text string, n int) string {
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}

// Skeleton is a text's letters and digits, which quoting leaves alone.
func Skeleton(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}
