package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"reins/internal/store"
)

// Import stores a folder of this machine's, whatever its size, and changes
// nothing in it. It says how many files, folders and links that were.
func Import(ctx context.Context, db *store.DB, folder, dir string) (entries int, _ error) {
	err := inFolder(dir, func(t tree) error {
		t.readOnly = true
		local, err := t.scan(nil)
		if err == nil {
			_, err = t.store(ctx, cache{Mirror{DB: db}, folder}, nil, local, db.Write, "")
		}
		if err != nil {
			return err
		}
		stored, err := list(ctx, db, folder)
		if entries = len(stored); err == nil && entries != len(local) {
			return fmt.Errorf("%d of its %d files were stored", entries, len(local))
		}
		return err
	})
	return entries, err
}

// Unpack moves every folder out of a database that nobody else uses, into dir.
func Unpack(ctx context.Context, db *store.DB, dir string) error {
	folders, err := store.Get(ctx, db, func(tx *store.Tx) ([]string, error) { return Folders(tx, "") })
	for _, folder := range folders {
		if err == nil && !filepath.IsLocal(folder) {
			err = fmt.Errorf("%q is not a workspace's name", folder)
		} else if err == nil {
			err = unpack(ctx, db, folder, filepath.Join(dir, filepath.FromSlash(folder)))
		}
	}
	if err != nil {
		return err
	}
	return db.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.Exec(`DELETE FROM files`), tx.Exec(`DELETE FROM file_chunks`), tx.Exec(`DELETE FROM loose_content`), tx.Exec(`DELETE FROM file_erasures`))
	})
}

func unpack(ctx context.Context, db *store.DB, folder, dir string) error {
	stored, err := list(ctx, db, folder)
	if err := cmp.Or(err, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	return inFolder(dir, func(t tree) error {
		for _, path := range slices.Sorted(maps.Keys(stored)) {
			if err := t.fetch(ctx, db, stored[path]); err != nil {
				return err
			}
		}
		return nil
	})
}
