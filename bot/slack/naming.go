package slack

import (
	"strings"

	"reins/internal/chat"
)

// Naming reads ids as they stand in a message: C123, #C123, "#name (#C123)", and
// the same for people. A person's id is also the address of their DM.
func Naming() chat.Naming {
	return chat.Naming{
		Chat: func(typed string) (string, bool) { return idIn(typed, "CGDUW") },
		User: func(typed string) (chat.UserID, bool) {
			id, ok := idIn(typed, "UW")
			return chat.UserID(id), ok
		},
	}
}

func idIn(typed, initials string) (string, bool) {
	if before, ok := strings.CutSuffix(typed, ")"); ok && strings.IndexAny(typed, "@#") == 0 {
		typed = before[strings.LastIndex(before, "(")+1:]
	}
	typed, _, _ = strings.Cut(strings.Trim(typed, "<>"), "|")
	id := strings.TrimLeft(typed, "@#")
	const digits = "0123456789"
	marked := id != typed || strings.ContainsAny(id, digits) // or it may be a word in capitals
	return id, marked && len(id) > 1 && strings.Contains(initials, id[:1]) && strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"+digits) == ""
}
