// Package slack is the Slack channel, over Socket Mode. An event is
// acknowledged only once it is stored or known to be of no use, and nothing
// that it posts can ping anyone but the asker, or unfurl a link.
package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"
	"golang.org/x/sync/errgroup"

	"reins/bot"
	"reins/internal/chat"
)

const (
	// Name is the first half of the ids of Slack's chats.
	Name = "slack"

	callTimeout = 30 * time.Second
)

// Channel is one Slack workspace. It is a bot.Channel, Finder, Indicator, Sharer and Linker.
type Channel struct {
	HasPeers bool // other machines of ours may hold connections too

	settings Settings
	host     bot.Host
	api      *slack.Client
	files    *slack.Client // with no time limit of its own
	log      *slog.Logger

	self   atomic.Pointer[slack.AuthTestResponse]
	limits limits
	names  names
	signs  map[string]*sign // by key in the state; only Indicate uses them

	telling sync.Mutex
	told    map[string]bool
}

// New returns the channel. It makes no call.
func New(settings Settings, host bot.Host, transport http.RoundTripper, log *slog.Logger) *Channel {
	bounded := &http.Client{Transport: transport, Timeout: callTimeout} // slack-go sets no limit, even on reconnecting
	api := slack.New(settings.BotToken, slack.OptionAppLevelToken(settings.AppToken),
		slack.OptionAPIURL(settings.APIURL), slack.OptionHTTPClient(bounded))
	return &Channel{
		settings: settings, host: host, api: api, log: log,
		files:  slack.New(settings.BotToken, slack.OptionAPIURL(settings.APIURL), slack.OptionHTTPClient(&http.Client{Transport: transport})),
		limits: limits{methods: map[string]*allowance{}}, told: map[string]bool{},
		names: names{known: map[string]entry{}, waiting: map[sighting]bool{}, wake: make(chan struct{}, 1)},
	}
}

// Name implements bot.Channel.
func (c *Channel) Name() string { return Name }

// identity is empty until Run has signed in.
func (c *Channel) identity() *slack.AuthTestResponse {
	if self := c.self.Load(); self != nil {
		return self
	}
	return &slack.AuthTestResponse{}
}

// Link implements bot.Linker. It is put together as Slack does it, since asking would take a call for each message.
func (c *Channel) Link(in chat.ID, thread, key string) string {
	workspace := c.identity().URL
	if workspace == "" || !isTS(key) {
		return ""
	}
	link := strings.TrimSuffix(workspace, "/") + "/archives/" + in.Address() + "/p" + strings.Replace(key, ".", "", 1)
	if thread != key && isTS(thread) {
		link += "?thread_ts=" + thread
	}
	return link
}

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
		c.self.Store(self)
		// While the socket opens, encoding/json studies this large type, which the first message would wait for.
		_ = json.Unmarshal([]byte(`{}`), new(slackevents.MessageEvent))
		newListener(c, socket).run(running)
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
		if err != nil && isSettled(err) {
			err = backoff.Permanent(err)
		}
		return self, err
	}, backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, wait time.Duration) {
		c.host.Report(ctx, chat.Health{State: chat.Down, Cause: err.Error()})
		c.log.Warn("cannot reach Slack; retrying", "in", wait.Round(time.Millisecond), "err", err)
	}))
}
