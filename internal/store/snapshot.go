package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Snapshot writes the whole database, as it was at one moment, into an empty
// folder that Open can then use. Writers do not wait for it. From a server it comes without the search index, which catches up.
func (db *DB) Snapshot(ctx context.Context, dir string) error {
	path, err := filepath.Abs(filepath.Join(dir, fileName))
	if err != nil {
		return err
	}
	if server, shared := db.backend.(*postgres); shared {
		return server.snapshot(ctx, path)
	}
	_, err = db.backend.(sqliteFile).pool.ExecContext(ctx, `VACUUM INTO $1`, path)
	return err
}

// CopyFiles copies a SQLite database without opening it. The caller holds LockFolder.
func CopyFiles(from, to string) error {
	if err := refuseEmptied(filepath.Join(from, fileName)); err != nil {
		return err
	}
	err := copyFile(filepath.Join(from, fileName+"-wal"), filepath.Join(to, fileName+"-wal"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return copyFile(filepath.Join(from, fileName), filepath.Join(to, fileName))
}

func copyFile(from, to string) error {
	source, err := os.Open(from) //nolint:gosec // the data folder's
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // as above
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// IsDatabase reports whether a name in the data folder is the database's file, or one of its side files.
func IsDatabase(name string) bool {
	return name == fileName || name == fileName+"-wal" || name == fileName+"-shm"
}

// IsLock reports whether a name in the data folder only serves to keep processes apart.
func IsLock(name string) bool { return name == "locks" || name == fileName+".lock" }

// LockFolder keeps every process out of a data folder until release is called.
// It fails with ErrLocked if one is at work there. It does not open the database, which may be damaged.
func LockFolder(dir string) (release func(), err error) {
	var held []*flock.Flock
	release = func() {
		for _, lock := range held {
			_ = lock.Unlock() // the process's end would too
		}
	}
	paths := []string{filepath.Join(dir, fileName+".lock")}
	entries, _ := os.ReadDir(filepath.Join(dir, "locks")) // no process may ever have been here
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".lock") {
			paths = append(paths, filepath.Join(dir, "locks", entry.Name()))
		}
	}
	for _, path := range paths {
		lock := flock.New(path)
		if taken, err := lock.TryLock(); err != nil {
			release()
			return nil, fmt.Errorf("locking the data folder: %w", err)
		} else if !taken {
			release()
			return nil, ErrLocked
		}
		held = append(held, lock)
	}
	return release, nil
}
