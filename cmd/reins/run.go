package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"reins/configs"
	"reins/internal/store"
	"reins/selfmodify/backup"
)

func newRun(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "run",
		Short: "Serve every configured channel, in the foreground",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if os.Getenv("GOGC") == "" { // the heap is small, so Go's default would collect every few replies
				debug.SetGCPercent(200)
			}
			run := (*app).run
			if opts.probation.on {
				run = (*app).runOnProbation
			}
			return opts.withReloads(cmd, configs.NeedModel|configs.NeedChannels, func(a *app) error { return run(a, cmd.Context(), cmd.OutOrStdout()) })
		},
	}
}

func (a *app) run(ctx context.Context, out io.Writer) error {
	// A second one would take a share of Slack's events.
	release, err := a.db.Lock("run")
	if errors.Is(err, store.ErrLocked) {
		return fmt.Errorf("another `reins run` is already using %s; stop it first, or use another --data", a.db.Dir())
	}
	if err != nil {
		return err
	}
	if err := backup.RefuseUnmoved(ctx, a.db, a.log); err != nil {
		return errors.Join(err, release())
	}
	if !a.settings.HasModel() {
		return errors.Join(a.awaitModel(ctx, out), release())
	}
	serve := func(ctx context.Context) error {
		return a.withEngine(ctx, "", func(e *engine) error { return e.serveUntilReload(ctx, out) })
	}
	return errors.Join(a.rejoining(ctx, func() error { return a.swapKeeper().Keep(ctx, serve) }), release())
}

func (e *engine) serveChannels(ctx context.Context, out io.Writer) error {
	e.out, e.hub.ShowQR, e.hub.NotesGaps = out, e.drawQR(out), true
	e.process.Measure(e.meter)
	channels := e.openChannels()
	if len(channels) == 0 {
		e.log.Warn("no channel is configured; add one with `reins init`, or use `reins chat`")
	}
	unowned, err := store.Get(ctx, e.db, e.unownedChannels)
	if err != nil {
		return err
	}
	for _, name := range unowned {
		e.log.Warn("no account is the owner, so approvals wait in `reins chat`; run `reins pair` to bind yours", "channel", name)
	}
	e.log.Info("started", "data", e.db.Dir(), "model", e.settings.Model.Name, "judge", e.settings.Judge.Name, "tools", e.worker.Tools.Names())
	defer e.log.Info("stopped")
	return e.serve(ctx, e.withWebhook(channels)...)
}
