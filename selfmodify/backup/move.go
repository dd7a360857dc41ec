package backup

import (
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

	"golang.org/x/time/rate"

	"reins/internal/datadir"
	"reins/internal/mirror"
	"reins/internal/store"
	"reins/memory/search"
	"reins/tasks"
)

// ExampleURL shows how a server is named.
const ExampleURL = "postgres://user:password@host:5432/reins"

// ServerAt never repeats what was typed.
func ServerAt(typed string) (store.Server, error) {
	typed = strings.TrimSpace(typed)
	if !strings.HasPrefix(typed, "postgres://") && !strings.HasPrefix(typed, "postgresql://") {
		return store.Server{}, fmt.Errorf("--to must look like %s", ExampleURL)
	}
	return store.Server{URL: typed}, nil
}

// Move takes a SQLite installation to a server.
type Move struct {
	Server      store.Server
	Progress    io.Writer
	Log         *slog.Logger
	Rows, Files int64 // moved so far
}

func (m *Move) tell(what string, count any) {
	_, _ = fmt.Fprintf(m.Progress, "%-20s %v\n", what, count)
}

// FromCopyOf works on a copy of the database, since merely opening one changes its files.
func (m *Move) FromCopyOf(ctx context.Context, dir string) error {
	if !store.ExistsIn(dir) {
		return fmt.Errorf("%w in SQLite there", datadir.ErrEmpty)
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
		return m.from(ctx, scratch, filepath.Join(dir, datadir.Workspaces), func() error { return nil })
	})
}

// from calls last when all has been stored, and before anything else can use the server.
func (m *Move) from(ctx context.Context, dir, workspaces string, last func() error) (err error) {
	source, err := store.Open(ctx, dir, nil, m.Log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if err := source.Check(ctx); err != nil {
		return err
	}
	return m.Server.Fill(ctx, source, store.Filling{Log: m.Log,
		Copied: func(table string, rows int64) {
			if m.Rows += rows; rows > 0 {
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

func (m *Move) workspaces(ctx context.Context, db *store.DB, dir string) error {
	folders, err := workspacesIn(dir)
	now := rate.Sometimes{Interval: 2 * time.Second}
	for i := 0; i < len(folders) && err == nil; i++ {
		var stays bool
		if stays, err = isWorktree(ctx, db, folders[i]); stays || err != nil {
			continue
		}
		now.Do(func() { m.tell("workspaces", fmt.Sprintf("%d of %d", i+1, len(folders))) })
		files, err := mirror.Import(ctx, db, folders[i], filepath.Join(dir, folders[i]))
		if m.Files += int64(files); err != nil {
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

func (m *Move) index(ctx context.Context, db *store.DB) error {
	now := rate.Sometimes{Interval: 2 * time.Second}
	return search.Build(ctx, db, func(percent int64) { now.Do(func() { m.tell("search index", fmt.Sprint(percent, "%")) }) })
}

// RefuseUnmoved keeps a bot from starting on a new server without what it knew, such as who is barred.
// Once it had started, the server would no longer be empty enough for a move.
func RefuseUnmoved(ctx context.Context, db *store.DB, log *slog.Logger) error {
	if !db.Shared() || !store.ExistsIn(db.Dir()) {
		return nil
	}
	isUsed := func(tx *store.Tx) (bool, error) {
		return store.Exists(tx, `SELECT 1 FROM numbers WHERE last > 0 OR EXISTS (SELECT 1 FROM messages)`)
	}
	if used, err := store.Get(ctx, db, isUsed); used || err != nil {
		return err
	}
	old, err := store.Open(ctx, db.Dir(), nil, log)
	if err != nil {
		return err
	}
	used, err := store.Get(ctx, old, isUsed)
	if used {
		err = fmt.Errorf("database.url names an empty database, and the bot's data is still in %s; move it with `reins migrate --to URL`, or take reins.db out of that folder to start anew", db.Dir())
	}
	return errors.Join(err, old.Close())
}
