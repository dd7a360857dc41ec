package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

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
)

// Courier delivers one channel's share of the outbox. It sends a part again
// only when it knows that the part did not land.
type Courier struct {
	Process *tasks.Process
	Channel Channel
	Log     *slog.Logger
}

// Run delivers until ctx ends.
func (c Courier) Run(ctx context.Context) error {
	sender := tasks.Sender{
		Process: c.Process, Channel: c.Channel.Name(), AtOnce: sendsAtOnce,
		NotBefore: newPacer(c.Channel).notBefore, Deliver: c.deliver,
	}
	return sender.Run(ctx)
}

// deliver makes one call to the platform: a send, or the look-up that must
// come first after a send whose fate is unknown.
func (c Courier) deliver(ctx context.Context, letter tasks.Letter) tasks.Letter {
	parts := c.Channel.Render(letter.Text)
	if letter.PartsSent >= len(parts) {
		letter.Status, letter.Cause = tasks.Refused, "there is nothing in it that this channel can show"
		return c.report(letter)
	}
	part := Part{
		Key:  fmt.Sprintf("%d-%d-%d", letter.CreatedAt.UnixMilli(), letter.ID, letter.PartsSent),
		Chat: letter.Chat, Thread: letter.Thread, Text: parts[letter.PartsSent],
	}
	if letter.PartsSent == 0 {
		part.Addressee = letter.Addressee
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()

	attempt := c.send
	if !letter.UnsureSince.IsZero() {
		attempt = c.lookUp
	}
	letter.Status = tasks.Pending
	landed, err := attempt(ctx, &letter, part)
	if err != nil {
		failed(&letter, err)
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
	err = c.Channel.Send(ctx, part)
	_, refused := errors.AsType[*RefusedError](err)
	_, notSent := errors.AsType[*NotSentError](err)
	if err != nil && !refused && !notSent {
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
func failed(letter *tasks.Letter, err error) {
	wait := min(firstRetry<<min(letter.Failures, 16), longestRetry)
	if notSent, ok := errors.AsType[*NotSentError](err); ok && notSent.RetryAfter > 0 {
		wait = notSent.RetryAfter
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
	if letter.Status == tasks.Pending {
		level, what = slog.LevelWarn, "a delivery failed; retrying"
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
