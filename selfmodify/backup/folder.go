package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"reins/internal/archive"
	"reins/internal/datadir"
	"reins/internal/store"
)

// replacedPrefix begins the name of what a restore has put aside.
const replacedPrefix = "replaced-"

// isData reports whether a name in the data folder is part of what a backup holds, and a restore replaces.
func isData(dir, name string) bool {
	return !store.IsLock(name) && !strings.HasPrefix(name, datadir.ScratchPrefix) && !strings.HasPrefix(name, replacedPrefix) &&
		name != "lost+found" && !archive.Is(filepath.Join(dir, name))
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

func withScratch(in string, use func(scratch string) error) error {
	scratch, err := os.MkdirTemp(in, datadir.ScratchPrefix)
	if err != nil {
		return err
	}
	return errors.Join(use(scratch), os.RemoveAll(scratch))
}

func lockFolder(dir string) (release func(), err error) {
	if release, err = store.LockFolder(dir); errors.Is(err, store.ErrLocked) {
		err = fmt.Errorf("reins is running in %s; stop it first", dir)
	}
	return release, err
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
