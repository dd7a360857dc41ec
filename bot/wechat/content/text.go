package content

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	lineBreak  = "<br/>"
	emojiOpen  = `<span class="emoji emoji`
	emojiClose = `"></span>`
	keycap     = "20e3"
)

// Plain turns the wire's form of a text or a name into what was typed.
// Entities come last, so that markup which somebody typed stays text.
func Plain(wire string) string {
	pieces := strings.Split(strings.ReplaceAll(wire, lineBreak, "\n"), emojiOpen)
	for i := 1; i < len(pieces); i++ {
		code, rest, closed := strings.Cut(pieces[i], emojiClose)
		if emoji, ok := emojiOf(code); closed && ok {
			pieces[i] = emoji + rest
		} else {
			pieces[i] = emojiOpen + pieces[i]
		}
	}
	return html.UnescapeString(strings.Join(pieces, ""))
}

// emojiOf reads code points in hex. A flag or a keycap has two, with nothing between them.
func emojiOf(code string) (string, bool) {
	var points []rune
	for code != "" {
		digits := 4
		if strings.HasPrefix(code, "1f") {
			digits = 5
		} else if len(code) == 2+len(keycap) && strings.HasSuffix(code, keycap) {
			digits = 2
		}
		digits = min(digits, len(code))
		point, err := strconv.ParseUint(code[:digits], 16, 21)
		if err != nil || !utf8.ValidRune(rune(point)) {
			return "", false
		}
		points, code = append(points, rune(point)), code[digits:]
	}
	return string(points), len(points) > 0
}
