// Package chat holds the values that every layer uses to speak of a
// conversation. Authority always rests on a UserID, never on a name.
package chat

import (
	"strings"
	"time"
)

// ID names one chat across all channels, as "channel:address".
type ID string

// NewID joins a channel's name and that channel's own address for a chat.
func NewID(channel, address string) ID { return ID(channel + ":" + address) }

// Channel is the name of the channel that serves the chat.
func (id ID) Channel() string {
	channel, _, _ := strings.Cut(string(id), ":")
	return channel
}

// Address is what the chat's channel calls it.
func (id ID) Address() string {
	_, address, _ := strings.Cut(string(id), ":")
	return address
}

// UserID is a platform's id for an account.
type UserID string

// Account names one account across all channels, as "channel:user".
type Account string

// AccountOf is the account of someone who speaks in a chat.
func AccountOf(in ID, user UserID) Account { return Account(NewID(in.Channel(), string(user))) }

// Channel is the name of the channel that the account is on.
func (a Account) Channel() string { return ID(a).Channel() }

// Forwarded opens the part of a message's text that its sender did not write.
const Forwarded = "[forwarded: "

// Audience is whom a message speaks to, as far as the message itself shows.
type Audience int

// A message that mentions both the bot and a person is ToBot.
const (
	ToAnyone Audience = iota
	ToSomeoneElse
	ToBot
	Unserved // to the bot, from someone whom it does not answer; only `forget me` counts
)

// Change is what became of a message that was sent earlier.
type Change int

// The zero value is a new message. A Deleted one needs only its Chat and Key.
const (
	Edited Change = iota + 1
	Deleted
)

// Message is something that a person said.
type Message struct {
	Chat   ID
	Direct bool // the chat holds only the sender and the bot

	// ChatName is what people call a group. It is shown, and never trusted.
	ChatName string
	// Quote and Items are what came with the sender's own words.
	Quote *Quote
	Items []Item

	// Key is the platform's id for the message, the same on every redelivery.
	Key string
	// Thread is where an answer belongs: the Key of the thread's first message,
	// which may be this one. It is empty outside threads.
	Thread string

	Sender     UserID
	SenderName string
	Audience   Audience
	Text       string // plain text, without the mention of the bot
	Time       time.Time
	Change     Change

	// Members, if set, lists what each member of the group is called now. It is for a platform whose mentions carry no id.
	Members func() map[UserID]string
}
