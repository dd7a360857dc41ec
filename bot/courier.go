package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode"

	"reins/bot/render"
	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/tasks"
)

const (
	sendsAtOnce  = 64
	sendTimeout  = 30 * time.Second
	stopGrace    = 3 * time.Second // for a send in progress at shutdown
	landingTime  = 5 * time.Second // this long after we lost sight of a send, it has landed or never will
	firstRetry   = time.Second
	longestRetry = time.Minute
	letterLife   = 24 * time.Hour
	leastTries   = 10 // so that a letter which waited out a long downtime gets a fair chance

	longestAddressee = 40 // characters
)

// Courier delivers one channel's share of the outbox. It sends a part again
// only when it knows that the part did not land.
type Courier struct {
	Process *tasks.Process
	Channel Channel
	Log     *slog.Logger
	// ReadFile reads from a chat's workspace. A Sharer needs it.
	ReadFile func(ctx context.Context, in chat.ID, path string) ([]byte, error)

	pacer *pacer // a Hub shares it with the channel's signs of work
}

// Run delivers until ctx ends.
func (c Courier) Run(ctx context.Context) error {
	traits := c.Channel.Traits()
	if c.pacer == nil {
		c.pacer = newPacer(traits)
	}
	sender := tasks.Sender{
		Process: c.Process, Channel: c.Channel.Name(), AtOnce: sendsAtOnce, Brief: traits.Brief,
		NotBefore: c.pacer.notBefore, Deliver: c.deliver,
	}
	return sender.Run(ctx)
}

// partsOf is a letter as its channel shows it.
func partsOf(channel Channel, letter tasks.Letter) []string { return channel.Render(textOf(letter)) }

func textOf(letter tasks.Letter) string {
	text, rest := render.Brief(letter.Text, letter.Brief)
	if rest != "" {
		language, _ := chat.LanguageOf(letter.Text)
		text += "\n\n" + configs.PhrasesIn(language).HasMore
	}
	return text
}

func partKey(letter tasks.Letter, index int) string {
	return fmt.Sprintf("%d-%d-%d", letter.CreatedAt.UnixMilli(), letter.ID, index)
}

// nameToShow keeps a name from pinging, or from passing for markup.
func nameToShow(name string) string {
	return clip.Line(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || strings.ContainsRune("@<>[]`", r) {
			return ' '
		}
		return r
	}, name), longestAddressee)
}

// deliver makes one call to the platform: a send, or the look-up that must
// come first after a send whose fate is unknown.
func (c Courier) deliver(ctx context.Context, letter tasks.Letter) tasks.Letter {
	parts, withFile := c.withFile(letter, partsOf(c.Channel, letter))
	untouched := letter.PartsSent == 0 && letter.UnsureSince.IsZero()
	if untouched && letter.Stale {
		letter.Status, letter.Cause = tasks.Expired, "the channel that it is about has recovered"
		return letter
	}
	if untouched && letter.Failures > 0 && letter.Asks && len(letter.Approvals) == 0 {
		letter.Status, letter.Cause = tasks.Expired, "it was decided elsewhere while this channel was failing"
		return letter
	}
	if letter.PartsSent >= len(parts) {
		letter.Status, letter.Cause = tasks.Refused, "there is nothing in it that this channel can show"
		return c.report(letter)
	}
	part := Part{
		Key:  partKey(letter, letter.PartsSent),
		Chat: letter.Chat, Thread: letter.Thread, Text: parts[letter.PartsSent], InReplyTo: letter.InReplyTo,
	}
	if len(parts) == 1 && !withFile {
		part.Markdown = textOf(letter)
	}
	if letter.PartsSent == 0 || withFile && letter.PartsSent == 1 {
		part.Addressee, part.AddresseeName = letter.Addressee, nameToShow(letter.AddresseeName)
	}
	if letter.PartsSent == len(parts)-1 {
		part.Approvals = letter.Approvals
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()

	attempt := c.send
	if !letter.UnsureSince.IsZero() {
		attempt = c.lookUp
	}
	letter.Status = tasks.Pending
	if withFile && letter.PartsSent == 0 {
		return c.deliverFile(ctx, letter, part, len(parts), attempt)
	}
	landed, err := attempt(ctx, &letter, part)
	if err != nil {
		c.failed(&letter, err)
		return c.report(letter)
	}
	if landed {
		letter.PartsSent, letter.UnsureSince = letter.PartsSent+1, store.Time{}
	}
	if letter.PartsSent == len(parts) {
		letter.Status = tasks.Sent
	}
	return letter
}

func (c Courier) send(ctx context.Context, letter *tasks.Letter, part Part) (landed bool, err error) {
	err = guarded(ctx, func(ctx context.Context) error { return c.Channel.Send(ctx, part) })
	_, closed := errors.AsType[*ClosedError](err)
	_, refused := errors.AsType[*RefusedError](err)
	_, notSent := errors.AsType[*NotSentError](err)
	if err != nil && !closed && !refused && !notSent {
		letter.UnsureSince = store.Now()
	}
	return err == nil, err
}

func (c Courier) lookUp(ctx context.Context, letter *tasks.Letter, part Part) (landed bool, err error) {
	finder, ok := c.Channel.(Finder)
	if !ok {
		return false, &RefusedError{errors.New("a send was cut short, and this channel cannot look it up")}
	}
	settled := letter.UnsureSince.Add(landingTime)
	tooSoon := time.Now().Before(settled)
	if landed, err = finder.Find(ctx, part, letter.CreatedAt.Time); landed || err != nil {
		return landed, err
	}
	if tooSoon {
		letter.DueAt = store.Time{Time: settled}
	} else {
		letter.UnsureSince = store.Time{}
	}
	return false, nil
}

// failed decides when to try again, if ever.
func (c Courier) failed(letter *tasks.Letter, err error) {
	if _, closed := errors.AsType[*ClosedError](err); closed {
		c.pacer.refund(letter.Chat)
		letter.Status, letter.Cause = tasks.Held, err.Error()
		return
	}
	wait := min(firstRetry<<min(letter.Failures, 16), longestRetry)
	if notSent, ok := errors.AsType[*NotSentError](err); ok {
		if wait = cmp.Or(max(notSent.RetryAfter, 0), wait); notSent.WholeChannel {
			c.pacer.pause(time.Now().Add(wait))
		}
	}
	letter.Failures++
	letter.Cause, letter.DueAt = err.Error(), store.Time{Time: time.Now().Add(wait)}

	if _, refused := errors.AsType[*RefusedError](err); refused {
		letter.Status = tasks.Refused
	} else if time.Since(letter.CreatedAt.Time) > letterLife && letter.Failures >= leastTries {
		letter.Status = tasks.Expired
	}
	if letter.Status != tasks.Pending && !letter.UnsureSince.IsZero() {
		letter.Status = tasks.Unknown
	}
}

func (c Courier) report(letter tasks.Letter) tasks.Letter {
	level, what := slog.LevelError, "a message was not delivered"
	switch letter.Status {
	case tasks.Pending:
		level, what = slog.LevelWarn, "a delivery failed; retrying"
	case tasks.Held:
		level, what = slog.LevelWarn, "a message was not delivered; it is held until its chat opens"
	}
	c.Log.Log(context.Background(), level, what, "task", letter.Task, "chat", letter.Chat, "status", letter.Status, "err", letter.Cause)
	return letter
}

// withGrace lets a call outlive a shutdown briefly, so that a clean stop
// leaves no send in doubt.
func withGrace(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(parent), sendTimeout)
	stop := context.AfterFunc(parent, func() { time.AfterFunc(stopGrace, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}
