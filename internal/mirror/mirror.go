// Package mirror keeps folders in the database, for nodes that share one. The
// database is the truth, and each node's copy a cache: it is brought up to date
// before it is used, and what has changed in it is stored afterwards, path by
// path and all at once. A change that was not stored is thrown away, so it can
// never come back later. Links are stored as links and never followed; pipes,
// sockets and devices are not stored.
package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"reins/internal/store"
)

// PartialPrefix marks a file that is being written, or that a crash left. It is never stored.
const PartialPrefix = ".reins-partial-"

const prunePatience = 2 * time.Second

// Limits bound what a change may make of a folder. The zero value bounds nothing.
type Limits struct {
	FileBytes, FolderBytes int64
	Entries                int
}

// LimitError means that a change was too large, and that none of it was stored.
type LimitError struct{ why string }

func (e *LimitError) Error() string { return e.why }

// ConflictError lists the paths that another node changed first. The rest of the change was stored.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return "changed elsewhere meanwhile: " + strings.Join(e.Paths, ", ")
}

// Writer is DB.Write, or one that first checks a lease.
type Writer func(context.Context, func(*store.Tx) error) error

// Mirror is one node's view. A folder's name is a relative path with slashes, and none lies within another.
type Mirror struct {
	DB     *store.DB
	Dir    string // of the cache; several processes may use it at once
	Limits Limits
}

// Path is where a folder's copy is.
func (m Mirror) Path(folder string) string {
	return filepath.Join(m.Dir, "files", filepath.FromSlash(folder))
}

func digestOf(folder string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(folder))) }

// Use calls look while the folder's copy is up to date.
func (m Mirror) Use(ctx context.Context, folder string, look func() error) error {
	c := cache{m, folder}
	leave, err := c.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return look()
}

// Change is Use for one who alters the copy. If replaces names a path, that is
// all that was meant to change, and it is stored whatever others have made of it.
func (m Mirror) Change(ctx context.Context, folder string, write Writer, replaces string, change func()) error {
	c, began := cache{m, folder}, false
	err := m.Use(ctx, folder, func() error {
		began = true
		change()
		return c.push(ctx, write, replaces)
	})
	if err != nil && began { // what was refused may be large, or have been erased
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), prunePatience)
		defer cancel()
		_ = c.prune(ctx) // failing that, the next use does it
	}
	return err
}

// Put stores one file without touching the cache. It appears in the write that
// calls also, unless that fails.
func (m Mirror) Put(ctx context.Context, folder, path string, content io.Reader, also func(*store.Tx) error) error {
	u := newUpload(folder, m.DB.Write)
	defer u.abandon(ctx, m.DB)
	entry, err := u.add(ctx, Entry{Path: path, Mode: 0o600, MadeAt: store.Now()}, content)
	if err != nil {
		return err
	}
	_, err = u.commit(ctx, []change{{now: entry, insists: true}}, Limits{}, also)
	return err
}

// Erase deletes what matches, with all that lies within it, here at once and on
// the other nodes as soon as they run. A nil match takes the whole folder.
func (m Mirror) Erase(ctx context.Context, folder string, match func(path string) bool) error {
	err := m.DB.Write(ctx, func(tx *store.Tx) error {
		var err error
		if match == nil {
			err, match = tx.Exec(`UPDATE loose_content SET kept_until = 0 WHERE folder = $1`, name(folder)), func(string) bool { return true }
		}
		return cmp.Or(err, Delete(tx, folder, match), tx.Exec(`INSERT INTO file_erasures (folder, erased_at) VALUES ($1, $2)`, name(digestOf(folder)), store.Now()))
	})
	if err != nil {
		return err
	}
	return errors.Join(collect(ctx, m.DB), cache{m, folder}.prune(ctx))
}

// Purge has every node drop its outdated copies of a folder's files.
func (m Mirror) Purge(ctx context.Context, folder string) error {
	return m.Erase(ctx, folder, func(string) bool { return false })
}

// Entry is a file, a folder or a link. The zero Entry stands for none.
type Entry struct {
	Path    string
	Mode    fs.FileMode
	Size    int64
	Digest  string
	Content string
	MadeAt  store.Time
}

func (e Entry) exists() bool { return e.Path != "" }

func (e Entry) same(other Entry) bool {
	return e.exists() == other.exists() && e.Mode == other.Mode && e.Digest == other.Digest
}
