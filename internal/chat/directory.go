package chat

import "strings"

// Naming reads the ways in which people write one channel's chats and accounts.
type Naming struct {
	Chat func(typed string) (address string, ok bool)
	User func(typed string) (UserID, bool)
}

// Directory holds each channel's Naming. What has no "channel:" before it is
// taken to be on the channel of the chat in which it was written.
type Directory map[string]Naming

// Chat finds the chat that somebody named.
func (d Directory) Chat(from ID, typed string) (ID, bool) {
	channel, name := d.split(from, typed)
	naming, known := d[channel]
	if !known {
		return "", false
	}
	address, ok := naming.Chat(name)
	return NewID(channel, address), ok
}

// Account finds the account that somebody named.
func (d Directory) Account(from ID, typed string) (Account, bool) {
	channel, name := d.split(from, typed)
	naming, known := d[channel]
	if !known {
		return "", false
	}
	user, ok := naming.User(name)
	return AccountOf(NewID(channel, ""), user), ok
}

func (d Directory) split(from ID, typed string) (channel, name string) {
	typed = strings.TrimSpace(typed)
	channel, name, found := strings.Cut(typed, ":")
	if _, known := d[strings.ToLower(channel)]; found && known {
		return strings.ToLower(channel), name
	}
	return from.Channel(), typed
}
