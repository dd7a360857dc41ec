package tools

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"time"

	"reins/internal/chat"
	"reins/internal/mirror"
	"reins/internal/store"
)

// This file is the inbox of workspaces that nodes share: one may download a file that another's task waits for.

const arrivalPatience = 4 * time.Minute // longer than any download may take

var errDiscarded = errors.New("its message was taken back")

// label is a string that the store does not search for secrets.
type label string

// Announce tells the other nodes, in the write that stores a message, of a file that this one is going to Expect.
func (w Workspaces) Announce(tx *store.Tx, in chat.ID, name string) error {
	if w.mirror == nil {
		return nil
	}
	return cmp.Or(tx.Exec(`DELETE FROM file_arrivals WHERE began_at < $1`, store.Time{Time: time.Now().Add(-failureIsKept)}),
		tx.Exec(`INSERT INTO file_arrivals (folder, path, process, began_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			label(folderOf(in)), label(name), label(w.mirror.DB.Process()), store.Now()))
}

func (w Workspaces) receiveShared(ctx context.Context, file inboxFile, content io.Reader) error {
	folder := folderOf(file.chat)
	return w.mirror.Put(ctx, folder, file.path, content, func(tx *store.Tx) error {
		_, wanted, err := store.One(tx, store.Value[int], `DELETE FROM file_arrivals WHERE folder = $1 AND path = $2 RETURNING 1`, label(folder), label(file.path))
		if !wanted {
			return cmp.Or(err, errDiscarded)
		}
		stored, err := mirror.List(tx, folder)
		var inbox []inboxEntry
		for _, e := range stored {
			if e.Mode.IsRegular() && path.Dir(e.Path) == path.Dir(file.path) {
				inbox = append(inbox, inboxEntry{e.Path, e.Size, e.MadeAt.Time})
			}
		}
		if old := overflow(inbox); len(old) > 0 && err == nil {
			return mirror.Delete(tx, folder, func(name string) bool { return slices.Contains(old, name) })
		}
		return err
	})
}

// noteFailure may fail too. Readers then wait until the process ends, or their patience does.
func (w Workspaces) noteFailure(ctx context.Context, file inboxFile, cause error) error {
	if cause == nil || errors.Is(cause, errDiscarded) {
		return nil
	}
	var over int64
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](cause); ok {
		over = tooLarge.Limit
	}
	return errors.Join(cause, w.mirror.DB.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		return tx.Exec(`UPDATE file_arrivals SET failed = TRUE, over_bytes = $3 WHERE folder = $1 AND path = $2`, label(folderOf(file.chat)), label(file.path), over)
	}))
}

func (w Workspaces) awaitShared(ctx context.Context, file inboxFile) error {
	type arrival struct {
		process string
		failed  bool
		over    int64
		began   store.Time
	}
	var fate error
	waiting, cancel := context.WithTimeout(ctx, arrivalPatience)
	defer cancel()
	err := w.mirror.DB.Await(waiting, func(tx *store.Tx) (bool, error) {
		a, due, err := store.One(tx, func(a *arrival) []any { return []any{&a.process, &a.failed, &a.over, &a.began} },
			`SELECT process, failed, over_bytes, began_at FROM file_arrivals WHERE folder = $1 AND path = $2`, label(folderOf(file.chat)), label(file.path))
		if !due {
			return true, err
		}
		runs, err := store.Runs(tx, a.process)
		if a.over > 0 {
			fate = &http.MaxBytesError{Limit: a.over}
		} else if err == nil && (a.failed || !runs || time.Since(a.began.Time) > arrivalPatience) {
			fate = errors.New("the download broke")
		}
		return fate != nil, err
	})
	return cmp.Or(contextFailure(ctx), arrivalFailure(file.path, cmp.Or(fate, err)))
}

// eraseShared takes the files whose paths begin with prefix, which may be empty, and those on their way.
func (w Workspaces) eraseShared(ctx context.Context, in chat.ID, prefix string, match func(string) bool) error {
	err := w.mirror.DB.Write(ctx, func(tx *store.Tx) error {
		return tx.Exec(`DELETE FROM file_arrivals WHERE folder = $1 AND path >= $2 AND path < $3`, label(folderOf(in)), label(prefix), label(prefix+"\U0010FFFF"))
	})
	return cmp.Or(err, w.mirror.Erase(ctx, folderOf(in), match))
}
