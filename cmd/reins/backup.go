package main

import (
	"fmt"
	"log/slog"
	"path/filepath"

	"reins/selfmodify/backup"

	"github.com/spf13/cobra"
)

func newBackup(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Write the whole data folder to one file, while the bot runs or not",
		Example: "  reins backup reins.tar.gz\n  reins backup - | ssh elsewhere 'cat > reins.tar.gz'",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return opts.with(cmd, onlyLooks, slog.LevelWarn, func(a *app) error {
				b := backup.Backup{DB: a.db, Log: a.log}
				if filepath.Clean(filepath.Dir(a.settingsPath)) != filepath.Clean(a.dir) {
					a.log.Warn("the settings are not in the data folder, so they are not in the backup", "file", a.settingsPath)
				}
				if args[0] == "-" {
					return b.To(cmd.Context(), cmd.OutOrStdout())
				}
				if err := b.ToFile(cmd.Context(), args[0]); err != nil {
					return fmt.Errorf("no backup was written to %s: %w", args[0], err)
				}
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "Backed up %s to %s. It holds every chat and the channels' logins, so keep it private.\n", a.db.Dir(), args[0])
				return err
			})
		},
	}
}
