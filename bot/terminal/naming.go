package terminal

import (
	"strings"

	"reins/internal/chat"
)

// Naming reads a room as study, #study or room/study, and a member or their DM
// as @name or member/name.
func Naming() chat.Naming { return chat.Naming{Chat: addressNamed, User: userNamed} }

func addressNamed(typed string) (string, bool) {
	person, isDM := strings.CutPrefix(typed, "dm/")
	if isDM && person == string(owner) {
		return OwnerChat.Address(), true
	}
	if user, ok := userNamed(person); ok || isDM {
		return "dm/" + string(user), ok
	}
	id, err := idOf("", strings.TrimPrefix(strings.TrimPrefix(typed, "#"), "room/"))
	return "room/" + id, err == nil
}

func userNamed(typed string) (chat.UserID, bool) {
	name := strings.TrimPrefix(strings.TrimPrefix(typed, "@"), memberPrefix)
	id, err := idOf("", name)
	return chat.UserID(memberPrefix + id), err == nil && name != typed
}
