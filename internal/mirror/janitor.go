package mirror

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"reins/internal/store"
)

const (
	tidyEvery   = 10 * time.Minute
	idleLife    = 7 * 24 * time.Hour // of a copy that nobody uses
	erasureLife = 24 * time.Hour
)

// Janitor carries the erasures that other nodes have made into this node's cache.
type Janitor struct {
	Mirror
	last             int64 // erasure that it has seen
	lookedAt, tidied time.Time
}

// Look does what is due. The first time it goes through every copy, and so it does if it has been away for long.
func (j *Janitor) Look(ctx context.Context) error {
	type erasure struct {
		id     int64
		folder string
	}
	now := time.Now().Round(0) // by the wall clock, which goes on while a machine is suspended
	news, err := store.Get(ctx, j.DB, func(tx *store.Tx) ([]erasure, error) {
		return store.All(tx, func(e *erasure) []any { return []any{&e.id, &e.folder} }, `SELECT id, folder FROM file_erasures WHERE id > $1 ORDER BY id`, j.last)
	})
	last, due, wasAway := j.last, map[string]bool{}, now.Sub(j.lookedAt) > erasureLife/2
	for _, e := range news {
		last, due[e.folder] = e.id, true
	}
	if tidies := now.Sub(j.tidied) > tidyEvery; err == nil && (wasAway || tidies) {
		j.tidied = now
		copies, _ := os.ReadDir(filepath.Join(j.Dir, "state")) // there may be none yet
		for _, entry := range copies {
			due[entry.Name()] = due[entry.Name()] || wasAway
		}
		err = cmp.Or(collect(ctx, j.DB), j.DB.Write(ctx, func(tx *store.Tx) error {
			return tx.Exec(`DELETE FROM file_erasures WHERE erased_at < $1`, store.Time{Time: now.Add(-erasureLife)})
		}))
	}
	for digest, outdated := range due {
		err = cmp.Or(err, j.tidy(ctx, digest, outdated))
	}
	if err == nil {
		j.last, j.lookedAt = last, now
	}
	return err
}

func (j *Janitor) tidy(ctx context.Context, digest string, outdated bool) error {
	file := filepath.Join(j.Dir, "state", digest, nameFile)
	info, err := os.Stat(file)
	if err != nil || !outdated && time.Since(info.ModTime()) < idleLife {
		return nil //nolint:nilerr // this node has no copy
	}
	folder, _ := os.ReadFile(file)
	c := cache{j.Mirror, string(folder)}
	switch {
	case digestOf(c.folder) != digest: // a call is just beginning, and brings the copy up to date itself
		return nil
	case time.Since(info.ModTime()) < idleLife:
		return c.prune(ctx)
	}
	return c.ifCached(ctx, func(idle bool) error {
		if !idle {
			return nil
		}
		return c.remove()
	})
}
