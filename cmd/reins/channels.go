package main

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/mdp/qrterminal/v3"

	"reins/bot"
	"reins/bot/adapter"
	"reins/bot/ilink"
	"reins/bot/room"
	"reins/bot/slack"
	"reins/bot/terminal"
	"reins/bot/webhook"
	"reins/bot/wechat"
	"reins/bot/wecom"
	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/selfmodify/probe"
	"reins/tasks"
)

// adapters lists the channels of `reins run`. Notices go to the first that can reach the owner.
func adapters() []adapter.Adapter {
	return []adapter.Adapter{
		slack.Adapter(),
		wecom.Adapter(),
		ilink.Adapter(),
		wechat.Adapter(),
	}
}

// adapterNamed is the zero Adapter for a channel that `reins run` does not open from the settings.
func adapterNamed(name string) adapter.Adapter {
	for _, a := range adapters() {
		if a.Name == name {
			return a
		}
	}
	return adapter.Adapter{}
}

func channelKinds() (kinds []configs.ChannelKind) {
	for _, a := range adapters() {
		kinds = append(kinds, a.Kind())
	}
	return kinds
}

func newDirectory() chat.Directory {
	directory := chat.Directory{terminal.Name: terminal.Naming(), room.Name: room.Naming()}
	for _, a := range adapters() {
		directory[a.Name] = a.Naming
	}
	return directory
}

func configuredOwners(s configs.Settings) map[string]gates.OwnerAccount {
	owners := map[string]gates.OwnerAccount{
		terminal.Name: {Account: terminal.OwnerAccount, DM: terminal.OwnerChat},
		room.Name:     {Account: chat.AccountOf(room.DM, room.Owner), DM: room.DM},
	}
	for _, c := range s.Channels {
		if c.Owner() != "" {
			dm := chat.NewID(c.Name, c.Owner())
			owners[c.Name] = gates.OwnerAccount{Account: chat.Account(dm), DM: dm}
		}
	}
	return owners
}

// unownedChannels lists the configured ones that wait for `reins pair`.
func (a *app) unownedChannels(tx *store.Tx) (names []string, _ error) {
	office := newOffice(a.settings)
	for _, name := range a.settings.Channels.Configured().Names() {
		if _, found, err := office.OwnerOn(tx, name); err != nil {
			return nil, err
		} else if !found && !adapterNamed(name).BindsOwner {
			names = append(names, name)
		}
	}
	return names, nil
}

func (a *app) channelStanding(ctx context.Context) (known probe.Standing, _ error) {
	process, err := tasks.Join(ctx, a.db, terminal.OwnerChat, a.log)
	if err != nil {
		return known, err
	}
	err = a.db.Read(ctx, func(tx *store.Tx) (err error) {
		if known.Live, err = process.LiveHealths(tx); err == nil {
			known.Unowned, err = a.unownedChannels(tx)
		}
		return err
	})
	return known, errors.Join(err, process.Leave())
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
	alerts := e.settings.Alerts
	if alerts.WebhookURL == "" {
		return channels
	}
	e.office.Webhook = webhook.Chat
	return append(channels, e.hub.Open(func(bot.Host) bot.Channel { return webhook.Channel{Settings: alerts, Client: e.http} }))
}

func (e *engine) opener(c configs.Channel) func(bot.Host) bot.Channel {
	return func(host bot.Host) bot.Channel {
		return adapter.Open(c, adapter.Means{Host: host, HTTP: e.http, Log: e.log, HasPeers: e.process.HasPeers(), Fenced: e.fencedTransport()})
	}
}

func (e *engine) openChannels() (channels []bot.Channel) {
	for _, c := range e.settings.Channels.Configured() {
		channels = append(channels, e.hub.Open(e.opener(c)))
	}
	return channels
}

// consultChannels takes their commands without connecting.
func (e *engine) consultChannels() {
	for _, c := range e.settings.Channels.Configured() {
		if adapterNamed(c.Name).Consulted {
			e.hub.Consult(e.opener(c))
		}
	}
}

// fileToShare masks a file as all that is stored is masked: a command may have written a key into it.
func (e *engine) fileToShare(ctx context.Context, in chat.ID, path string) ([]byte, error) {
	content, err := e.workspaces.Bytes(ctx, in, path)
	return []byte(e.mask(string(content))), err
}
