package main

import (
	"context"
	"errors"
	"log/slog"

	"reins/bot/terminal"
	"reins/configs"
	"reins/internal/store"
	"reins/selfmodify/probe"
	"reins/tasks"
)

// reach is how far a channel's probe may go.
type reach int

const (
	handsOff reach = iota // a running bot holds the connection
	knock                 // a bot may run elsewhere
	signIn                // the owner has been told what that may cut off
)

// newProber logs nothing, since each result tells of its own failure.
func newProber(p *configs.Phrases) probe.Prober {
	return probe.Prober{HTTP: newHTTPClient(1), Log: slog.New(slog.DiscardHandler), Phrases: p}
}

// liveChannels lists the channels that a running bot serves, on any node.
func (a *app) liveChannels(ctx context.Context) (live []tasks.ChannelHealth, _ error) {
	process, err := tasks.Join(ctx, a.db, terminal.OwnerChat, a.log)
	if err != nil {
		return nil, err
	}
	err = a.db.Read(ctx, func(tx *store.Tx) (err error) {
		live, err = process.LiveHealths(tx)
		return err
	})
	return live, errors.Join(err, process.Leave())
}

func probeChannel(ctx context.Context, p probe.Prober, name string, s configs.Settings, how reach) (results []probe.Result) {
	ctx, cancel := context.WithTimeout(ctx, probe.Patience)
	defer cancel()
	if a := adapterNamed(name); a.probe != nil {
		return a.probe(ctx, p, s, how)
	} else if how == handsOff {
		return nil
	}
	return []probe.Result{probe.Skip(name, p.Probe.AwaitsScan)}
}
