package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reins/bot/terminal"
	"reins/bot/wechat"
	"reins/configs"
	"reins/internal/chat"
	"reins/internal/datadir"
	"reins/internal/store"
	"reins/selfmodify/probe"
	"reins/tasks"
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
		d := &doctor{Prober: newProber(configs.PhrasesIn(in)), reach: knock}
		defer d.HTTP.CloseIdleConnections()
		if *signsIn {
			d.reach = signIn
		}
		results := d.examine(cmd, opts)
		err = cmp.Or(cmd.Context().Err(), printResults(cmd.OutOrStdout(), results, *asJSON))
		if err == nil && probe.AnyFailed(results) {
			return errors.New(d.Probe.SomeFailed)
		} else if err == nil && !*asJSON {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "\n"+d.Probe.AllWell)
		}
		return err
	}
	return cmd
}

func printResults(out io.Writer, results []probe.Result, asJSON bool) (err error) {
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
	reach reach
	live  []tasks.ChannelHealth
	owned map[string]bool
}

func (d *doctor) examine(cmd *cobra.Command, opts *options) []probe.Result {
	ctx, needs := cmd.Context(), configs.NeedModel|configs.NeedSlack
	a, err := opts.load(cmd, needs, slog.LevelWarn)
	if err != nil {
		return d.examineWithoutSettings(cmd, opts, err)
	}
	ofSettings := probe.Pass("settings", a.settingsPath)
	ofDatabase := d.database(ctx, a, needs, func(a *app) {
		// Some mistakes show only when the engine is put together.
		if err := a.withEngine(ctx, terminal.OwnerChat, func(*engine) error { return nil }); err != nil {
			ofSettings = probe.Fail("settings", err.Error(), fmt.Sprintf(d.Probe.FixSettings, a.settingsPath))
		}
	})
	if ofDatabase.Status == probe.Failed { // so nothing says whether a bot is running
		d.reach = knock
	}
	s := a.settings
	tests := []probe.Test{
		func() []probe.Result { return []probe.Result{ofSettings, ofDatabase} },
		func() []probe.Result { return d.Models(ctx, s) },
		func() []probe.Result { return d.Search(ctx, s.Search) },
	}
	for _, name := range configuredChannels(s) {
		tests = append(tests, func() []probe.Result { return d.channel(ctx, name, s) })
	}
	if configuredChannels(s) == nil {
		tests = append(tests, func() []probe.Result {
			return []probe.Result{probe.Warn("channels", d.Probe.NoChannel, d.Probe.FixNoChannel)}
		})
	}
	return probe.Together(s, append(tests, d.Sandbox)...)
}

// examineWithoutSettings creates nothing, since --data may be mistyped.
func (d *doctor) examineWithoutSettings(cmd *cobra.Command, opts *options, problem error) []probe.Result {
	source, _ := opts.source() // if that fails, it is the problem
	results := []probe.Result{
		probe.Fail("settings", problem.Error(), fmt.Sprintf(d.Probe.FixSettings, source.Path)), probe.Skip("database", d.Probe.NeedsSettings),
	}
	if a, err := opts.load(cmd, onlyLooks, slog.LevelWarn); err == nil {
		if errors.Is(problem, configs.ErrNoModel) {
			results[0] = probe.Fail("settings", d.Probe.NoModel, d.Probe.FixUnset)
		}
		results[1] = probe.Together(a.settings, func() []probe.Result {
			return []probe.Result{d.database(cmd.Context(), a, onlyLooks, func(*app) {})}
		})[0]
	}
	for _, check := range []string{"model", "judge", "search", "channels"} {
		results = append(results, probe.Skip(check, d.Probe.NeedsSettings))
	}
	return append(results, d.Sandbox()...)
}

// database opens it as every command does, and lets use have it if it is sound.
func (d *doctor) database(ctx context.Context, a *app, needs configs.Need, use func(*app)) probe.Result {
	const check = "database"
	err := a.open(ctx, needs, func(a *app) (err error) {
		if err := a.db.Check(ctx); err != nil {
			return err
		}
		if d.live, err = a.liveChannels(ctx); err != nil {
			return err
		}
		if d.owned, err = a.ownedChannels(ctx); err == nil {
			use(a)
		}
		return err
	})
	switch {
	case errors.Is(err, datadir.ErrEmpty):
		return probe.Skip(check, d.Probe.NoDatabase)
	case err != nil && a.settings.Database.URL != "":
		return probe.Fail(check, err.Error(), d.Probe.FixPostgres)
	case err != nil:
		return probe.Fail(check, err.Error(), fmt.Sprintf(d.Probe.FixDatabase, a.dir))
	}
	return probe.Pass(check, d.Probe.DatabaseSound)
}

// ownedChannels says of each configured channel whether it has an owner. One that binds its own is left out.
func (a *app) ownedChannels(ctx context.Context) (map[string]bool, error) {
	owned, office := map[string]bool{}, newOffice(a.settings)
	return owned, a.db.Read(ctx, func(tx *store.Tx) (err error) {
		for _, name := range configuredChannels(a.settings) {
			if !adapterNamed(name).bindsOwner && err == nil {
				_, owned[name], err = office.OwnerOn(tx, name)
			}
		}
		return err
	})
}

// channel takes a running bot's word for its connection, and makes none beside it.
func (d *doctor) channel(ctx context.Context, name string, s configs.Settings) (results []probe.Result) {
	how := d.reach
	if i := slices.IndexFunc(d.live, func(h tasks.ChannelHealth) bool { return h.Channel == name }); i >= 0 {
		how, results = handsOff, append(results, d.health(d.live[i]))
	}
	results = append(results, probeChannel(ctx, d.Prober, name, s, how)...)
	if name == wechat.Name {
		results = append(results, weChatRisk(d.Phrases))
	}
	if owned, known := d.owned[name]; known && !owned {
		results = append(results, probe.Warn("owner", fmt.Sprintf(d.Probe.NoOwner, name), d.Probe.FixNoOwner))
	}
	return results
}

func (d *doctor) health(h tasks.ChannelHealth) probe.Result {
	h.Link = "" // whoever scans first may become the owner, and a report gets pasted around
	said := strings.ReplaceAll(h.Line(d.Phrases), "`", "")
	switch h.State {
	case chat.Up:
		return probe.Pass(h.Channel, d.Probe.Live)
	case chat.WaitingForScan:
		return probe.Warn(h.Channel, said, d.Probe.FixScan)
	}
	return probe.Fail(h.Channel, said, d.Probe.FixLive)
}
