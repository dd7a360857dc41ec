package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reins/internal/datadir"

	"github.com/gofrs/flock"
)

// ErrLocked means that a live process holds the lock.
var ErrLocked = errors.New("another process holds the lock")

// Lock takes a named lock on the data folder until release is called or the
// process ends, however it ends.
func (db *DB) Lock(name string) (release func() error, err error) {
	lock := db.lockFile(name)
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	taken, err := lock.TryLock()
	if err == nil && !taken {
		err = ErrLocked
	}
	return lock.Unlock, err
}

func (db *DB) lockFile(name string) *flock.Flock {
	return flock.New(filepath.Join(db.dir, datadir.Locks, name+".lock"))
}

// IsLock reports whether a name in the data folder only serves to keep processes apart.
func IsLock(name string) bool { return name == datadir.Locks || name == fileName+".lock" }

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
	entries, _ := os.ReadDir(filepath.Join(dir, datadir.Locks)) // no process may ever have been here
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".lock") {
			paths = append(paths, filepath.Join(dir, datadir.Locks, entry.Name()))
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
