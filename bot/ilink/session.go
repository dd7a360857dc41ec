package ilink

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"reins/bot"
	"reins/internal/chat"
)

// staleRest is how long Tencent's plugin leaves a stale token before it tries it again.
const staleRest = time.Hour

// binding is the state of Run.
type binding struct {
	*Channel
	session
	cursor   string
	restored time.Time
	// disowned means that WeChat has called the token both stale and still
	// bound, so the next scan is to be taken for a new one.
	disowned bool
}

// Run implements bot.Channel.
func (c *Channel) Run(ctx context.Context) error {
	b := &binding{Channel: c}
	if err := b.restore(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	for showCodes := true; ctx.Err() == nil; {
		cause := "scan the code with the owner's WeChat"
		if b.Token != "" {
			if b.listen(ctx) {
				showCodes, b.disowned = true, false
			}
			cause = "WeChat no longer accepts the bot's token; " + cause
		}
		if ctx.Err() != nil {
			break
		}
		invite := func() {}
		if showCodes {
			err := b.logIn(ctx, cause)
			if err == nil || ctx.Err() != nil {
				continue
			}
			invite = func() {
				c.host.Report(ctx, chat.Health{State: chat.LoggedOut, Cause: err.Error() + "; for a new code, say “reconnect ilink” or restart reins"})
			}
		}
		showCodes = b.rest(ctx, invite)
	}
	return nil //nolint:nilerr // a stop is no failure
}

func (b *binding) restore(ctx context.Context) error {
	_, owned, err := b.host.Owner(ctx)
	if err != nil || !owned { // as after `reins unpair ilink`, which so leads to a new scan
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.restored, err = bot.RestoredAt(ctx, b.host)
	return errors.Join(err, bot.LoadInto(ctx, b.host, sessionKey, &b.session), bot.LoadInto(ctx, b.host, cursorKey, &b.cursor), bot.LoadInto(ctx, b.host, windowKey, &b.window))
}

// rest reports whether it was the owner who ended it.
func (b *binding) rest(ctx context.Context, invite func()) bool {
	ctx, cancel := context.WithTimeout(ctx, staleRest)
	defer cancel()
	return b.comeBack.Await(ctx, invite)
}

// logIn outlasts a network that is down, but not a person who does not scan.
func (b *binding) logIn(ctx context.Context, cause string) error {
	oldToken := b.Token
	if b.disowned {
		oldToken = ""
	}
	s, err := backoff.Retry(ctx, func() (scan, error) {
		s, err := b.bind(ctx, oldToken, cause)
		if errors.Is(err, errNoScan) {
			err = backoff.Permanent(err)
		}
		return s, err
	}, backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		b.host.Report(ctx, chat.Health{State: chat.Down, Cause: err.Error()})
	}))
	if err != nil {
		return err
	}
	if b.disowned = s.Token == ""; b.disowned {
		return nil
	}
	return b.adopt(ctx, s)
}

// adopt stores a new token together with its owner.
func (b *binding) adopt(ctx context.Context, s scan) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if s.Bot != b.Bot {
		b.cursor, b.window = "", window{Sent: b.window.Sent}
	}
	b.session = session{Token: s.Token, Base: s.Base, Bot: s.Bot, User: s.User, Since: cmp.Or(b.Since, time.Now())}
	owner := ownerAccount(s.User)
	err := b.host.Commit(context.WithoutCancel(ctx), bot.Batch{
		Owner: &owner, State: bot.State{sessionKey: bot.Encode(b.session), cursorKey: bot.Encode(b.cursor), windowKey: bot.Encode(b.window)},
	})
	if err != nil {
		b.session = session{}
	}
	return err
}
