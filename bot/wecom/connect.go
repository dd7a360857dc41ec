package wecom

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"reins/bot"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"reins/internal/chat"
	"reins/internal/sleep"
)

const (
	answerTimeout = 10 * time.Second
	stopGrace     = 3 * time.Second
	steadyAfter   = time.Minute // a connection that lasted this long starts the backoff afresh
)

var (
	errEvicted = errors.New("another program has connected as this bot, and WeCom allows only one; " +
		"stop it, then say “reconnect wecom” or restart reins")
	errBadSecret = errors.New("WeCom refused the bot's id or secret (853000); check wecom.bot_id and wecom.secret")
)

// Run implements bot.Channel.
func (c *Channel) Run(ctx context.Context) (err error) {
	if c.cardTag, err = c.loadCardTag(ctx); err != nil {
		return err
	}
	arrivals := make(chan arrival, waitingArrivals)
	var storing sync.WaitGroup
	storing.Go(func() { c.store(ctx, arrivals) })
	defer storing.Wait()
	defer close(arrivals)

	retries := backoff.NewExponentialBackOff()
	for ctx.Err() == nil {
		began := time.Now()
		err := c.connect(ctx, arrivals)
		if time.Since(began) > steadyAfter {
			retries.Reset()
		}
		if bot.CodeOf(err) == codeBadSecret {
			c.host.Report(ctx, chat.Health{State: chat.LoggedOut, Cause: errBadSecret.Error()})
			return errBadSecret
		}
		if ctx.Err() == nil {
			c.recoverFrom(ctx, err, retries)
		}
	}
	return nil
}

// recoverFrom returns when it is time to connect again.
func (c *Channel) recoverFrom(ctx context.Context, err error, retries backoff.BackOff) {
	if errors.Is(err, errEvicted) {
		c.log.Error("staying away from WeCom", "why", err)
		c.comeBack.Await(ctx, func() { c.host.Report(ctx, chat.Health{State: chat.Down, Cause: err.Error()}) })
		return
	}
	wait := retries.NextBackOff()
	c.log.Warn("not connected to WeCom; retrying", "in", wait.Round(time.Millisecond), "err", err)
	c.host.Report(ctx, chat.Health{State: chat.Down, Cause: err.Error()})
	sleep.For(ctx, wait)
}

// connect serves one connection, and returns why it ended.
func (c *Channel) connect(ctx context.Context, arrivals chan<- arrival) error {
	s, err := dial(ctx, c.settings.URL, c.log)
	if err != nil {
		return fmt.Errorf("connecting to WeCom: %w", err)
	}
	parts, alive := errgroup.WithContext(ctx)
	defer c.socket.Store(nil)
	parts.Go(func() error {
		return s.read(func(f frame) error {
			if alive.Err() == nil { // a callback can come before serve has woken from signing in
				c.socket.Store(s)
			}
			return c.hear(f, arrivals)
		})
	})
	err = c.serve(alive, s)
	c.socket.Store(nil)
	if ctx.Err() != nil {
		c.leave(ctx, s)
	}
	_ = s.conn.Close() // which ends the reading
	if readErr := parts.Wait(); err == nil || errors.Is(readErr, errEvicted) {
		return readErr
	}
	return err
}

func (c *Channel) serve(ctx context.Context, s *socket) error {
	bounded, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := s.ask(bounded, cmdSubscribe, credentials{c.settings.BotID, c.settings.Secret}); err != nil {
		return fmt.Errorf("signing in to WeCom: %w", err)
	}
	c.socket.Store(s)
	c.log.Info("connected to WeCom", "bot", c.settings.BotID)
	c.host.Report(ctx, chat.Health{State: chat.Up})
	return s.keepAlive(ctx, c.timing.ping)
}

// leave gives sends in progress a moment, and leaves no bubble waiting for ever.
func (c *Channel) leave(ctx context.Context, s *socket) {
	defer time.AfterFunc(stopGrace, func() { _ = s.conn.Close() }).Stop()
	for _, b := range c.bubbles.takeAll() {
		c.abandon(context.WithoutCancel(ctx), s, b)
	}
	s.awaitCalls()
}
