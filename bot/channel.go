// Package bot joins chat platforms to the task queue: Intake takes messages
// in, and Courier sends the outbox out. It asks what a channel can do, never
// which channel it is.
package bot

import (
	"context"
	"time"

	"reins/internal/chat"
)

// Receiver stores messages. Only after it returns nil may a channel tell its
// platform that they have arrived. A message may be given more than once.
type Receiver func(context.Context, ...chat.Message) error

// Channel is one chat platform.
type Channel interface {
	// Name is the first half of the ids of its chats.
	Name() string
	// Run receives until ctx ends or there will be no more.
	Run(ctx context.Context, receive Receiver) error
	// Render turns Markdown into one or more messages in the platform's own
	// markup. The same text always gives the same parts.
	Render(markdown string) []string
	// Send posts one part. An error other than a *RefusedError or a
	// *NotSentError means that the part may have landed.
	Send(ctx context.Context, part Part) error
}

// Finder is a Channel that can look up whether a part was posted.
type Finder interface {
	// Find looks among what was posted since a time. A *RefusedError means
	// that it will never be able to tell.
	Find(ctx context.Context, part Part, since time.Time) (bool, error)
}

// Paced is a Channel that limits how fast one chat may be written to.
type Paced interface {
	Pace() (every time.Duration, burst int)
}

// Part is one outgoing message.
type Part struct {
	Key       string // the same on every attempt, and for no other part
	Chat      chat.ID
	Thread    string
	Addressee chat.UserID // if set, the message should name this person
	Text      string      // from Render
}

// RefusedError means that trying again cannot help.
type RefusedError struct{ Err error }

func (e *RefusedError) Error() string { return e.Err.Error() }
func (e *RefusedError) Unwrap() error { return e.Err }

// NotSentError means that the call certainly had no effect, and may work later.
type NotSentError struct {
	Err        error
	RetryAfter time.Duration // if the platform said
}

func (e *NotSentError) Error() string { return e.Err.Error() }
func (e *NotSentError) Unwrap() error { return e.Err }
