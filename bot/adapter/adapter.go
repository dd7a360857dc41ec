// Package adapter is all that the commands know of a channel: its settings, its
// set-up, and how to open it. A channel's package makes one, and cmd/reins lists it.
package adapter

import (
	"log/slog"
	"net/http"

	"reins/bot"
	"reins/configs"
	"reins/internal/chat"
)

// Adapter describes one channel. Making it does no work.
type Adapter struct {
	Name   string // of the channel, and of its table in the settings
	Naming chat.Naming
	Read   func(configs.ChannelTable) Settings
	Form   configs.Form

	BindsOwner bool // whoever logs it in becomes the owner, so there is nothing to pair
	TakesFiles bool // it is a bot.Sharer
	Consulted  bool // `reins chat` takes its commands too, since the terminal may be the owner's only other channel
	// AfterRestore is what a restore changes in its state, besides bot.Restored.
	AfterRestore bot.State
}

// Settings is a channel's table. It may also be configs.Owned and checkup.Probed.
type Settings interface {
	configs.ChannelSettings
	// Open makes no call.
	Open(Means) bot.Channel
}

// Means are what a channel is opened with.
type Means struct {
	Host bot.Host
	HTTP *http.Client
	Log  *slog.Logger

	HasPeers bool // other machines of ours share the database
	// Fenced is the transport for a channel that sends again what it cannot find; see bot.Fenced.
	Fenced http.RoundTripper
}

// Kind is the part of the adapter that the settings need.
func (a Adapter) Kind() configs.ChannelKind {
	return configs.ChannelKind{Name: a.Name, Form: a.Form, Read: func(t configs.ChannelTable) configs.ChannelSettings { return a.Read(t) }}
}

// Open opens a channel whose settings were read by an adapter's Kind.
func Open(c configs.Channel, means Means) bot.Channel { return c.Settings.(Settings).Open(means) }
