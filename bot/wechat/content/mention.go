package content

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MentionEnd is the space that WeChat puts after a name picked from its list.
const MentionEnd = "\u2005"

// longestName bounds, in bytes, the search for a name's end.
const longestName = 128

// Names are the names that can follow an @ in one group.
type Names struct{ isBot map[string]bool }

// NewNames takes the bot's name in the group, its account's name, and the
// other members' names. The account's name counts unless a member bears it.
func NewNames(inGroup, account string, others []string) Names {
	isBot := map[string]bool{fold(account): true, "所有人": false, "all": false}
	for _, name := range others {
		isBot[fold(name)] = false
	}
	isBot[fold(inGroup)] = true
	delete(isBot, "")
	return Names{isBot}
}

// IsBot reports whether a whole name is the bot's.
func (n Names) IsBot(name string) bool { return n.isBot[fold(name)] }

// fold evens out what differs between a name and the same name typed by hand.
func fold(name string) string { return strings.Map(foldRune, strings.TrimSpace(name)) }

func foldRune(r rune) rune {
	switch {
	case unicode.Is(unicode.Variation_Selector, r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	}
	return unicode.ToLower(r)
}

// Mentions is whom a text names.
type Mentions struct {
	Text    string // without the mentions of the bot
	Bot     bool
	Others  bool
	Unknown bool // it names someone who is not listed, so the list may be out of date
}

// Find reads the mentions in a text. Where one name begins with another, the longer wins.
func (n Names) Find(text string) (found Mentions) {
	var kept strings.Builder
	copied := 0
	for at, r := range text {
		if r != '@' && r != '＠' || at < copied {
			continue
		}
		start := at + utf8.RuneLen(r)
		after := text[start:min(start+longestName+len(MentionEnd), len(text))]
		length, isBot := n.longest(after)
		picked, _, wasPicked := strings.Cut(after, MentionEnd)
		wasPicked = wasPicked && !strings.ContainsAny(picked[min(length, len(picked)):], "@＠\n")
		if at > 0 && isAddressByte(text[at-1]) && !wasPicked {
			continue
		}
		unlisted := length == 0 || wasPicked && len(picked) > length
		found.Unknown = found.Unknown || unlisted
		if !isBot || unlisted {
			found.Others = found.Others || length > 0 || wasPicked
			continue
		}
		found.Bot = true
		kept.WriteString(text[copied:at])
		copied = len(text) - len(strings.TrimLeft(text[start+length:], MentionEnd+" \u00a0\u3000,，:：、"))
	}
	kept.WriteString(text[copied:])
	found.Text = strings.TrimSpace(strings.ReplaceAll(kept.String(), MentionEnd, " "))
	return found
}

// longest measures the longest name with which text begins.
func (n Names) longest(text string) (length int, isBot bool) {
	folded := make([]byte, 0, longestName)
	for end := 0; end < min(len(text), longestName); {
		r, size := utf8.DecodeRuneInString(text[end:])
		if end, r = end+size, foldRune(r); r >= 0 {
			folded = utf8.AppendRune(folded, r)
		}
		if bot, known := n.isBot[string(folded)]; known && endsName(text[end:]) {
			length, isBot = end, bot
		}
		if strings.HasPrefix(text[end:], MentionEnd) && length == end {
			break
		}
	}
	return length, isBot
}

func endsName(rest string) bool {
	r, size := utf8.DecodeRuneInString(rest)
	if r == '.' {
		return size == len(rest) || !isAddressByte(rest[size])
	}
	return rest == "" || unicode.IsSpace(r) || strings.ContainsRune(",:;!?，：；！？。、", r)
}

// isAddressByte reports whether b can be part of an email address.
func isAddressByte(b byte) bool {
	return b < utf8.RuneSelf && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)) || b == '_' || b == '/')
}
