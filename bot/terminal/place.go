package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"reins/configs"
	"reins/internal/chat"
)

const (
	// Name is the first half of the ids of the terminal's chats.
	Name = "terminal"

	longestName = 40

	memberPrefix = "member/" // so that no --as can make the owner

	owner chat.UserID = "owner"

	// OwnerChat is the owner's DM in the terminal.
	OwnerChat chat.ID = Name + ":dm/" + chat.ID(owner)
	// OwnerAccount is whoever uses the terminal without --as.
	OwnerAccount chat.Account = Name + ":" + chat.Account(owner)
)

// Place is who is speaking, and in which chat.
type Place struct {
	Chat   chat.ID
	Sender chat.UserID
	name   string
	direct bool
}

// NewPlace seats a member, or the owner if member is nil, in a room, or in
// their DM if room is nil. Names that differ only in case or width are one name.
func NewPlace(room, member *string) (Place, error) {
	place := Place{Sender: owner, name: string(owner), direct: room == nil}
	if member != nil {
		id, err := idOf("--as", *member)
		if err != nil {
			return Place{}, err
		}
		place.Sender, place.name = chat.UserID(memberPrefix+id), id
	}
	if room == nil {
		place.Chat = chat.NewID(Name, "dm/"+string(place.Sender))
		return place, nil
	}
	id, err := idOf("--room", *room)
	place.Chat = Room(id)
	return place, err
}

// Room is the chat of the room with a name.
func Room(typed string) chat.ID { return chat.NewID(Name, "room/"+folded(typed)) }

func folded(typed string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(typed))) }

func idOf(flag, typed string) (string, error) {
	id := folded(typed)
	if id == "" || utf8.RuneCountInString(id) > longestName || !utf8.ValidString(typed) || strings.ContainsFunc(id, unicode.IsControl) {
		return "", fmt.Errorf("%s needs a name of 1 to %d characters, on one line", flag, longestName)
	}
	return id, nil
}

func (p Place) greeting(words *configs.Phrases) string {
	where := fmt.Sprintf(words.Terminal.InRoom, p.name, p.Chat.Address(), mention)
	if p.direct {
		where = fmt.Sprintf(words.Terminal.InDM, p.name)
	}
	return where + words.Space + words.Terminal.Keys
}
