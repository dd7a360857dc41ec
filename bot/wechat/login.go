package wechat

import (
	"context"
	"errors"
	"fmt"
	"time"

	"reins/bot"
	"reins/bot/wechat/protocol"
	"reins/configs"
	"reins/internal/chat"
	"reins/internal/literal"
	"reins/tasks"
)

const (
	tapTime  = 2 * time.Minute
	scanTime = 10 * time.Minute // if WeChat does not end it sooner
	// A session that is refused this soon after its login is the sign of a restricted account.
	suspiciouslySoon = 5 * time.Minute
)

// logIn returns with a new session stored, or when ctx ends. It asks the phone
// once and offers one QR code, and then does nothing until the owner asks.
func (c *Channel) logIn(ctx context.Context, ended error, lastLogin time.Time) {
	refused := errors.Is(ended, protocol.BadCookie) || errors.Is(ended, protocol.OddLogin)
	asked := refused && time.Since(lastLogin) < suspiciouslySoon
	if asked { // or it will have been, once the rest is over
		c.rest(ctx, ended, func(p *configs.Phrases) string { return p.WeChat.MaybeRestricted })
	}
	for ; ctx.Err() == nil; asked = true {
		saved, err := c.byPhone(ctx)
		if err != nil {
			saved, err = c.byQR(ctx, asked)
		}
		if err == nil {
			c.keep(ctx, saved)
			return
		}
		c.rest(ctx, err, func(p *configs.Phrases) string {
			if errors.Is(err, protocol.ErrExpired) {
				return p.WeChat.QRExpired
			}
			return fmt.Sprintf(p.WeChat.LoginRefused, literal.Span(err.Error()))
		})
	}
}

func (c *Channel) keep(ctx context.Context, saved protocol.Saved) {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.stored.Saved = saved
	_ = c.commit(ctx, bot.Batch{State: bot.State{sessionKey: bot.Encode(c.stored)}}) // it fails only at a stop
}

func (c *Channel) byPhone(ctx context.Context) (protocol.Saved, error) {
	if c.stored.Domain == "" {
		return protocol.Saved{}, errors.New("there has been no login")
	}
	login, err := c.dialer.Push(ctx, c.stored.Saved)
	if err != nil {
		c.log.Info("WeChat needs a QR code", "why", err)
		return protocol.Saved{}, err
	}
	c.report(ctx, chat.Health{State: chat.LoggedOut, Cause: "confirm the login on the account's phone"})
	ctx, cancel := context.WithTimeout(ctx, tapTime)
	defer cancel()
	return login.Wait(ctx)
}

func (c *Channel) byQR(ctx context.Context, asked bool) (protocol.Saved, error) {
	login, err := retry(ctx, c, func() (*protocol.Login, error) { return c.dialer.Scan(ctx) })
	if err != nil {
		return protocol.Saved{}, err
	}
	c.report(ctx, chat.Health{State: chat.WaitingForScan, QR: login.Text(), Link: login.Image()})
	if asked { // the core sends only the first code of an outage
		c.tell(ctx, func(p *configs.Phrases) string { return fmt.Sprintf(p.WeChat.LoginWaits, login.Image()) })
	}
	ctx, cancel := context.WithTimeout(ctx, scanTime)
	defer cancel()
	return login.Wait(ctx)
}

// rest tells the owner why there is no session, and waits for them to ask for one.
func (c *Channel) rest(ctx context.Context, why error, notice tasks.Notice) {
	if ctx.Err() != nil {
		return
	}
	select {
	case <-c.loginWanted: // asked for during the attempt that has just failed
	default:
	}
	c.log.Warn(notice(configs.PhrasesIn(chat.English)), "cause", why)
	c.report(ctx, chat.Health{State: chat.LoggedOut, Cause: why.Error()})
	c.tell(ctx, notice)
	select {
	case <-c.loginWanted:
	case <-ctx.Done():
	}
}

func (c *Channel) tell(ctx context.Context, notice tasks.Notice) {
	c.turn.Lock()
	defer c.turn.Unlock()
	_ = c.commit(ctx, bot.Batch{UntilUp: []tasks.Notice{notice}}) // it fails only at a stop
}

func (c *Channel) askForLogin(language chat.Language) bot.Outcome {
	p := configs.PhrasesIn(language).WeChat
	c.mu.Lock()
	defer c.mu.Unlock()
	switch c.health.State {
	case chat.Up:
		return bot.Outcome{Reply: p.LoggedIn}
	case chat.Down:
		return bot.Outcome{Reply: p.Reconnecting}
	case chat.WaitingForScan:
		return bot.Outcome{Reply: fmt.Sprintf(p.LoginWaits, c.health.Link)}
	}
	return c.outcome(p.LoginBegun, order{LogIn: true})
}
