package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"reins/bot/web"
	"reins/configs"
	"reins/internal/bell"
	"reins/selfmodify/reload"
	"reins/selfmodify/swap"
)

func newReload(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "reload",
		Short: "Have the running bot read its settings again",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := opts.dataDir()
			if err != nil {
				return err
			}
			if err := reload.Request(cmd.Context(), dir); errors.Is(err, bell.ErrNobody) {
				return fmt.Errorf(localWords().NobodyToReload, dir)
			} else if errors.Is(err, context.Canceled) {
				return errors.New(localWords().MayReload)
			} else if err != nil {
				return fmt.Errorf("%s:\n%w", localWords().NotReloaded, err)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), localWords().Reloaded)
			return err
		},
	}
}

// reloader is what outlives the engines of a `reins run`.
type reloader struct {
	*reload.Loop
	port web.Port
}

// withReloads is options.with, for a use that is begun again at each reload.
func (o *options) withReloads(cmd *cobra.Command, needs configs.Need, use func(*app) error) error {
	r := &reloader{}
	defer r.port.Close()
	read := func(loads configs.Need) (reload.Reading, error) {
		a, err := o.load(cmd, loads, slog.LevelInfo)
		if err != nil {
			return reload.Reading{}, err
		}
		a.reloader = r
		return reload.Reading{Settings: a.settings, Log: a.log, Run: func(opened func() error) error {
			return swap.Restart(a.open(cmd.Context(), needs, func(a *app) error {
				if err := opened(); err != nil {
					return err
				}
				return use(a)
			}))
		}}, nil
	}
	first, err := read(needs)
	if errors.Is(err, configs.ErrNoModel) && !o.probation.on { // the console can set one up
		first, err = read(needs &^ configs.NeedModel)
	}
	dir, failed := o.dataDir()
	if err := cmp.Or(err, failed); err != nil {
		return err
	}
	r.Loop = reload.NewLoop(dir, o.secrets.Mask, func() (reload.Reading, error) { return read(needs) })
	if r.OnProbation = o.probation.on; cmd.Context().Value(ownsSignals{}) != nil {
		r.HeedHangUps()
	}
	return r.Run(cmd.Context(), first)
}

// serveUntilReload is serveChannels, ended by good new settings.
func (e *engine) serveUntilReload(ctx context.Context, out io.Writer) error {
	err := e.reloader.Watch(ctx, reload.Engine{
		DB: e.db, Unheard: e.hub.Unheard, Drain: e.worker.Tools.Drain,
		Serve: func(ctx context.Context) error { return e.serveChannels(ctx, out) },
	})
	if reloading := errors.Is(err, reload.ErrDue) || e.reloader.OnTrial(); !reloading || ctx.Err() != nil {
		e.reloader.port.Close() // a candidate may need it
	}
	return err
}
