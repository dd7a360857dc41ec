// Package wecom is the WeCom AI bot, over its long connection. WeCom keeps
// nothing for a bot that is away and wants no acknowledgement, so what arrives
// is stored at once. It allows one connection: once evicted, we stay away.
package wecom

import (
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"reins/bot"
	"reins/internal/chat"
)

const (
	// Name is the first half of the ids of WeCom's chats.
	Name = "wecom"

	// groupMark opens a group's address. A DM's is its user's id, which has no slash.
	groupMark = "group/"

	briefLength = 1000
)

// timing is how long things may take.
type timing struct {
	ping   time.Duration
	bubble time.Duration // an answer slower than this is preceded by a bubble
	window time.Duration // and one slower than this is a new message; WeCom allows 6 or 10 minutes
}

// Channel is one AI bot. It is a bot.Channel, bot.Acknowledger and bot.Commanding.
type Channel struct {
	settings Settings
	host     bot.Host
	http     *http.Client
	log      *slog.Logger
	timing   timing

	socket   atomic.Pointer[socket] // nil unless subscribed
	bubbles  bubbles
	cardTag  string // set before socket is
	comeBack bot.Nudge
}

// New returns the channel. It makes no call.
func New(settings Settings, host bot.Host, client *http.Client, log *slog.Logger) *Channel {
	return &Channel{
		settings: settings, host: host, http: client, log: log,
		timing:  timing{ping: 30 * time.Second, bubble: time.Second, window: 5 * time.Minute},
		bubbles: bubbles{byKey: map[string]*bubble{}, open: map[chat.UserID]int{}},
	}
}

// Name implements bot.Channel.
func (c *Channel) Name() string { return Name }

// Traits implements bot.Channel.
func (c *Channel) Traits() bot.Traits {
	return bot.Traits{MentionsOnly: true, Brief: briefLength, ChatPace: []bot.Rate{bot.AtMost(30, time.Minute), bot.AtMost(1000, time.Hour)}}
}

// Commands implements bot.Commanding.
func (c *Channel) Commands() []bot.Command {
	return []bot.Command{c.comeBack.Command("reconnect wecom|重连企业微信|重连 wecom")}
}

// Naming reads a userid, which is also the address of its DM, and "group/" with
// a chatid. A userid of letters alone could be any word or name, so a person who
// has one is written with "user/".
func Naming() chat.Naming {
	return chat.Naming{
		Chat: func(typed string) (string, bool) { return typed, isID(strings.TrimPrefix(typed, groupMark)) },
		User: func(typed string) (chat.UserID, bool) {
			id, marked := strings.CutPrefix(typed, "user/")
			return chat.UserID(id), isID(id) && (marked || strings.ContainsAny(id, notLetters))
		},
	}
}

const notLetters = "0123456789_-@."

func isID(text string) bool {
	return text != "" && text[0] != '@' && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz"+notLetters) == ""
}
