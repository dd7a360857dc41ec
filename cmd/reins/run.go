package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"reins/bot"
	"reins/bot/slack"
	"reins/bot/terminal"
	"reins/configs"
	"reins/internal/store"
)

func newRun(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "run",
		Short: "Serve every configured channel, in the foreground",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return opts.with(cmd, configs.NeedModel|configs.NeedSlack, slog.LevelInfo, func(a *app) error { return a.run(cmd.Context()) })
		},
	}
}

func (a *app) run(ctx context.Context) error {
	// A second one would take a share of Slack's events.
	release, err := a.db.Lock("run")
	if errors.Is(err, store.ErrLocked) {
		return fmt.Errorf("another `reins run` is already using %s; stop it first, or use another --data", a.db.Dir())
	}
	if err != nil {
		return err
	}
	return errors.Join(a.withEngine(ctx, "", func(e *engine) error { return e.serveChannels(ctx) }), release())
}

func (e *engine) serveChannels(ctx context.Context) error {
	var channels []bot.Channel
	ownerChat := terminal.OwnerChat
	if e.settings.Slack.Configured() {
		workspace := slack.New(e.settings.Slack, e.http.Transport, e.log)
		channels = append(channels, workspace)
		if dm, ok := workspace.OwnerChat(); ok {
			ownerChat = dm
		}
	} else {
		e.log.Warn("no channel is configured; add a [slack] table to the settings, or use `reins chat`")
	}
	e.log.Info("started", "data", e.db.Dir(), "model", e.settings.Model.Name, "judge", e.settings.Judge.Name, "tools", e.worker.Tools.Names())
	defer e.log.Info("stopped")
	return e.serve(ctx, ownerChat, channels...)
}
