package render

import (
	"regexp"
	"strings"

	"reins/internal/lazy"
)

// Plain renders numbered parts for a channel that has no markup. The limit
// should leave room for whatever the channel adds, such as a name.
func Plain(markdown string, limit Limit) []string {
	plain := Dialect{
		Bullets: [2]string{"•", "◦"}, Escape: withoutMentionMarks, EscapeCode: withoutMentionMarks, Defuse: spacedAddresses,
		Fence: func(code string) string { return fenceOf("─", code) },
	}
	return plain.numbered(markdown, limit)
}

// withoutMentionMarks replaces the space by which WeChat's clients know a mention.
func withoutMentionMarks(text string) string { return strings.ReplaceAll(text, "\u2005", " ") }

var addressBeforePunctuation = lazy.Regexp(`(https?://[^\s，。、；：！？）》」』】”]+)([，。、；：！？）》」』】”])`)

// spacedAddresses keeps a phone from taking Chinese punctuation for a part of an address.
func spacedAddresses(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return addressBeforePunctuation().ReplaceAllString(text, "$1 $2")
}

// Markdown renders numbered parts for a channel that shows Markdown. Nothing in
// them can ping anyone or load an image. The limit is as for Plain.
func Markdown(markdown string, limit Limit) []string {
	safe := Dialect{
		Bold: "**", Italic: "*", Strike: "~~", Code: "`", Bullets: [2]string{"-", "-"}, BreakInside: true,
		Escape:     func(text string) string { return strings.ReplaceAll(text, "<", "<"+wordBreak) },
		EscapeCode: func(code string) string { return breakUp(activeInCode(), code) },
		Defuse:     func(text string) string { return breakUp(activeInProse(), text) },
		Fence:      func(code string) string { return fenceOf("`", code) },
	}
	return safe.numbered(markdown, limit)
}

var (
	// A ping may be found before the Markdown is read, and the longest fence must hold.
	activeInCode = lazy.Regexp("<@|`{9}")
	// A span of code is checked too, since a stray mark can turn it into prose.
	activeInProse = lazy.Regexp("(?i)<@|<img|!\\[|``|~~~+|@all\\b|@所有人")
)

// breakUp puts an invisible space after each character of a match.
func breakUp(active *regexp.Regexp, text string) string {
	return active.ReplaceAllStringFunc(text, func(match string) string {
		return strings.Join(strings.Split(match, ""), wordBreak) + wordBreak
	})
}
