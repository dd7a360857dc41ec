package literal

import (
	"strings"
	"unicode"
)

// Printable drops the control characters with which text could drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
