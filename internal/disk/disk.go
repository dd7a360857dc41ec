// Package disk writes files that outlast a failure of the power.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Create writes a file that must not exist yet.
func Create(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err == nil && mode&0o077 != 0 { // which a umask takes away; not always, since some file systems refuse
		err = file.Chmod(mode)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// Replace creates partial and then renames it, so that name holds the old content or the new, whatever fails.
func Replace(root *os.Root, name, partial string, mode fs.FileMode, content io.Reader) error {
	err := Create(root, partial, mode, content)
	if err == nil {
		err = root.Rename(partial, name)
	}
	if err != nil {
		_ = root.Remove(partial) // the first error is the one to report
	}
	return err
}

// SyncFolders makes new entries durable, from folder up to the root.
func SyncFolders(root *os.Root, folder string) error {
	if runtime.GOOS == "windows" { // it cannot sync a folder
		return nil
	}
	dir, err := root.Open(folder)
	if err != nil {
		return err
	}
	if err := errors.Join(dir.Sync(), dir.Close()); err != nil || folder == "." {
		return err
	}
	return SyncFolders(root, filepath.Dir(folder))
}
