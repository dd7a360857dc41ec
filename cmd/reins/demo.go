package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"reins/bot/demo"
	"reins/bot/terminal"
	"reins/configs"
	"reins/internal/datadir"
	"reins/tasks/reflection"
)

func newDemo(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the bot catch a false claim and learn a rule; needs no key",
		Long: "Watch the real engine catch a scripted model's false claims, propose a rule, and\n" +
			"put it in force. It works in a temporary folder, and reads none of your settings.",
		Args: cobra.NoArgs,
	}
	lang := addLanguage(cmd)
	deny := cmd.Flags().Bool("deny", false, "have the owner refuse the rule")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		language, err := lang()
		if err != nil {
			return err
		}
		err = demo.Play(cmd.Context(), demo.Options{Screen: screenOf(cmd), Language: language, Deny: *deny},
			func(settings string, use func(demo.Engine) error) error {
				return opts.withDemoEngine(cmd, settings, use)
			})
		if cmd.Context().Err() != nil {
			return nil //nolint:nilerr // Ctrl-C is no failure
		}
		return err
	}
	return cmd
}

func screenOf(cmd *cobra.Command) demo.Screen {
	watched := isTerminal(cmd.OutOrStdout())
	showsColour := os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "") // the old console prints the codes
	return demo.Screen{Out: cmd.OutOrStdout(), Paced: watched, Colour: watched && showsColour && os.Getenv("NO_COLOR") == ""}
}

// withDemoEngine takes nothing from the user but the flags for the log.
func (o *options) withDemoEngine(cmd *cobra.Command, settings string, use func(demo.Engine) error) (err error) {
	dir, err := os.MkdirTemp("", "reins-demo-")
	if err != nil {
		return fmt.Errorf("the demo needs a temporary folder: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.WriteFile(filepath.Join(dir, datadir.Settings), []byte(settings), 0o600); err != nil {
		return err
	}
	apart := &options{data: dir, logLevel: o.logLevel, logFormat: o.logFormat}
	return apart.with(cmd, configs.NeedModel, slog.LevelError, func(a *app) error {
		return use(demo.Engine{
			DB: a.db,
			Chat: func(ctx context.Context, channel *terminal.Channel) error {
				return a.withEngine(ctx, channel.Place.Chat, func(e *engine) error { return e.chat(ctx, channel) })
			},
			Reflect: func(ctx context.Context) error {
				return a.withEngine(ctx, reflection.Chat, func(e *engine) error { return e.reflectNow(ctx) })
			},
		})
	})
}
