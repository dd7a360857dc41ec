// Package ilink is WeChat's official DM, between the bot and whoever scanned its
// QR code, who is the owner. The cursor commits with the messages that it passes.
// The bot may write only for a while after the owner has; see window.
package ilink

import (
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"reins/bot"
	"reins/gates"
	"reins/internal/chat"
)

// Name is the first half of the ids of iLink's chats.
const Name = "ilink"

// The keys of the channel's state.
const (
	sessionKey = "session"
	cursorKey  = "cursor"
	windowKey  = "window"
	sentPrefix = "sent/"
)

// session is what a scan gives.
type session struct {
	Token, Base, Bot, User string
	Since                  time.Time // of the first scan
}

// Channel is one binding. It is a bot.Channel, bot.Acknowledger and bot.Commanding.
type Channel struct {
	settings Settings
	host     bot.Host
	http     *http.Client
	log      *slog.Logger
	patience time.Duration // with a poll that is overdue
	keypad   keypad
	comeBack bot.Nudge

	live atomic.Pointer[session] // nil while the token is not known to work

	sending sync.Mutex // one message at a time, so that each is counted
	mu      sync.Mutex // held from reading the window until it is stored
	window  window
	typist  typist
}

// New returns the channel. It makes no call, and reads terminal only if a login asks for a number.
func New(settings Settings, host bot.Host, client *http.Client, terminal io.Reader, log *slog.Logger) *Channel {
	return &Channel{
		settings: settings, host: host, http: client, log: log, patience: callTimeout,
		keypad: keypad{terminal: terminal, numbers: make(chan string, 1)},
	}
}

// Name implements bot.Channel.
func (c *Channel) Name() string { return Name }

// Traits implements bot.Channel.
func (c *Channel) Traits() bot.Traits { return bot.Traits{} }

// Commands implements bot.Commanding.
func (c *Channel) Commands() []bot.Command {
	return []bot.Command{c.comeBack.Command("reconnect ilink|重连 ilink|重连ilink"), c.keypad.command()}
}

// Naming reads an account's id, which is also the address of its DM.
func Naming() chat.Naming {
	isUser := func(typed string) (string, bool) {
		name, ok := strings.CutSuffix(typed, "@im.wechat")
		return typed, ok && name != "" && !strings.ContainsAny(name, " @")
	}
	return chat.Naming{Chat: isUser, User: func(typed string) (chat.UserID, bool) {
		id, ok := isUser(typed)
		return chat.UserID(id), ok
	}}
}

func ownerAccount(user string) gates.OwnerAccount {
	dm := chat.NewID(Name, user)
	return gates.OwnerAccount{Account: chat.Account(dm), DM: dm}
}

func (c *Channel) api(s session) api { return api{http: c.http, base: s.Base, token: s.Token} }
