package tools

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

// SweepScratch removes the workspaces of the sub-agents that have ended.
func (w Workspaces) SweepScratch(ctx context.Context, db *store.DB) error {
	entries, _ := os.ReadDir(filepath.Join(w.dir, tasks.ScratchChannel)) // there may never have been any
	var ended []chat.ID
	err := db.Read(ctx, func(tx *store.Tx) error {
		for _, entry := range entries {
			id, _ := strconv.ParseInt(entry.Name(), 10, 64)
			if t, found, err := tasks.ByID(tx, id); err != nil {
				return err
			} else if !found || !t.EndedAt.IsZero() {
				ended = append(ended, chat.NewID(tasks.ScratchChannel, entry.Name()))
			}
		}
		return nil
	})
	for _, id := range ended {
		err = cmp.Or(err, w.Remove(id))
	}
	return err
}
