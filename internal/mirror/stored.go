package mirror

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"path"

	"reins/internal/store"
)

const chunksAtOnce = 64 // deleted in one write

// name is a string that the store does not search for secrets, which would change what it names.
type name string

// errReplaced means that a file was replaced after it had been listed.
var errReplaced = errors.New("a stored file has lost its content")

// List gives what a folder holds, by path.
func List(tx *store.Tx, folder string) (map[string]Entry, error) {
	type row struct {
		Entry
		path []byte
	}
	all := map[string]Entry{}
	err := store.Each(tx, func(r *row) []any {
		return []any{&r.path, (*uint32)(&r.Mode), &r.Size, &r.Digest, &r.Content, &r.MadeAt}
	},
		func(r row) error {
			r.Path = string(r.path)
			all[r.Path] = r.Entry
			return nil
		}, `SELECT path, mode, size, digest, content, made_at FROM files WHERE folder = $1`, name(folder))
	return all, err
}

// Folders lists the folders that hold anything, and whose names begin with prefix.
func Folders(tx *store.Tx, prefix string) ([]string, error) {
	return store.All(tx, store.Value[string], `SELECT DISTINCT folder FROM files WHERE folder >= $1 AND folder < $2`, name(prefix), name(prefix+"\U0010FFFF"))
}

// Delete removes what matches, with all that lies within it.
func Delete(tx *store.Tx, folder string, match func(path string) bool) error {
	all, err := List(tx, folder)
	for _, entry := range all {
		goes := match(entry.Path)
		for parent := range parents(entry.Path) {
			goes = goes || match(parent)
		}
		if goes {
			err = cmp.Or(err, replace(tx, folder, entry, Entry{}))
		}
	}
	return err
}

// parents yields the folders around a path, the nearest first.
func parents(of string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := path.Dir(of); at != "." && at != "/" && yield(at); {
			at = path.Dir(at)
		}
	}
}

// replace leaves the old content for collect, since deleting it may take long.
func replace(tx *store.Tx, folder string, old, now Entry) (err error) {
	if old.Content != "" {
		err = tx.Exec(`INSERT INTO loose_content (content, folder, kept_until) VALUES ($1, $2, 0)`, name(old.Content), name(folder))
	}
	if !now.exists() {
		return cmp.Or(err, tx.Exec(`DELETE FROM files WHERE folder = $1 AND path = $2`, name(folder), []byte(old.Path)))
	}
	return cmp.Or(err, tx.Exec(`INSERT INTO files (folder, path, mode, size, digest, content, made_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (folder, path) DO UPDATE SET mode = $3, size = $4, digest = $5, content = $6, made_at = $7`,
		name(folder), []byte(now.Path), int64(now.Mode), now.Size, name(now.Digest), name(now.Content), now.MadeAt))
}

// collect deletes the content that nothing needs, in short writes.
func collect(ctx context.Context, db *store.DB) error {
	for more := true; more; {
		err := db.Write(ctx, func(tx *store.Tx) (err error) {
			more, err = collectSome(tx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func collectSome(tx *store.Tx) (more bool, _ error) {
	due, err := store.All(tx, store.Value[name], `SELECT content FROM loose_content WHERE kept_until < $1 LIMIT $2`, store.Now(), chunksAtOnce)
	room := chunksAtOnce
	for _, content := range due {
		gone, failed := store.All(tx, store.Value[int], `DELETE FROM file_chunks WHERE content = $1
			AND seq IN (SELECT seq FROM file_chunks WHERE content = $1 LIMIT $2) RETURNING seq`, content, room)
		if room -= len(gone); room == 0 || failed != nil {
			return true, cmp.Or(err, failed, tx.Exec(`UPDATE loose_content SET kept_until = 0 WHERE content = $1`, content))
		}
		err = cmp.Or(err, tx.Exec(`DELETE FROM loose_content WHERE content = $1`, content))
	}
	return len(due) == chunksAtOnce, err
}

// download takes a reader for one chunk at a time, so a large file keeps nobody waiting.
func download(ctx context.Context, db *store.DB, e Entry, to io.Writer) error {
	for seq, left := 0, e.Size; left > 0; seq++ {
		var data []byte
		err := db.Read(ctx, func(tx *store.Tx) (err error) {
			data, _, err = store.One(tx, store.Value[[]byte], `SELECT data FROM file_chunks WHERE content = $1 AND seq = $2`, name(e.Content), seq)
			return err
		})
		if err != nil || len(data) == 0 {
			return cmp.Or(err, errReplaced)
		}
		if _, err := to.Write(data); err != nil {
			return err
		}
		left -= int64(len(data))
	}
	return nil
}
