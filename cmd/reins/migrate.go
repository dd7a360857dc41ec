package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"reins/internal/mirror"
	"reins/internal/store"
	"reins/memory/search"
	"reins/tasks"
)

const urlExample = "postgres://user:password@host:5432/reins"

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
	to := cmd.Flags().String("to", "", "the database, as in "+urlExample)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 { // cobra would print it, and it may hold a password
			return errors.New("name the database with --to")
		}
		server, err := serverAt(*to)
		if err != nil {
			return err
		}
		dir, err := opts.dataDir()
		log, failed := opts.logger(cmd, slog.LevelWarn)
		if err := cmp.Or(err, failed); err != nil {
			return err
		}
		m, began := &move{server: server, progress: cmd.ErrOrStderr(), log: log}, time.Now()
		if err := m.fromCopyOf(cmd.Context(), dir); errors.Is(err, store.ErrNotEmpty) {
			return fmt.Errorf("nothing was moved: %w; make a new one with `createdb`", err)
		} else if err != nil {
			return fmt.Errorf("the move was not made, and %s is as it was: %w", dir, err)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), afterMigrating, m.rows, m.files, time.Since(began).Round(100*time.Millisecond), dir)
		return err
	}
	return cmd
}

// serverAt never repeats what was typed.
func serverAt(typed string) (store.Server, error) {
	typed = strings.TrimSpace(typed)
	if !strings.HasPrefix(typed, "postgres://") && !strings.HasPrefix(typed, "postgresql://") {
		return store.Server{}, fmt.Errorf("--to must look like %s", urlExample)
	}
	return store.Server{URL: typed}, nil
}

// move takes a SQLite installation to a server.
type move struct {
	server      store.Server
	progress    io.Writer
	log         *slog.Logger
	rows, files int64
}

func (m *move) tell(what string, count any) {
	_, _ = fmt.Fprintf(m.progress, "%-20s %v\n", what, count)
}

// fromCopyOf works on a copy of the database, since merely opening one changes its files.
func (m *move) fromCopyOf(ctx context.Context, dir string) error {
	if !store.ExistsIn(dir) {
		return fmt.Errorf("%w in SQLite there", errNoData)
	}
	release, err := lockFolder(dir)
	if err != nil {
		return err
	}
	defer release()
	return withScratch(dir, func(scratch string) error {
		if err := store.CopyFiles(dir, scratch); err != nil {
			return fmt.Errorf("making a working copy of the database: %w", err)
		}
		return m.from(ctx, scratch, filepath.Join(dir, workspacesFolder), func() error { return nil })
	})
}

func lockFolder(dir string) (release func(), err error) {
	if release, err = store.LockFolder(dir); errors.Is(err, store.ErrLocked) {
		err = fmt.Errorf("reins is running in %s; stop it first", dir)
	}
	return release, err
}

// from calls last when all has been stored, and before anything else can use the server.
func (m *move) from(ctx context.Context, dir, workspaces string, last func() error) (err error) {
	source, err := store.Open(ctx, dir, nil, m.log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if err := source.Check(ctx); err != nil {
		return err
	}
	return m.server.Fill(ctx, source, store.Filling{Log: m.log,
		Copied: func(table string, rows int64) {
			if m.rows += rows; rows > 0 {
				m.tell(table, rows)
			}
		},
		Finish: func(db *store.DB) error {
			if err := m.workspaces(ctx, db, workspaces); err != nil {
				return err
			}
			if err := m.index(ctx, db); err != nil {
				return fmt.Errorf("building the search index: %w", err)
			}
			return last()
		},
	})
}

func (m *move) workspaces(ctx context.Context, db *store.DB, dir string) error {
	folders, err := workspacesIn(dir)
	now := rate.Sometimes{Interval: 2 * time.Second}
	for i := 0; i < len(folders) && err == nil; i++ {
		var stays bool
		if stays, err = isWorktree(ctx, db, folders[i]); stays || err != nil {
			continue
		}
		now.Do(func() { m.tell("workspaces", fmt.Sprintf("%d of %d", i+1, len(folders))) })
		files, err := mirror.Import(ctx, db, folders[i], filepath.Join(dir, folders[i]))
		if m.files += int64(files); err != nil {
			return fmt.Errorf("copying the workspace %s: %w", folders[i], err)
		}
	}
	return err
}

// workspacesIn lists each CHANNEL/CHAT. Unlike a glob, it does not pass over a folder that cannot be read.
func workspacesIn(dir string) (folders []string, _ error) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.Contains(name, "/") {
			return err
		}
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() { // the owner may have made it a link
			folders = append(folders, name)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return folders, err
}

// isWorktree is true of a coding task's folder, which is made again from git.
func isWorktree(ctx context.Context, db *store.DB, folder string) (bool, error) {
	if path.Dir(folder) != tasks.ScratchChannel {
		return false, nil
	}
	id, _ := strconv.ParseInt(path.Base(folder), 10, 64) // no task has the number 0
	return store.Get(ctx, db, func(tx *store.Tx) (bool, error) {
		task, _, err := tasks.ByID(tx, id)
		return task.Kind == tasks.Coding, err
	})
}

func (m *move) index(ctx context.Context, db *store.DB) error {
	now := rate.Sometimes{Interval: 2 * time.Second}
	return search.Build(ctx, db, func(percent int64) { now.Do(func() { m.tell("search index", fmt.Sprint(percent, "%")) }) })
}

// refuseUnmoved keeps a bot from starting on a new server without what it knew, such as who is barred.
// Once it had started, the server would no longer be empty enough for a move.
func (a *app) refuseUnmoved(ctx context.Context) error {
	if !a.db.Shared() || !store.ExistsIn(a.dir) {
		return nil
	}
	isUsed := func(tx *store.Tx) (bool, error) {
		return store.Exists(tx, `SELECT 1 FROM numbers WHERE last > 0 OR EXISTS (SELECT 1 FROM messages)`)
	}
	if used, err := store.Get(ctx, a.db, isUsed); used || err != nil {
		return err
	}
	old, err := store.Open(ctx, a.dir, nil, a.log)
	if err != nil {
		return err
	}
	used, err := store.Get(ctx, old, isUsed)
	if used {
		err = fmt.Errorf("database.url names an empty database, and the bot's data is still in %s; move it with `reins migrate --to URL`, or take reins.db out of that folder to start anew", a.dir)
	}
	return errors.Join(err, old.Close())
}
