package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"reins/bot/terminal"
	"reins/configs"
	"reins/internal/checkup"
	"reins/internal/datadir"
	"reins/selfmodify/probe"
)

func newDoctor(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Args: cobra.NoArgs,
		Short: "Test the settings, database, models, search, channels and sandbox, and say how to fix what fails",
	}
	language := addLanguage(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one {check, status, detail, fix} a line")
	signsIn := cmd.Flags().Bool("sign-in", false, "test WeCom's secret too, which cuts off a bot that runs on other data")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := language()
		if err != nil {
			return err
		}
		d := &doctor{Prober: newProber(configs.PhrasesIn(in)), reach: checkup.Knock}
		defer d.HTTP.CloseIdleConnections()
		if *signsIn {
			d.reach = checkup.SignIn
		}
		results := d.examine(cmd, opts)
		err = cmp.Or(cmd.Context().Err(), printResults(cmd.OutOrStdout(), results, *asJSON))
		if err == nil && checkup.AnyFailed(results) {
			return errors.New(d.Probe.SomeFailed)
		} else if err == nil && !*asJSON {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "\n"+d.Probe.AllWell)
		}
		return err
	}
	return cmd
}

// newProber logs nothing, since each result tells of its own failure.
func newProber(p *configs.Phrases) probe.Prober {
	return probe.Prober{HTTP: newHTTPClient(1), Log: slog.New(slog.DiscardHandler), Phrases: p}
}

func printResults(out io.Writer, results []checkup.Result, asJSON bool) (err error) {
	for _, r := range results {
		if asJSON {
			err = cmp.Or(err, json.NewEncoder(out).Encode(r))
		} else {
			_, failed := fmt.Fprintln(out, r)
			err = cmp.Or(err, failed)
		}
	}
	return err
}

// doctor holds what the database says of the channels.
type doctor struct {
	probe.Prober
	reach checkup.Reach
	known probe.Standing
}

func (d *doctor) examine(cmd *cobra.Command, opts *options) []checkup.Result {
	ctx, needs := cmd.Context(), configs.NeedModel|configs.NeedChannels
	a, err := opts.load(cmd, needs, slog.LevelWarn)
	if err != nil {
		return d.examineWithoutSettings(cmd, opts, err)
	}
	ofSettings := checkup.Pass("settings", a.settingsPath)
	ofDatabase := d.database(ctx, a, needs, func(a *app) {
		// Some mistakes show only when the engine is put together.
		if err := a.withEngine(ctx, terminal.OwnerChat, func(*engine) error { return nil }); err != nil {
			ofSettings = checkup.Fail("settings", err.Error(), fmt.Sprintf(d.Probe.FixSettings, a.settingsPath))
		}
	})
	if ofDatabase.Status == checkup.Failed { // so nothing says whether a bot is running
		d.reach = checkup.Knock
	}
	s := a.settings
	return probe.Together(s,
		func() []checkup.Result { return []checkup.Result{ofSettings, ofDatabase} },
		func() []checkup.Result { return d.Models(ctx, s) },
		func() []checkup.Result { return d.Search(ctx, s.Search) },
		func() []checkup.Result { return d.Channels(ctx, s, d.known, d.reach) },
		d.Sandbox,
	)
}

// examineWithoutSettings creates nothing, since --data may be mistyped.
func (d *doctor) examineWithoutSettings(cmd *cobra.Command, opts *options, problem error) []checkup.Result {
	source, _ := opts.source() // if that fails, it is the problem
	results := []checkup.Result{
		checkup.Fail("settings", problem.Error(), fmt.Sprintf(d.Probe.FixSettings, source.Path)), checkup.Skip("database", d.Probe.NeedsSettings),
	}
	if a, err := opts.load(cmd, onlyLooks, slog.LevelWarn); err == nil {
		if errors.Is(problem, configs.ErrNoModel) {
			results[0] = checkup.Fail("settings", d.Probe.NoModel, d.Probe.FixUnset)
		}
		results[1] = probe.Together(a.settings, func() []checkup.Result {
			return []checkup.Result{d.database(cmd.Context(), a, onlyLooks, func(*app) {})}
		})[0]
	}
	for _, check := range []string{"model", "judge", "search", "channels"} {
		results = append(results, checkup.Skip(check, d.Probe.NeedsSettings))
	}
	return append(results, d.Sandbox()...)
}

// database opens it as every command does, and lets use have it if it is sound.
func (d *doctor) database(ctx context.Context, a *app, needs configs.Need, use func(*app)) checkup.Result {
	const check = "database"
	err := a.open(ctx, needs, func(a *app) (err error) {
		if err := a.db.Check(ctx); err != nil {
			return err
		}
		if d.known, err = a.channelStanding(ctx); err == nil {
			use(a)
		}
		return err
	})
	switch {
	case errors.Is(err, datadir.ErrEmpty):
		return checkup.Skip(check, d.Probe.NoDatabase)
	case err != nil && a.settings.Database.URL != "":
		return checkup.Fail(check, err.Error(), d.Probe.FixPostgres)
	case err != nil:
		return checkup.Fail(check, err.Error(), fmt.Sprintf(d.Probe.FixDatabase, a.dir))
	}
	return checkup.Pass(check, d.Probe.DatabaseSound)
}
