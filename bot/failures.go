package bot

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"
)

// RefusedError means that trying again cannot help.
type RefusedError struct{ Err error }

func (e *RefusedError) Error() string { return e.Err.Error() }
func (e *RefusedError) Unwrap() error { return e.Err }

// NotSentError means that the call certainly had no effect, and may work later.
type NotSentError struct {
	Err        error
	RetryAfter time.Duration // if the platform said
	// WholeChannel means that no chat may be written to until RetryAfter has passed.
	WholeChannel bool
}

func (e *NotSentError) Error() string { return e.Err.Error() }
func (e *NotSentError) Unwrap() error { return e.Err }

// ClosedError means that the call had no effect, and that the letter is to be
// held until the channel says otherwise: by Batch.Reopen, or by reporting Up
// after any other health or a restart. Each letter is offered once, so a
// channel that knows that it is closed should return this without a call.
type ClosedError struct{ Err error }

func (e *ClosedError) Error() string { return e.Err.Error() }
func (e *ClosedError) Unwrap() error { return e.Err }

// Traced notes whether a request got a connection. One that failed without had no effect.
func Traced(ctx context.Context) (_ context.Context, connected *atomic.Bool) {
	connected = new(atomic.Bool)
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}), connected
}

// CodeError is a platform's answer to a call that it did not carry out.
type CodeError struct {
	Platform string
	Code     int
	Message  string
}

func (e CodeError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s answered %d: %s", e.Platform, e.Code, e.Message), ": ")
}

// CodeOf is 0 unless err is a CodeError.
func CodeOf(err error) int {
	e, _ := errors.AsType[CodeError](err)
	return e.Code
}
