package main

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"reins/configs"
	"reins/gates"
	"reins/internal/store"
)

func newPair(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "pair",
		Short: "Make a one-time code with which a chat account becomes the owner",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return opts.change(cmd, func(tx *store.Tx) (string, error) {
				code, err := gates.NewCode(tx)
				return fmt.Sprintf("Within %.0f minutes, send the bot this in a DM（开头换成「配对」，它就用中文回复）:\n\npair %s", gates.CodeLife.Minutes(), code), err
			})
		},
	}
}

func newUnpair(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:     "unpair CHANNEL",
		Short:   "Make a channel's paired account an ordinary member again",
		Example: "  reins unpair slack",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return opts.change(cmd, func(tx *store.Tx) (string, error) {
				found, err := gates.Unbind(tx, strings.ToLower(args[0]))
				if err == nil && !found {
					err = fmt.Errorf("no account is paired on %q; an owner that the settings name is removed there", args[0])
				}
				return "Unpaired.", err
			})
		},
	}
}

// change runs a command that makes one write, and prints its result once that is on disk.
func (o *options) change(cmd *cobra.Command, write func(*store.Tx) (string, error)) error {
	return o.with(cmd, configs.NeedData, slog.LevelWarn, func(a *app) error {
		var result string
		err := a.db.Write(cmd.Context(), func(tx *store.Tx) (err error) {
			result, err = write(tx)
			return err
		})
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), result)
		}
		return err
	})
}
