package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"reins/bot"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/selfmodify/reload"
)

// rejoining serves again, under a new seat, when the others have taken this
// node for dead or the database was away at the wrong moment.
func (a *app) rejoining(ctx context.Context, serve func() error) error {
	var failedAt time.Time
	for {
		err := serve()
		if !errors.Is(err, store.ErrSeatLost) && !errors.Is(err, store.ErrUnavailable) || errors.Is(err, reload.ErrDue) {
			return err
		}
		if ctx.Err() == nil && (errors.Is(err, store.ErrSeatLost) || time.Since(failedAt) > time.Minute) {
			a.log.Warn("joining the other nodes again", "why", err)
		}
		if failedAt = time.Now(); !sleep.For(ctx, time.Second/2) {
			return nil
		}
	}
}

// fencedTransport is for a channel that sends again what it cannot find.
func (e *engine) fencedTransport() http.RoundTripper {
	if transport, ok := e.http.Transport.(*http.Transport); ok && e.process.HasPeers() {
		return bot.Fenced(transport, e.process.Sure)
	}
	return e.http.Transport
}
