package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Snapshot writes the whole database, as it was at one moment, into an empty
// folder that Open can then use. Writers do not wait for it. From a server it comes without the search index, which catches up.
func (db *DB) Snapshot(ctx context.Context, dir string) error {
	path, err := filepath.Abs(filepath.Join(dir, fileName))
	if err != nil {
		return err
	}
	return db.backend.snapshot(ctx, path)
}

// CopyTo writes a consistent copy of the database into dir, for a trial. It leaves out the channels' logins and the chats' files.
func (db *DB) CopyTo(ctx context.Context, dir string) error {
	if err := db.Snapshot(ctx, dir); err != nil {
		return err
	}
	pool, err := connect(filepath.Join(dir, fileName))
	if err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, `PRAGMA secure_delete = ON; DELETE FROM channel_state; DELETE FROM files; DELETE FROM file_chunks`)
	return errors.Join(err, pool.Close())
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
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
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
