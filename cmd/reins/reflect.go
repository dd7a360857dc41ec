package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"reins/bot/terminal"
	"reins/configs"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/reflection"
	"reins/tasks/worker"
)

func (e *engine) reflector() *reflection.Reflector {
	return &reflection.Reflector{
		DB: e.db, Office: e.office, Model: e.models.reflection, Eraser: e.eraser(), Settings: e.settings.Memory,
		Tools: e.worker.Tools.Names(), Skills: e.skills, ResidentRoom: worker.ResidentRoom(), Log: e.log,
	}
}

// beginLearning has `run` reflect each night, and shows an owner at the terminal what was proposed.
func (e *engine) beginLearning(ctx context.Context) (stop func(), err error) {
	switch e.only {
	case "":
		return e.reflector().Schedule(ctx)
	case terminal.OwnerChat:
		err = e.db.Write(ctx, func(tx *store.Tx) error { return reflection.ShowWaiting(tx, e.office, e.only) })
	}
	return func() {}, err
}

func newReflect(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "reflect",
		Short: "Run tonight's reflection now, and put its report in the outbox for the owner",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return opts.with(cmd, configs.NeedModel, slog.LevelWarn, func(a *app) error {
				if err := a.withEngine(cmd.Context(), reflection.Chat, func(e *engine) error { return e.reflectNow(cmd.Context()) }); err != nil {
					return err
				}
				return a.printReport(cmd, "")
			})
		},
	}
}

func (e *engine) reflectNow(ctx context.Context) error {
	e.office.Channels = e.settings.Channels.Configured().Names()
	var task tasks.Task
	err := e.db.Write(ctx, func(tx *store.Tx) (err error) {
		task.ID, err = e.reflector().Now(tx)
		return err
	})
	if err != nil {
		return err
	}
	working, stop := context.WithCancel(ctx)
	var runner errgroup.Group
	runner.Go(func() error {
		defer stop()
		return e.runner().Run(working)
	})
	err = e.db.Await(working, func(tx *store.Tx) (_ bool, err error) {
		task, _, err = tasks.ByID(tx, task.ID)
		return !task.EndedAt.IsZero(), err
	})
	if stop(); err == nil && task.Status != tasks.Done {
		err = fmt.Errorf("the reflection is %s: %s", task.Status, task.Cause)
	}
	return errors.Join(err, runner.Wait())
}

func newReport(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:     "report [DATE]",
		Short:   "Print a day's report; by default, today's so far",
		Example: "  reins report yesterday\n  reins report 2026-10-09",
		RunE: func(cmd *cobra.Command, args []string) error {
			return opts.with(cmd, onlyLooks, slog.LevelWarn, func(a *app) error { return a.printReport(cmd, strings.Join(args, " ")) })
		},
	}
}

func (a *app) printReport(cmd *cobra.Command, date string) error {
	day, err := reflection.Day(date, time.Now().In(a.settings.Zone))
	if err != nil {
		return err
	}
	return a.db.Read(cmd.Context(), func(tx *store.Tx) error {
		report, err := reflection.ReportOn(tx, newOffice(a.settings), day, "")
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), literal.Printable(report.Text))
		}
		return err
	})
}
