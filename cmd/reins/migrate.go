package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"reins/internal/store"
	"reins/selfmodify/backup"
)

const afterMigrating = `Moved %d rows and %d workspace files in %s. The counts agree, and %s is as it was.

Next:
1. Put the URL in reins.toml, and start ` + "`reins run`" + `:
     [database]
     url = "postgres://..."
2. For each further node, give a new data folder the same reins.toml, mcp.json and skills.
3. Once all is well, delete reins.db and the chats' folders in workspaces: nothing reads them any more, and erasing does not reach them.
`

func newMigrate(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "migrate --to URL",
		Short:   "Copy a SQLite installation into an empty PostgreSQL database",
		Example: "  PGPASSWORD=... reins migrate --to postgres://reins@db.example.com/reins",
	}
	to := cmd.Flags().String("to", "", "the database, as in "+backup.ExampleURL)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 { // cobra would print it, and it may hold a password
			return errors.New("name the database with --to")
		}
		server, err := backup.ServerAt(*to)
		if err != nil {
			return err
		}
		dir, err := opts.dataDir()
		log, failed := opts.logger(cmd, slog.LevelWarn)
		if err := cmp.Or(err, failed); err != nil {
			return err
		}
		m, began := &backup.Move{Server: server, Progress: cmd.ErrOrStderr(), Log: log}, time.Now()
		if err := m.FromCopyOf(cmd.Context(), dir); errors.Is(err, store.ErrNotEmpty) {
			return fmt.Errorf("nothing was moved: %w; make a new one with `createdb`", err)
		} else if err != nil {
			return fmt.Errorf("the move was not made, and %s is as it was: %w", dir, err)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), afterMigrating, m.Rows, m.Files, time.Since(began).Round(100*time.Millisecond), dir)
		return err
	}
	return cmd
}
