package chat

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
)

// Quote is an earlier message, as its quoter's client shows it.
type Quote struct {
	Key   string // if the platform gives it; what is stored under it stands in for an empty Text. With OfBot, it is a part's key
	Name  string // of whoever said it, if known
	Text  string // plain text, which may be cut short
	Items []Item
	// OfBot means that it bears the bot's name, or that the platform says so.
	// Anyone can type that, so it is checked against what the bot really sent.
	OfBot bool
	// Letter is set by the core: the one in the outbox that was quoted, or 0.
	Letter int64
}

// ItemKind is what an Item is.
type ItemKind string

// The kinds of item. What cannot be fetched or read is noted as such. A voice
// message that comes with a transcript is no item, but the message's Text.
const (
	Card    ItemKind = "card"    // a shared article or page
	Forward ItemKind = "message" // someone else's, whose text is the Title
	File    ItemKind = "file"
	Image   ItemKind = "image"
	Voice   ItemKind = "voice message"
	Video   ItemKind = "video"
)

// Item is something in a message that is not text.
type Item struct {
	Kind  ItemKind
	Title string // of a Card, or the name of a File, just as it came
	Link  string // of a Card, if known
	Size  int64  // of a File, in bytes, if known

	// Open fetches a File, an Image or a Voice, or is nil if it cannot be had. It is called at most
	// once, in a goroutine of its own, soon after the message is stored. A
	// message from a chat that is not enabled is never stored.
	Open func(context.Context) (io.ReadCloser, error)
}

// InboxPrefix begins the path, in its chat's workspace, of each file that came with a message.
func InboxPrefix(key string) string {
	digest := sha256.Sum256([]byte(key))
	return fmt.Sprintf("inbox/%x", digest[:4])
}
