package verify

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"reins/internal/clip"
)

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHan(r rune) bool    { return 0x3400 <= r && r <= 0x9fff }

// isWordAt reports whether s has an ASCII letter, digit or underscore at i,
// which may be out of range.
func isWordAt(s string, i int) bool {
	return 0 <= i && i < len(s) && (isAlnum(s[i]) || s[i] == '_')
}

// lowerASCII lowers the case of s and, unlike strings.ToLower, keeps every offset.
func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if isLetter(c) {
			b[i] = c | 0x20
		}
	}
	return string(b)
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// listed reports whether item is one of the entries of a list like "a|b|c".
func listed(list, item string) bool {
	for entry := range strings.SplitSeq(list, "|") {
		if entry == item {
			return true
		}
	}
	return false
}

// mentionsAny reports whether s contains an entry of a list like "a|b|c".
func mentionsAny(s, list string) bool {
	for entry := range strings.SplitSeq(list, "|") {
		if strings.Contains(s, entry) {
			return true
		}
	}
	return false
}

// startsWithAny reports whether s starts with an entry of a list like "a|b|c".
func startsWithAny(s, list string) bool {
	for entry := range strings.SplitSeq(list, "|") {
		if strings.HasPrefix(s, entry) {
			return true
		}
	}
	return false
}

// isBlank reports whether s shows nothing on a screen.
func isBlank(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		const emptyBraille = '\u2800'
		return r != emptyBraille && !unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf,
			unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	})
}

// brief shortens s to suit a finding.
func brief(s string) string { return clip.Line(s, 160) }

// fold makes letter case and character width irrelevant to a search.
func fold(s string) string {
	if strings.Contains(s, "\xef\xbc") || strings.Contains(s, "\xef\xbd") { // the full-width forms start so
		s = width.Fold.String(s)
	}
	return lowerASCII(s)
}
