package tools

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"reins/internal/clip"
	"reins/internal/toolcall"
)

const (
	excerptChars = 12_000
	// breakWithinBytes is how far an excerpt may fall short to end between lines or words.
	breakWithinBytes = 600
)

// Excerpt returns the part of text that starts offset characters in. Unless
// that is the whole text, its last line says which part it is.
func Excerpt(text string, offset int) (string, error) {
	total := utf8.RuneCountInString(text)
	if offset == 0 && total <= excerptChars {
		return text, nil
	}
	if offset < 0 || offset >= total {
		return "", Fail(toolcall.BadArguments, "offset %d is outside the text, which has %d characters", offset, total)
	}
	rest := text[len(clip.First(text, offset)):]
	part := clip.First(rest, excerptChars)
	if len(part) == len(rest) {
		return fmt.Sprintf("%s\n[characters %d-%d of %d; this is the end]", part, offset, total, total), nil
	}
	part = endAtBreak(part)
	next := offset + utf8.RuneCountInString(part)
	return fmt.Sprintf("%s\n[characters %d-%d of %d; for more, call again with offset=%d]", part, offset, next, total, next), nil
}

// endAtBreak avoids cutting a link or a number in two.
func endAtBreak(part string) string {
	tail := len(part) - breakWithinBytes
	for _, separator := range []string{"\n", " "} {
		if i := strings.LastIndex(part[tail:], separator); i >= 0 {
			return part[:tail+i+1]
		}
	}
	return part
}
