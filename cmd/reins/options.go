package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"reins/bot/web/monitor"
	"reins/configs"
	"reins/gates/secrets"
	"reins/internal/datadir"
	"reins/internal/store"
	"reins/tasks/tools"
	"reins/tasks/worker"
)

// options are the flags that every command takes.
type options struct {
	data, config, logLevel, logFormat string
	probation                         probation
	secrets                           secrets.Set // of every reading of the settings
	meter                             monitor.Meter
}

func addOptions(root *cobra.Command) *options {
	o, flags := &options{}, root.PersistentFlags()
	flags.StringVar(&o.data, "data", "", "data folder (default $REINS_DATA, or ~/.reins)")
	flags.StringVar(&o.config, "config", "", "settings file (default reins.toml in the data folder)")
	flags.StringVar(&o.logLevel, "log-level", "", "debug, info, warn or error (default info for run, else warn)")
	flags.StringVar(&o.logFormat, "log-format", "text", "text or json")
	o.probation.addFlags(root)
	return o
}

// onlyLooks is the need of a command that reads what is there, and creates nothing.
const onlyLooks configs.Need = 0

// onFakeClock marks the context of a command that a test runs on one. Its value is store.Server's FakeClock.
type onFakeClock struct{}

// app is what every command starts from.
type app struct {
	settings     configs.Settings
	settingsPath string
	dir          string
	db           *store.DB
	workspaces   tools.Workspaces // one value, since it knows which files are on their way
	log          *slog.Logger
	meter        *monitor.Meter
	mask         func(string) string
	reloader     *reloader // nil but in `reins run`
}

// load reads the settings, and keeps their secrets out of the log. It opens no database.
func (o *options) load(cmd *cobra.Command, needs configs.Need, level slog.Level) (*app, error) {
	source, err := o.source()
	if err != nil {
		return nil, err
	}
	a := &app{dir: source.Data, settingsPath: source.Path}
	if a.settings, err = configs.Load(source, needs); err != nil {
		return nil, err
	}
	if o.secrets.Add(a.settings.Secrets()) {
		cmd.Root().SetErr(o.secrets.Writer(cmd.ErrOrStderr()))
	}
	a.mask, a.meter = o.secrets.Mask, &o.meter
	a.log, err = o.logger(cmd, level)
	return a, err
}

// with opens the app for the length of use. Bad settings stop it before anything is created.
func (o *options) with(cmd *cobra.Command, needs configs.Need, level slog.Level, use func(*app) error) error {
	a, err := o.load(cmd, needs, level)
	if err != nil {
		return err
	}
	return a.open(cmd.Context(), needs, use)
}

func (a *app) open(ctx context.Context, needs configs.Need, use func(*app) error) (err error) {
	if needs&configs.NeedModel != 0 { // a second core is free while the database opens
		defer meanwhile(worker.Warm)()
	}
	server := store.Server{URL: a.settings.Database.URL}
	server.FakeClock, _ = ctx.Value(onFakeClock{}).(*atomic.Int64)
	if needs == onlyLooks && server.URL == "" && !store.ExistsIn(a.dir) {
		return fmt.Errorf("%w in %s", datadir.ErrEmpty, a.dir)
	}
	if a.db, err = server.Open(ctx, a.dir, a.mask, a.log); err != nil {
		return err
	}
	if a.workspaces = tools.NewWorkspaces(filepath.Join(a.db.Dir(), datadir.Workspaces)); a.db.Shared() {
		a.workspaces = a.workspaces.Shared(a.db, filepath.Join(a.db.Dir(), datadir.Cache))
	}
	return errors.Join(use(a), a.db.Close())
}

func (o *options) source() (configs.Source, error) {
	dir, err := o.dataDir()
	return configs.Source{
		Path: cmp.Or(o.config, filepath.Join(dir, datadir.Settings)), Data: dir, Staged: o.probation.settings, Required: o.config != "", Channels: channelKinds(),
	}, err
}

func (o *options) dataDir() (string, error) {
	dir := cmp.Or(o.data, os.Getenv("REINS_DATA"), "~/.reins")
	inHome, ok := strings.CutPrefix(dir, "~/") // a shell leaves it in --data=~/x
	if !ok {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a data folder with --data", err)
	}
	return filepath.Join(home, inHome), nil
}

func (o *options) logger(cmd *cobra.Command, level slog.Level) (*slog.Logger, error) {
	if o.logLevel != "" && level.UnmarshalText([]byte(o.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level is %q; use debug, info, warn or error", o.logLevel)
	}
	handling := &slog.HandlerOptions{Level: level}
	switch strings.ToLower(o.logFormat) {
	case "text":
		return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), handling)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), handling)), nil
	}
	return nil, fmt.Errorf("--log-format is %q; use text or json", o.logFormat)
}
