package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"reins/internal/datadir"
	"reins/internal/store"
)

// newListings is a command whose subcommands all take --json.
func newListings(use, short string) (cmd *cobra.Command, asJSON *bool) {
	cmd = &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	return cmd, cmd.PersistentFlags().Bool("json", false, "print one JSON object a line")
}

// list is report for a command to which no data is an empty list.
func (o *options) list(cmd *cobra.Command, write func(*store.Tx, io.Writer, *time.Location) error) error {
	err := o.report(cmd, write)
	if errors.Is(err, datadir.ErrEmpty) { // it may be a mistyped folder
		cmd.PrintErrln("reins:", err)
		return nil
	}
	return err
}

// report runs a command that only reads.
func (o *options) report(cmd *cobra.Command, write func(*store.Tx, io.Writer, *time.Location) error) error {
	return o.with(cmd, onlyLooks, slog.LevelWarn, func(a *app) error {
		out := bufio.NewWriter(cmd.OutOrStdout())
		err := a.db.Read(cmd.Context(), func(tx *store.Tx) error { return write(tx, out, a.settings.Zone) })
		return errors.Join(err, out.Flush())
	})
}

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
