package web

import (
	"errors"
	"os"
	"path/filepath"

	"reins/internal/datadir"

	"github.com/gofrs/flock"
)

// ErrNotServed means that no live process serves a data folder's console.
var ErrNotServed = errors.New("the console is not running")

// The address is this machine's own, so it is in a file and not in the database.
func addressFiles(dir string) (path string, alive *flock.Flock) {
	path = filepath.Join(dir, datadir.Locks, "console")
	return path + ".url", flock.New(path + ".lock")
}

// Publish tells other processes where a data folder's console is, until withdraw is called or this one ends.
func Publish(dir, url string) (withdraw func() error, err error) {
	path, alive := addressFiles(dir)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(path, []byte(url), 0o600); err != nil {
		return nil, err
	}
	return alive.Unlock, alive.RLock()
}

// Published never gives the address of a process that has ended: whoever has its port now would get the login.
func Published(dir string) (string, error) {
	path, alive := addressFiles(dir)
	free, err := alive.TryLock()
	if free || errors.Is(err, os.ErrNotExist) {
		return "", errors.Join(ErrNotServed, alive.Unlock())
	}
	url, failed := os.ReadFile(path)
	return string(url), errors.Join(err, failed)
}
