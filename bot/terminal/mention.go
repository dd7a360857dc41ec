package terminal

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"reins/internal/chat"
)

const mention = "@reins"

// WithoutMention finds @reins in any case or width, and drops it from the
// start of the line. It is no mention inside an address or a longer name.
func WithoutMention(line string) (string, chat.Audience) {
	runes := []rune(line)
	for start := 0; start+len(mention) <= len(runes); start++ {
		end := start + len(mention)
		if r := runes[start]; r != '@' && r != '＠' || !strings.EqualFold(width.Fold.String(string(runes[start:end])), mention) {
			continue
		}
		if start > 0 && inName(runes[start-1]) || end < len(runes) && inName(runes[end]) {
			continue
		}
		if start == 0 {
			line = strings.TrimLeftFunc(string(runes[end:]), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:，：", r) })
		}
		return line, chat.ToBot
	}
	return line, chat.ToAnyone
}

func inName(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-')
}
