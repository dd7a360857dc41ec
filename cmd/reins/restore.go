package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reins/bot"
	"reins/bot/terminal"
	"reins/bot/web"
	"reins/internal/store"
	"reins/selfmodify/backup"
	"reins/tasks"
)

func newRestore(opts *options) *cobra.Command {
	r := &backup.Restore{Channels: channelKinds(), Terminal: terminal.Name, ResetChannels: resetChannels}
	cmd := &cobra.Command{Use: "restore FILE", Short: "Make the data folder what it was at a backup", Args: cobra.ExactArgs(1)}
	cmd.Flags().BoolVar(&r.Force, "force", false, "restore into a folder that has data, which is put aside")
	cmd.Flags().BoolVar(&r.Moved, "moved", false, "the bot has not run since the backup, so open tasks and replies simply go on")
	cmd.Flags().StringVar(&r.To, "to", "", "an empty PostgreSQL database's URL, or "+backup.ToSQLite+" (default: what the backup's settings say)")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if r.To, r.Config, r.Progress = strings.TrimSpace(r.To), opts.config, cmd.ErrOrStderr(); r.To != "" && r.Config != "" {
			return errors.New("with --config, the data goes where that file says; set database.url there in place of --to")
		}
		if r.Dir, err = opts.dataDir(); err != nil {
			return err
		}
		if r.Log, err = opts.logger(cmd, slog.LevelWarn); err != nil {
			return err
		}
		report, err := restoreFrom(cmd, r, args[0])
		if err != nil {
			return fmt.Errorf("%s was not restored: %w", args[0], err)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(report, "\n"))
		return err
	}
	return cmd
}

func restoreFrom(cmd *cobra.Command, r *backup.Restore, path string) (report []string, _ error) {
	if path == "-" {
		return r.From(cmd.Context(), cmd.InOrStdin())
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.From(cmd.Context(), file)
}

func resetChannels(tx *store.Tx) (err error) {
	for _, a := range adapters() {
		err = cmp.Or(err, tasks.SaveChannelState(tx, a.Name, bot.Restored(time.Now())), tasks.SaveChannelState(tx, a.Name, a.AfterRestore))
	}
	return cmp.Or(err, web.LogOutAll(tx)) // a login may have been ended since
}
