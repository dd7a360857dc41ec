// Package wechat is the channel for a personal WeChat account, over the
// unofficial web protocol. Messages commit together with the sync key. No
// authority and no memory passes to a new platform id without the owner's word.
package wechat

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"reins/bot"
	"reins/bot/render"
	"reins/bot/wechat/ledger"
	"reins/bot/wechat/protocol"
	"reins/internal/chat"
)

const (
	// Name is the first half of the ids of personal WeChat's chats.
	Name = "wechat"

	partBytes   = 1850 // which leaves room for a name within 2,000
	briefAnswer = 500

	sessionKey  = "session"
	requestsKey = "requests"
)

// Channel is one personal account. It is a bot.Channel, bot.Commanding and bot.Pairer.
type Channel struct {
	settings Settings
	host     bot.Host
	dialer   protocol.Dialer
	log      *slog.Logger
	pauses   pauses

	loginWanted, ordered chan struct{}

	// turn is held from a change to the ledger until its commit, so the store
	// sees changes in their order. Commands run inside a commit, and never take it.
	turn     sync.Mutex
	stored   stored
	requests []string // the ids of the newest
	restored time.Time

	mu      sync.Mutex // is never held over a call
	ledger  *ledger.Ledger
	health  chat.Health
	session *protocol.Session // the newest
	offer   codeOffer
	sends   sendFaults
}

// stored is the session, and how far it has read.
type stored struct {
	protocol.Saved
	Self    string // the account's platform id, which changes when they all do
	Account int64
	// What was said before Since is history, and Heard is when the newest message was. Both are Unix seconds.
	Since, Heard int64
	Untold       bool // the owner has yet to hear of a fresh login
}

// New returns the channel. It makes no call.
func New(settings Settings, host bot.Host, transport http.RoundTripper, log *slog.Logger) *Channel {
	c := &Channel{
		settings: settings, host: host, dialer: protocol.Dialer{Transport: transport}, log: log, pauses: newPauses(),
		sends:       sendFaults{ofPart: map[string]int{}},
		loginWanted: make(chan struct{}, 1), ordered: make(chan struct{}, 1),
	}
	if settings.BaseURL != "" {
		c.dialer.Via, _ = url.Parse(settings.BaseURL) // the settings have checked it
	}
	return c
}

// Naming reads our own ids, since the platform has none that a person could type.
func Naming() chat.Naming {
	read := func(typed string) (string, bool) {
		id := strings.ToLower(typed)
		return id, ledger.IsID(id)
	}
	return chat.Naming{Chat: read, User: func(typed string) (chat.UserID, bool) {
		id, ok := read(typed)
		return chat.UserID(id), ok && id[0] == 'u'
	}}
}

// Name implements bot.Channel.
func (c *Channel) Name() string { return Name }

// Traits implements bot.Channel.
func (c *Channel) Traits() bot.Traits {
	pace := bot.AtMost(c.settings.SendsPerMinute, time.Minute)
	return bot.Traits{OptIn: true, UnmarkedBots: true, Brief: briefAnswer, ChannelPace: []bot.Rate{pace}}
}

// Render implements bot.Channel.
func (c *Channel) Render(markdown string) []string {
	return render.Plain(markdown, render.Limit{Most: partBytes, Unit: render.Bytes})
}

// Run implements bot.Channel.
func (c *Channel) Run(ctx context.Context) error {
	c.log.Warn("personal WeChat uses an unofficial protocol, and accounts have been restricted for it; " +
		"use a spare account, or the official routes, WeCom and iLink (docs/wechat.md)")
	if err := c.load(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("reading WeChat's stored state: %w", err)
	}
	var obeying sync.WaitGroup
	defer obeying.Wait()
	obeying.Go(func() { c.obeyOrders(ctx) })

	for loggedInAt := (time.Time{}); ctx.Err() == nil; loggedInAt = time.Now() {
		var ended error
		if c.stored.Domain != "" {
			ended = c.serve(ctx)
		}
		c.logIn(ctx, ended, loggedInAt)
	}
	return nil
}

func (c *Channel) load(ctx context.Context) error {
	var err error
	c.restored, err = bot.RestoredAt(ctx, c.host)
	if err := cmp.Or(err, bot.LoadInto(ctx, c.host, sessionKey, &c.stored), bot.LoadInto(ctx, c.host, requestsKey, &c.requests)); err != nil {
		return err
	}
	l, err := c.storedLedger(ctx)
	c.locked(func() { c.ledger = l })
	return err
}

func (c *Channel) storedLedger(ctx context.Context) (*ledger.Ledger, error) {
	state, err := c.host.Load(ctx, ledger.Prefix)
	if err != nil {
		return nil, err
	}
	return ledger.Load(state)
}

func (c *Channel) locked(use func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use()
}

// commit stores a batch with the ledger's changes. Memory is then ahead of the
// store, so it gives up only when ctx ends. The caller holds the turn.
func (c *Channel) commit(ctx context.Context, batch bot.Batch) error {
	var state bot.State
	c.locked(func() { state = c.ledger.Changes() })
	maps.Copy(state, batch.State)
	batch.State = state
	_, err := persist(ctx, c, func() (any, error) { return nil, c.host.Commit(ctx, batch) })
	return err
}

// persist waits out a store that is locked or full.
func persist[T any](ctx context.Context, c *Channel, try func() (T, error)) (T, error) {
	return backoff.Retry(ctx, func() (none T, _ error) {
		if ctx.Err() != nil { // after a commit that was given up, no later one may land
			return none, ctx.Err()
		}
		return try()
	}, backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		c.log.Error("WeChat cannot use the database; retrying", "err", err)
		var up bool
		if c.locked(func() { up = c.health.State == chat.Up }); up { // until the next poll
			c.report(ctx, chat.Health{State: chat.Down, Cause: "messages cannot be stored"})
		}
	}))
}

// report also opens or closes the way out.
func (c *Channel) report(ctx context.Context, health chat.Health) {
	c.locked(func() { c.health = health })
	if ctx.Err() == nil {
		c.host.Report(ctx, health)
	}
}

func chatID(id string) chat.ID { return chat.NewID(Name, id) }
