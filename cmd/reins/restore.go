package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"reins/internal/archive"
	"reins/internal/store"
	"reins/memory/search"
)

// restore needs neither the folder's settings nor its database to be whole: either may be why it is run.
type restore struct {
	dir          string
	to, config   string
	force, moved bool
	progress     io.Writer
	log          *slog.Logger
	report       []string
}

func newRestore(opts *options) *cobra.Command {
	r := &restore{}
	cmd := &cobra.Command{Use: "restore FILE", Short: "Make the data folder what it was at a backup", Args: cobra.ExactArgs(1)}
	cmd.Flags().BoolVar(&r.force, "force", false, "restore into a folder that has data, which is put aside")
	cmd.Flags().BoolVar(&r.moved, "moved", false, "the bot has not run since the backup, so open tasks and replies simply go on")
	cmd.Flags().StringVar(&r.to, "to", "", "an empty PostgreSQL database's URL, or "+toSQLite+" (default: what the backup's settings say)")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if r.to, r.config, r.progress = strings.TrimSpace(r.to), opts.config, cmd.ErrOrStderr(); r.to != "" && r.config != "" {
			return errors.New("with --config, the data goes where that file says; set database.url there in place of --to")
		}
		if r.dir, err = opts.dataDir(); err != nil {
			return err
		}
		if r.log, err = opts.logger(cmd, slog.LevelWarn); err != nil {
			return err
		}
		if err := r.fromFile(cmd.Context(), args[0], cmd.InOrStdin()); err != nil {
			return fmt.Errorf("%s was not restored: %w", args[0], err)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(r.report, "\n"))
		return err
	}
	return cmd
}

func (r *restore) fromFile(ctx context.Context, path string, in io.Reader) error {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	backup, err := archive.NewReader(bufio.NewReaderSize(in, 256<<10))
	if err != nil {
		return err
	}
	if old, err := r.replaceable(); err != nil { // before the long part
		return err
	} else if len(old) > 0 {
		release, err := lockFolder(r.dir)
		if err != nil {
			return err
		}
		release()
	}
	if _, err := os.Stat(r.dir); errors.Is(err, fs.ErrNotExist) {
		defer os.Remove(r.dir) // which works only if it is still empty
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	r.report = []string{fmt.Sprintf("Restored %s as it was at %s.", r.dir, backup.MadeAt.Format("2006-01-02 15:04 MST"))}
	return withScratch(r.dir, func(staged string) error {
		if err := backup.Unpack(ctx, staged); err != nil {
			return err
		}
		server, err := r.target(staged)
		if err != nil {
			return err
		}
		if err := r.prepare(ctx, staged, server.URL == ""); err != nil {
			return err
		}
		if server.URL != "" {
			return r.installWith(ctx, server, staged)
		}
		return r.install(staged)
	})
}

// replaceable lists the folder's data, if that may be replaced.
func (r *restore) replaceable() ([]string, error) {
	old, err := dataIn(r.dir)
	if len(old) > 0 && !r.force {
		return nil, fmt.Errorf("%s is not empty; name another folder with --data, or add --force to have its content put aside", r.dir)
	}
	if len(old) > 0 && !store.ExistsIn(r.dir) && !slices.Contains(old, "reins.toml") && !slices.Contains(old, workspacesFolder) {
		return nil, fmt.Errorf("%s holds other things than a data folder does; name another with --data", r.dir)
	}
	return old, err
}

func dataIn(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if isData(dir, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

// prepare sees that this binary can use the database, and keeps the bot from doing again what it did after the backup.
func (r *restore) prepare(ctx context.Context, staged string, staysSQLite bool) error {
	if !store.ExistsIn(staged) {
		return errors.New("it holds no database")
	}
	db, err := store.Open(ctx, staged, nil, r.log)
	if err != nil {
		return err
	}
	if staysSQLite { // a server's backup has no index
		err = search.Build(ctx, db, func(int64) {})
	}
	if err == nil && !r.moved {
		var warnings []string
		err = db.Write(ctx, func(tx *store.Tx) (err error) {
			warnings, err = guardAgainstRepeats(tx)
			return err
		})
		r.report = append(r.report, warnings...)
	}
	return errors.Join(err, db.Close())
}

func (r *restore) install(staged string) error {
	release, err := lockFolder(r.dir)
	if err != nil {
		return err
	}
	defer release()
	old, err := r.replaceable()
	fresh, failed := dataIn(staged)
	if err := cmp.Or(err, failed); err != nil {
		return err
	}
	aside := ""
	if len(old) > 0 {
		if aside, err = os.MkdirTemp(r.dir, replacedPrefix+time.Now().Format("2006-01-02-")); err != nil {
			return err
		}
		defer os.Remove(aside) // if a failure has left it empty
		r.report = append(r.report, fmt.Sprintf("What was there is in %s. Delete that when you no longer need it: erasing does not reach it.", aside))
	}
	if err := moveAll(old, r.dir, aside); err != nil {
		return err
	}
	if err := moveAll(fresh, staged, r.dir); err != nil {
		return errors.Join(err, moveAll(old, aside, r.dir))
	}
	return os.Chmod(r.dir, 0o700)
}

// moveAll moves all or none.
func moveAll(names []string, from, to string) error {
	for i, name := range names {
		if err := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return errors.Join(err, moveAll(names[:i], to, from))
		}
	}
	return nil
}
