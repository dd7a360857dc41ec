package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"reins/configs"
	"reins/gates"
	"reins/internal/bell"
	"reins/internal/checkup"
	"reins/internal/datadir"
	"reins/internal/store"
	"reins/selfmodify/reload"
	"reins/selfmodify/settings"
	"reins/selfmodify/setup"
)

func newInit(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "init", Args: cobra.NoArgs,
		Short: "Set up the model, search, a channel, the owner and a daily spending cap, testing each",
		Long: "Asks for the model, search, a channel, the owner and a daily spending cap, and tests each answer.\n" +
			"Given answers as flags, it asks nothing, changes only those, and saves nothing unless all pass.\n" +
			"Write a secret as '${NAME}' to keep it out of the file and the shell's history.",
		Example: "  reins init\n  reins init --provider deepseek --api-key '${DEEPSEEK_API_KEY}' --model deepseek-chat --daily-cap 2M",
	}
	f, language := addInitFlags(cmd), addLanguage(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := language()
		source, failed := opts.source()
		answers, unclear := f.answers()
		if err := cmp.Or(err, failed, unclear); err != nil {
			return err
		}
		u := setup.Setup{Editor: settings.Editor{Source: source}, Prober: newProber(configs.PhrasesIn(in)), Untested: f.untested}
		defer u.HTTP.CloseIdleConnections()
		u.IsLive = func(channel string) bool { return opts.isLive(cmd, channel) }
		if answers != nil {
			err = applyAnswers(cmd.Context(), u, answers, cmd.OutOrStdout())
		} else {
			err = setup.Interview{Setup: u, In: cmd.InOrStdin(), Out: cmd.OutOrStdout()}.Run(cmd.Context())
		}
		if errors.Is(err, context.Canceled) {
			return errors.New(u.Setup.Stopped)
		} else if err != nil {
			return err
		}
		return opts.finishInit(cmd, u, answers == nil)
	}
	return cmd
}

func applyAnswers(ctx context.Context, u setup.Setup, answers []setup.Answer, out io.Writer) error {
	results, err := u.Apply(ctx, answers...)
	if err = cmp.Or(printResults(out, results, false), err); err == nil && checkup.AnyFailed(results) {
		return errors.New(u.Setup.NothingSaved)
	}
	return err
}

// isLive reports whether a running bot serves a channel, or may.
func (o *options) isLive(cmd *cobra.Command, channel string) (live bool) {
	a, err := o.load(cmd, onlyLooks, slog.LevelWarn)
	if err != nil { // --config names a new file, so a bot would be using another
		return o.config == "" || (&options{data: o.data, logFormat: "text"}).isLive(cmd, channel)
	}
	err = a.open(cmd.Context(), onlyLooks, func(a *app) error {
		known, err := a.channelStanding(cmd.Context())
		_, live = known.Health(channel)
		return err
	})
	return live || err != nil && !errors.Is(err, datadir.ErrEmpty)
}

// finishInit has a running bot reload, or says how to start one. A script gets no pairing code, since its output is often kept.
func (o *options) finishInit(cmd *cobra.Command, u setup.Setup, attended bool) error {
	p := u.Setup
	lines := []string{"", fmt.Sprintf(p.Saved, u.Source.Path)}
	a, err := o.load(cmd, configs.NeedModel|configs.NeedChannels, slog.LevelWarn)
	switch {
	case err != nil && attended:
		return fmt.Errorf("%s:\n%w", p.StillWrong, err)
	case err != nil: // a script may give the rest later, or leave a variable to the service
		lines = append(lines, checkup.Warn("settings", p.StillWrong, err.Error()).String())
	case attended && len(a.settings.Channels.Configured()) > 0:
		code, err := o.codeIfUnowned(cmd)
		if err != nil {
			return err
		} else if code != "" {
			lines = append(lines, fmt.Sprintf(p.PairWith, gates.CodeLife.Minutes(), code))
		}
	}
	if _, failed := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(lines, "\n")); failed != nil || err != nil {
		return failed
	}
	last := p.Reloaded
	if err := reload.Request(cmd.Context(), a.dir); errors.Is(err, bell.ErrNobody) {
		last = fmt.Sprintf(p.Next, o.asFlags())
	} else if err != nil {
		return fmt.Errorf("%s:\n%w", p.StillWrong, err)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), last)
	return err
}

func (o *options) codeIfUnowned(cmd *cobra.Command) (code string, _ error) {
	err := o.with(cmd, configs.NeedData, slog.LevelWarn, func(a *app) error {
		if unowned, err := store.Get(cmd.Context(), a.db, a.unownedChannels); err != nil || unowned == nil {
			return err
		}
		return a.db.Write(cmd.Context(), func(tx *store.Tx) (err error) {
			code, err = gates.NewCode(tx)
			return err
		})
	})
	return code, err
}

// asFlags gives another command the same data and settings.
func (o *options) asFlags() (line string) {
	for _, flag := range [][2]string{{"data", o.data}, {"config", o.config}} {
		if strings.ContainsAny(flag[1], " &;()'") {
			flag[1] = `"` + flag[1] + `"`
		}
		if flag[1] != "" {
			line += " --" + flag[0] + " " + flag[1]
		}
	}
	return line
}
