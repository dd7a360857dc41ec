// Package bot joins chat platforms to the task queue. A Channel hands what it
// receives to its Host, and a Courier gives it the outbox to send. The package
// asks what a channel can do, never which channel it is.
package bot

import (
	"context"
	"time"

	"reins/internal/chat"
)

// Channel is one chat platform. It is given its Host when it is made, and may
// also be a Finder, an Acknowledger, an Indicator, a Sharer, a Linker, a
// Commanding or a Pairer.
type Channel interface {
	// Name is the first half of the ids of its chats.
	Name() string
	// Traits are asked for once.
	Traits() Traits
	// Run receives until ctx ends, and outlasts whatever may pass. An error
	// marks the channel down for good, and the other channels go on.
	Run(ctx context.Context) error
	// Render turns Markdown into one or more messages in the platform's own
	// markup; see package render. The same text always gives the same parts.
	Render(markdown string) []string
	// Send posts one part. It is called from several goroutines, and even
	// before Run has connected. An error other than a *RefusedError, a
	// *NotSentError or a *ClosedError means that the part may have landed.
	Send(ctx context.Context, part Part) error
}

// Traits are the plain facts about a channel. The zero value asks for nothing.
type Traits struct {
	// OptIn keeps a group silent and unstored, and ignores strangers' DMs,
	// until the owner enables them. The channel just commits all that it hears.
	OptIn bool
	// UnmarkedBots means that another bot looks like a person, so exchanges
	// are capped. The channel itself drops its own messages and known bots'.
	UnmarkedBots bool
	// MentionsOnly means that a group's other talk never arrives, which a summary then says.
	MentionsOnly bool
	// Plural means that several machines may Run it at once, and each hears a share.
	Plural bool
	// ShowsStored means that its chat is drawn from the stored messages, so a command's words are stored too.
	ShowsStored bool
	// Brief is about how many characters of an answer a group gets at first.
	// The rest comes on `more`. Zero sends it all.
	Brief int
	// ChatPace limits the sends to each chat, and ChannelPace all together.
	ChatPace, ChannelPace []Rate
}

// Rate allows one send each Every, and Burst at once after a rest.
type Rate struct {
	Every time.Duration
	Burst int
}

// AtMost is a Rate that stays within count sends in any period.
func AtMost(count int, period time.Duration) Rate {
	burst := max(count/5, 1)
	return Rate{Every: period / time.Duration(max(count-burst, 1)), Burst: burst}
}

// Finder is a Channel that can look up whether a part was posted.
type Finder interface {
	// Find looks among what was posted since a time. A *RefusedError means
	// that it will never be able to tell.
	Find(ctx context.Context, part Part, since time.Time) (bool, error)
}

// Acknowledger is a Channel that can show that the bot is at work.
type Acknowledger interface {
	// Acknowledge is called in a goroutine of its own once a message has become
	// a task, so the answer may overtake it. The answer's InReplyTo is m.Key;
	// a task that is dropped has none. An error is only logged.
	Acknowledge(ctx context.Context, m chat.Message) error
}

// Linker is a Channel whose messages have addresses that a reader can open.
type Linker interface {
	// Link makes no call, and returns nothing if it cannot tell.
	Link(in chat.ID, thread, key string) string
}

// Pairer is a Channel that needs to know when an account has sent a good pairing code.
type Pairer interface {
	// Paired is called as a Command's action is, with the DM that held the
	// code. Its Reply follows the usual one.
	Paired(m chat.Message, language chat.Language) Outcome
}

// Commanding is a Channel with chat commands of its own. Only the owner can
// give them, in a DM on any channel.
type Commanding interface {
	Commands() []Command
}

// Command is a channel's own chat command. Its functions run inside the
// transaction that stores the message, so they must not block, and of
// the Host may call only Load, which shows what was committed before.
type Command struct {
	Names string // in both languages, separated by |
	// Read returns nil unless what follows the name makes this command. It
	// changes nothing, since the message may be a redelivery or a member's.
	Read func(rest string) (action func(chat.Language) Outcome)
}

// Outcome is what a channel's command does.
type Outcome struct {
	Reply string // Markdown
	Batch Batch  // commits with the command
	Then  func() // if set, is called after the commit, and must not block
}

// Part is one outgoing message.
type Part struct {
	Key    string // the same on every attempt, and for no other part
	Chat   chat.ID
	Thread string
	Text   string // from Render
	// Markdown is what Text was made from, if that gave no other part.
	Markdown string
	// File is set only for a Sharer. Text then holds the bot's own words alone.
	File *File

	// InReplyTo is the Key of the message that this answers, or empty for a notice.
	InReplyTo string
	// Addressee is set on a first part that should name this person.
	Addressee     chat.UserID
	AddresseeName string // on one line, and safe to show as plain text
	// Approvals are the requests that a last part asks the owner about. Its
	// text says how to answer, so buttons are optional. A click comes back as
	// the message "approve 12" or "deny 12" from the account that clicked.
	Approvals []int64
}
