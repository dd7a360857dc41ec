package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"reins/internal/archive"
	"reins/internal/mirror"
	"reins/internal/store"
)

const (
	scratchPrefix  = ".reins-scratch-" // of a backup's or a restore's work in progress
	replacedPrefix = "replaced-"       // of what a restore has put aside
)

func newBackup(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Write the whole data folder to one file, while the bot runs or not",
		Example: "  reins backup reins.tar.gz\n  reins backup - | ssh elsewhere 'cat > reins.tar.gz'",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return opts.with(cmd, onlyLooks, slog.LevelWarn, func(a *app) error {
				if args[0] == "-" {
					return withScratch(a.dir, func(scratch string) error { return a.backUp(cmd.Context(), scratch, cmd.OutOrStdout()) })
				}
				if err := a.backUpTo(cmd.Context(), args[0]); err != nil {
					return fmt.Errorf("no backup was written to %s: %w", args[0], err)
				}
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "Backed up %s to %s. It holds every chat and the channels' logins, so keep it private.\n", a.db.Dir(), args[0])
				return err
			})
		},
	}
}

func withScratch(in string, use func(scratch string) error) error {
	scratch, err := os.MkdirTemp(in, scratchPrefix)
	if err != nil {
		return err
	}
	return errors.Join(use(scratch), os.RemoveAll(scratch))
}

// backUpTo replaces an earlier backup only with a whole one, and never replaces anything else.
func (a *app) backUpTo(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it is a folder; name a file in it")
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !archive.Is(path)) {
		return errors.New("it exists, and is not a backup; name another file, or - for standard output")
	}
	return withScratch(filepath.Dir(path), func(scratch string) error {
		file, err := os.CreateTemp(scratch, "archive")
		if err != nil {
			return err
		}
		if err := errors.Join(a.backUp(ctx, scratch, file), file.Sync(), file.Close()); err != nil {
			return err
		}
		return os.Rename(file.Name(), path)
	})
}

// backUp takes the database first, so that every file that it speaks of is there to be packed.
func (a *app) backUp(ctx context.Context, scratch string, out io.Writer) error {
	if filepath.Clean(filepath.Dir(a.settingsPath)) != filepath.Clean(a.dir) {
		a.log.Warn("the settings are not in the data folder, so they are not in the backup", "file", a.settingsPath)
	}
	buffer := bufio.NewWriterSize(out, 256<<10)
	w, err := archive.NewWriter(buffer, func(name string, why error) {
		a.log.Warn("a file is not in the backup as it is", "file", name, "why", why)
	})
	if err != nil {
		return err
	}
	w.Ignore = func(name string) bool { return strings.HasPrefix(name, scratchPrefix) }
	inSnapshot := func(name string) bool {
		return store.IsDatabase(name) || a.db.Shared() && (name == workspacesFolder || name == serverMark)
	}
	err = withScratch(scratch, func(snapshot string) error {
		if err := a.snapshot(ctx, snapshot); err != nil {
			return fmt.Errorf("copying the database: %w", err)
		}
		return addEach(ctx, w, snapshot, "", inSnapshot)
	})
	if err == nil {
		err = addEach(ctx, w, a.dir, "", func(name string) bool {
			return isData(a.dir, name) && !inSnapshot(name) && name != sandboxMemo && name != cacheFolder
		})
	}
	if err == nil {
		err = w.Close()
	}
	return errors.Join(err, buffer.Flush())
}

// snapshot takes a server's workspaces out of the database, so that every backup is that of a SQLite installation.
func (a *app) snapshot(ctx context.Context, dir string) error {
	if !a.db.Shared() {
		return a.db.Snapshot(ctx, dir)
	}
	return withScratch(dir, func(whole string) error {
		if err := a.db.Snapshot(ctx, whole); err != nil {
			return err
		}
		db, err := store.Open(ctx, whole, nil, a.log)
		if err != nil {
			return err
		}
		if err = mirror.Unpack(ctx, db, filepath.Join(dir, workspacesFolder)); err == nil {
			err = db.Snapshot(ctx, dir) // without the room that they took
		}
		return errors.Join(err, db.Close(), os.WriteFile(filepath.Join(dir, serverMark), nil, 0o600))
	})
}

// isData reports whether a name in the data folder is part of what a backup holds, and a restore replaces.
func isData(dir, name string) bool {
	return !store.IsLock(name) && !strings.HasPrefix(name, scratchPrefix) && !strings.HasPrefix(name, replacedPrefix) &&
		name != "lost+found" && !archive.Is(filepath.Join(dir, name))
}

// addEach follows the links that only the owner can have made: those in the data folder itself, and in skills.
func addEach(ctx context.Context, w *archive.Writer, dir, prefix string, wanted func(name string) bool) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		switch source, name := filepath.Join(dir, entry.Name()), prefix+entry.Name(); {
		case err != nil || !wanted(entry.Name()):
		case name == "skills":
			err = errors.Join(w.AddFolder(name), addEach(ctx, w, source, name+"/", func(string) bool { return true }))
		default:
			err = w.Add(ctx, source, name)
		}
	}
	return err
}
