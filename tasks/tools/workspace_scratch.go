package tools

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"reins/internal/chat"
	"reins/internal/mirror"
	"reins/internal/store"
	"reins/tasks"
)

// SweepScratch removes the workspaces of the sub-agents that have ended.
func (w Workspaces) SweepScratch(ctx context.Context, db *store.DB) error {
	entries, _ := os.ReadDir(filepath.Join(w.dir, tasks.ScratchChannel)) // there may never have been any
	var ended []chat.ID
	err := db.Read(ctx, func(tx *store.Tx) error {
		names, err := w.storedScratch(tx)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		for _, name := range names {
			id, _ := strconv.ParseInt(name, 10, 64)
			if t, found, err := tasks.ByID(tx, id); err != nil {
				return err
			} else if !found || !t.EndedAt.IsZero() {
				ended = append(ended, chat.NewID(tasks.ScratchChannel, name))
			}
		}
		return nil
	})
	for _, id := range ended {
		err = cmp.Or(err, w.Remove(ctx, id))
	}
	return err
}

func (w Workspaces) storedScratch(tx *store.Tx) ([]string, error) {
	if w.mirror == nil {
		return nil, nil
	}
	folders, err := mirror.Folders(tx, tasks.ScratchChannel+"/")
	for i, folder := range folders {
		folders[i] = path.Base(folder)
	}
	return folders, err
}
