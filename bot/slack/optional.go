package slack

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"reins/internal/sleep"
)

const (
	optionalTimeout = 5 * time.Second
	uselessFor      = 10 * time.Minute // a method that is unknown, or lacks its scope
)

// method is a Web API method, with how many calls of it in a minute leave room for this one.
type method struct {
	name      string
	perMinute int
}

// restingError means that no call was made, and when one may be.
type restingError struct {
	until time.Time
	cause error // the refusal that would come again, or nil for a rate limit
}

func (e *restingError) Error() string {
	if e.cause != nil {
		return e.cause.Error()
	}
	return "Slack's rate limit has been reached"
}
func (e *restingError) Unwrap() error { return e.cause }

type allowance struct {
	calls []time.Time // in the last minute
	rest  restingError
}

// limits counts calls by method, as Slack does.
type limits struct {
	mu      sync.Mutex
	methods map[string]*allowance
}

func (l *limits) take(m method, now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.methods[m.name]
	if a == nil {
		a = &allowance{}
		l.methods[m.name] = a
	}
	if rest := a.rest; now.Before(rest.until) {
		return &rest
	}
	if a.calls = slices.DeleteFunc(a.calls, func(at time.Time) bool { return now.Sub(at) >= time.Minute }); len(a.calls) >= m.perMinute {
		return &restingError{until: a.calls[len(a.calls)-m.perMinute].Add(time.Minute)}
	}
	a.calls = append(a.calls, now)
	return nil
}

func (l *limits) rest(m method, rest restingError) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.methods[m.name].rest = rest
	return &rest
}

// try makes a call that reins can do without. It never waits for a rate limit,
// and for a while does not repeat a call that cannot work.
func (c *Channel) try(ctx context.Context, m method, call func(context.Context) error) error {
	if err := c.limits.take(m, time.Now()); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, optionalTimeout)
	defer cancel()
	err := call(bounded)
	if err == nil {
		return nil
	}
	c.log.Debug("an optional call to Slack failed", "method", m.name, "err", err)
	c.noteScope(ctx, err)
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return c.limits.rest(m, restingError{until: time.Now().Add(max(limited.RetryAfter, time.Second))})
	}
	switch codeOf(err) {
	case "unknown_method", "missing_scope", "not_allowed_token_type":
		return c.limits.rest(m, restingError{until: time.Now().Add(uselessFor), cause: err})
	}
	return err
}

// insist is try for work that nobody waits on, so it sits out rate limits.
func (c *Channel) insist(ctx context.Context, m method, call func(context.Context) error) error {
	for {
		err := c.try(ctx, m, call)
		resting, ok := errors.AsType[*restingError](err)
		if !ok || resting.cause != nil || !sleep.For(ctx, time.Until(resting.until)) {
			return err
		}
	}
}

// codeOf is the error code that Slack answered with, if any.
func codeOf(err error) string {
	refusal, _ := errors.AsType[slack.SlackErrorResponse](err)
	return refusal.Err
}

// isSettled reports whether a call has worked, or never will.
func isSettled(err error) bool { return err == nil || codeOf(err) != "" && !isPassing(codeOf(err)) }
