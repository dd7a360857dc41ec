// Package backup takes a bot's data elsewhere: into one file, back from one, or
// to a PostgreSQL server. Nothing is replaced until its replacement is whole,
// and every backup is that of a SQLite installation.
package backup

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

	"reins/internal/archive"
	"reins/internal/datadir"
	"reins/internal/mirror"
	"reins/internal/store"
)

// Backup packs a database and its data folder, which a running bot may be using.
type Backup struct {
	DB  *store.DB
	Log *slog.Logger
}

// To writes the backup as a stream.
func (b Backup) To(ctx context.Context, out io.Writer) error {
	return withScratch(b.DB.Dir(), func(scratch string) error { return b.pack(ctx, scratch, out) })
}

// ToFile replaces an earlier backup only with a whole one, and never replaces anything else.
func (b Backup) ToFile(ctx context.Context, path string) error {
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
		if err := errors.Join(b.pack(ctx, scratch, file), file.Sync(), file.Close()); err != nil {
			return err
		}
		return os.Rename(file.Name(), path)
	})
}

// pack takes the database first, so that every file that it speaks of is there to be packed.
func (b Backup) pack(ctx context.Context, scratch string, out io.Writer) error {
	buffer := bufio.NewWriterSize(out, 256<<10)
	w, err := archive.NewWriter(buffer, func(name string, why error) {
		b.Log.Warn("a file is not in the backup as it is", "file", name, "why", why)
	})
	if err != nil {
		return err
	}
	w.Ignore = func(name string) bool { return strings.HasPrefix(name, datadir.ScratchPrefix) }
	inSnapshot := func(name string) bool {
		return store.IsDatabase(name) || b.DB.Shared() && (name == datadir.Workspaces || name == serverMark)
	}
	err = withScratch(scratch, func(snapshot string) error {
		if err := b.snapshot(ctx, snapshot); err != nil {
			return fmt.Errorf("copying the database: %w", err)
		}
		return addEach(ctx, w, snapshot, "", inSnapshot)
	})
	if err == nil {
		err = addEach(ctx, w, b.DB.Dir(), "", func(name string) bool {
			return isData(b.DB.Dir(), name) && !inSnapshot(name) && name != datadir.SandboxMemo && name != datadir.Cache
		})
	}
	if err == nil {
		err = w.Close()
	}
	return errors.Join(err, buffer.Flush())
}

// snapshot takes a server's workspaces out of the database, so that every backup is that of a SQLite installation.
func (b Backup) snapshot(ctx context.Context, dir string) error {
	if !b.DB.Shared() {
		return b.DB.Snapshot(ctx, dir)
	}
	return withScratch(dir, func(whole string) error {
		if err := b.DB.Snapshot(ctx, whole); err != nil {
			return err
		}
		db, err := store.Open(ctx, whole, nil, b.Log)
		if err != nil {
			return err
		}
		if err = mirror.Unpack(ctx, db, filepath.Join(dir, datadir.Workspaces)); err == nil {
			err = db.Snapshot(ctx, dir) // without the room that they took
		}
		return errors.Join(err, db.Close(), os.WriteFile(filepath.Join(dir, serverMark), nil, 0o600))
	})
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
