// Package slack is the Slack channel, over Socket Mode. An event is
// acknowledged only once it is stored or known to be of no use, and nothing
// that it posts can ping anyone but the asker, or unfurl a link.
package slack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
	"golang.org/x/sync/errgroup"

	"reins/bot"
	"reins/configs"
	"reins/internal/chat"
)

const (
	// Name is the first half of the ids of Slack's chats.
	Name = "slack"

	callTimeout = 30 * time.Second
)

// Channel is one Slack workspace. It is a bot.Channel and a bot.Finder.
type Channel struct {
	settings configs.Slack
	host     bot.Host
	api      *slack.Client
	log      *slog.Logger

	connected atomic.Bool
}

// New returns the channel. It makes no call.
func New(settings configs.Slack, host bot.Host, transport http.RoundTripper, log *slog.Logger) *Channel {
	bounded := &http.Client{Transport: transport, Timeout: callTimeout} // slack-go sets no limit, even on reconnecting
	api := slack.New(settings.BotToken, slack.OptionAppLevelToken(settings.AppToken),
		slack.OptionAPIURL(settings.APIURL), slack.OptionHTTPClient(bounded))
	return &Channel{settings: settings, host: host, api: api, log: log}
}

// Name implements bot.Channel.
func (c *Channel) Name() string { return Name }

// Connected reports whether the socket was up when it was last heard of.
func (c *Channel) Connected() bool { return c.connected.Load() }

// Run implements bot.Channel. It outlasts network failures, and returns an
// error only if Slack refuses a token.
func (c *Channel) Run(ctx context.Context) error {
	socket := socketmode.New(c.api)
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		return fmt.Errorf("connecting to Slack: %w; check slack.app_token", socket.RunContext(running))
	})
	group.Go(func() error {
		self, err := c.identify(running)
		if err != nil {
			return fmt.Errorf("signing in to Slack: %w; check slack.bot_token", err)
		}
		newListener(c, socket, self).run(running)
		return nil
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (c *Channel) identify(ctx context.Context) (*slack.AuthTestResponse, error) {
	return backoff.Retry(ctx, func() (*slack.AuthTestResponse, error) {
		self, err := c.api.AuthTestContext(ctx)
		if refusal, ok := errors.AsType[slack.SlackErrorResponse](err); ok && !isPassing(refusal.Err) {
			err = backoff.Permanent(err)
		}
		return self, err
	}, backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, wait time.Duration) {
		c.host.Report(ctx, chat.Health{State: chat.Down, Cause: err.Error()})
		c.log.Warn("cannot reach Slack; retrying", "in", wait.Round(time.Millisecond), "err", err)
	}))
}
