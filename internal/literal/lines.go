package literal

import "strings"

// Lines splits a text at everything that a reader may take for the end of a line.
func Lines(text string) []string {
	return strings.Split(strings.Map(func(r rune) rune {
		if r >= '\n' && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			return '\n'
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n")), "\n")
}
