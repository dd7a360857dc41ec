package main

import (
	"bytes"
	"context"
	"io"

	"github.com/mdp/qrterminal/v3"

	"reins/bot"
	"reins/bot/room"
	"reins/bot/terminal"
	"reins/bot/webhook"
	"reins/configs"
	"reins/gates"
	"reins/gates/secrets"
	"reins/internal/chat"
	"reins/selfmodify/probe"
)

// adapter is all that the wiring knows of one channel.
type adapter struct {
	name       string
	naming     chat.Naming
	configured func(configs.Settings) bool
	// owner is the account that the settings name, whose id is also its DM's
	// address. It is nil where they cannot name one.
	owner func(configs.Settings) string
	open  func(*engine, bot.Host) bot.Channel // makes no call
	// probe tests the settings. It is nil where there is nothing to test before a QR code is scanned.
	probe func(context.Context, probe.Prober, configs.Settings, reach) []probe.Result

	bindsOwner bool // whoever logs it in becomes the owner, so there is nothing to pair
	takesFiles bool // it is a bot.Sharer
}

// adapters lists the channels of `reins run`. Notices go to the first that can reach the owner.
func adapters() []adapter {
	return []adapter{
		slackAdapter(),
		wecomAdapter(),
		ilinkAdapter(),
		weChatAdapter(),
	}
}

// adapterNamed is the zero adapter for a channel that `reins run` does not open from the settings.
func adapterNamed(name string) adapter {
	for _, a := range adapters() {
		if a.name == name {
			return a
		}
	}
	return adapter{}
}

func newDirectory() chat.Directory {
	directory := chat.Directory{terminal.Name: terminal.Naming(), room.Name: room.Naming()}
	for _, a := range adapters() {
		directory[a.name] = a.naming
	}
	return directory
}

func configuredChannels(s configs.Settings) (names []string) {
	for _, a := range adapters() {
		if a.configured(s) {
			names = append(names, a.name)
		}
	}
	return names
}

func configuredOwners(s configs.Settings) map[string]gates.OwnerAccount {
	owners := map[string]gates.OwnerAccount{
		terminal.Name: {Account: terminal.OwnerAccount, DM: terminal.OwnerChat},
		room.Name:     {Account: chat.AccountOf(room.DM, room.Owner), DM: room.DM},
	}
	for _, a := range adapters() {
		if a.owner != nil && a.owner(s) != "" {
			dm := chat.NewID(a.name, a.owner(s))
			owners[a.name] = gates.OwnerAccount{Account: chat.Account(dm), DM: dm}
		}
	}
	return owners
}

func (e *engine) newHub() *bot.Hub {
	hub := &bot.Hub{Intake: e.newIntake(), Log: e.log, Inbox: e.workspaces, Perceives: e.models.perceives}
	if e.process.HasPeers() {
		hub.Node = e.process
	}
	return hub
}

// drawQR draws a login code as blocks.
func (e *engine) drawQR(out io.Writer) func(channel, text string) {
	return func(channel, text string) {
		e.log.Warn("scan this code to log in", "channel", channel, "code", text)
		var code bytes.Buffer // one write, so that no line of the log lands inside it
		qrterminal.GenerateHalfBlock(text, qrterminal.L, &code)
		_, _ = code.WriteTo(out) // the log has its text
	}
}

// withWebhook adds the route of last resort, if there is one.
func (e *engine) withWebhook(channels []bot.Channel) []bot.Channel {
	alerts := e.settings.Channels.Alerts
	if alerts.WebhookURL == "" {
		return channels
	}
	e.office.Webhook = webhook.Chat
	return append(channels, e.hub.Open(func(bot.Host) bot.Channel { return webhook.Channel{Settings: alerts, Client: e.http} }))
}

func (e *engine) openChannels() (channels []bot.Channel) {
	for _, a := range adapters() {
		if a.configured(e.settings) {
			channels = append(channels, e.hub.Open(func(host bot.Host) bot.Channel { return a.open(e, host) }))
		}
	}
	return channels
}

// fileToShare masks a file as all that is stored is masked: a command may have written a key into it.
func (e *engine) fileToShare(ctx context.Context, in chat.ID, path string) ([]byte, error) {
	content, err := e.workspaces.Bytes(ctx, in, path)
	return []byte(secrets.New(e.settings.Secrets()).Mask(string(content))), err
}
