package mirror

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"reins/internal/store"
)

const (
	indexFile, nameFile, usersFile = "index", "name", "users"

	lockRetry = 5 * time.Millisecond
	mostTries = 5
)

// cache is this node's copy of one folder. Its index says what the copy was when
// it last agreed with the database, and so tells our changes from the others'.
type cache struct {
	Mirror
	folder string
}

func (c cache) state(file string) string {
	return filepath.Join(c.Dir, "state", digestOf(c.folder), file)
}

// locked runs do while nobody else compares the copy with the database. Folders
// share the lock files, so that these need never be removed.
func (c cache) locked(ctx context.Context, do func() error) error {
	lock := flock.New(filepath.Join(c.Dir, "locks", digestOf(c.folder)[:3]))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return err
	}
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	return errors.Join(do(), lock.Unlock())
}

// isIdle reports whether no call, in any process, is using the copy.
func (c cache) isIdle() (bool, error) {
	users := flock.New(c.state(usersFile))
	free, err := users.TryLock()
	return free, errors.Join(err, users.Unlock())
}

func (c cache) enter(ctx context.Context) (leave func(), err error) {
	users := flock.New(c.state(usersFile))
	err = c.locked(ctx, func() error {
		// Writing the name also says when the copy was last used.
		if err := cmp.Or(os.MkdirAll(c.state(""), 0o700), os.WriteFile(c.state(nameFile), []byte(c.folder), 0o600)); err != nil {
			return err
		}
		idle, err := c.isIdle()
		if err == nil {
			err = c.pull(ctx, refresh{discards: idle, fetches: true})
		}
		if err != nil {
			return err
		}
		return users.RLock()
	})
	return func() { _ = users.Unlock() }, err // closing the file cannot leave it locked
}

// prune removes from the copy all that the database no longer has.
func (c cache) prune(ctx context.Context) error {
	return c.ifCached(ctx, func(idle bool) error {
		if err := c.pull(ctx, refresh{discards: idle, overrules: true, fetches: !idle}); err != nil || !idle || len(c.index()) > 0 {
			return err
		}
		return c.remove()
	})
}

func (c cache) ifCached(ctx context.Context, do func(idle bool) error) error {
	return c.locked(ctx, func() error {
		idle, err := c.isIdle()
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		return do(idle)
	})
}

func (c cache) remove() error {
	_ = inFolder(c.Path(c.folder), func(t tree) error { // which opens what a command has left read-only
		_, err := t.scan(nil)
		return err
	})
	if err := os.RemoveAll(c.Path(c.folder)); err != nil {
		return err
	}
	return os.RemoveAll(c.state(""))
}

// index is empty if it is missing or damaged. The copy is then compared by content.
func (c cache) index() map[string]seen {
	index := map[string]seen{}
	if data, err := os.ReadFile(c.state(indexFile)); err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&index) != nil {
		return map[string]seen{}
	}
	return index
}

func (c cache) saveIndex(old, index map[string]seen) error {
	var data bytes.Buffer
	if maps.Equal(old, index) {
		return nil
	}
	if err := cmp.Or(gob.NewEncoder(&data).Encode(index), os.WriteFile(c.state(indexFile+".new"), data.Bytes(), 0o600)); err != nil {
		return err
	}
	return os.Rename(c.state(indexFile+".new"), c.state(indexFile))
}

// refresh says how far a pull goes.
type refresh struct {
	discards  bool // our changes, since no call is left that would store them
	overrules bool // our changes to the paths that have changed in the database too
	fetches   bool // what is missing; else it only removes
}

func (c cache) pull(ctx context.Context, how refresh) (err error) {
	if err := os.MkdirAll(c.Path(c.folder), 0o700); err != nil {
		return err
	}
	for range mostTries {
		err = inFolder(c.Path(c.folder), func(t tree) error { return c.pullInto(ctx, t, how) })
		if !errors.Is(err, errReplaced) && !errors.Is(err, store.ErrUnavailable) {
			break
		}
	}
	return err
}

func (c cache) pullInto(ctx context.Context, t tree, how refresh) (err error) {
	stored, err := list(ctx, c.DB, c.folder)
	if err != nil {
		return err
	}
	old := c.index()
	t.dropsOddities = how.discards
	local, err := t.scan(old)
	if err != nil {
		return err
	}
	index := maps.Clone(old)
	defer func() { err = errors.Join(err, c.saveIndex(old, index)) }() // or half a pull would pass for our change
	var due []string
	for _, path := range pathsOf(stored, local, old) {
		theirs, ours, was := stored[path], local[path], old[path].entry(path)
		switch {
		case theirs.same(ours.entry(path)):
			note(index, path, ours)
		case how.discards || was.same(ours.entry(path)) || how.overrules && !was.same(theirs):
			due = append(due, path)
		}
	}
	for _, path := range slices.Backward(due) {
		if ours := local[path]; ours.Exists && (!how.fetches || !stored[path].Mode.IsRegular() || !stored[path].exists() || ours.Mode.IsDir()) {
			if err := t.Remove(path); err != nil && how.discards && !errors.Is(err, fs.ErrNotExist) {
				return err
			} // else it is a folder in which a call has put something
		}
		if !how.fetches || !stored[path].exists() {
			delete(index, path)
		}
	}
	for _, path := range due {
		if theirs := stored[path]; theirs.exists() && how.fetches {
			if err := t.fetch(ctx, c.DB, theirs); err == nil {
				index[path] = seen{Exists: true, Mode: theirs.Mode, Size: theirs.Size, Digest: theirs.Digest}
			} else if how.discards || !isInTheWay(err) {
				return err
			}
		}
	}
	return nil
}

func (c cache) push(ctx context.Context, write Writer, replaces string) error {
	// A call that is cut short has its changes stored all the same, if its writer allows.
	return c.locked(context.WithoutCancel(ctx), func() error {
		return inFolder(c.Path(c.folder), func(t tree) error {
			old := c.index()
			local, err := t.scan(old)
			if err != nil {
				return err
			}
			conflicts, err := t.store(ctx, c, old, local, write, replaces)
			if err != nil {
				return err
			}
			for _, path := range conflicts { // they stay changes of ours, for any other call that made them to hear of
				note(local, path, old[path])
			}
			_ = c.saveIndex(old, local) // the next pull then finds by content that the copy agrees
			if len(conflicts) > 0 && (replaces == "" || slices.Contains(conflicts, replaces)) {
				return &ConflictError{conflicts}
			}
			return nil
		})
	})
}

func note(index map[string]seen, path string, s seen) {
	if index[path] = s; !s.Exists {
		delete(index, path)
	}
}

func list(ctx context.Context, db *store.DB, folder string) (map[string]Entry, error) {
	return store.Get(ctx, db, func(tx *store.Tx) (map[string]Entry, error) { return List(tx, folder) })
}

// pathsOf is sorted, so a folder comes before what it holds.
func pathsOf(stored map[string]Entry, local, old map[string]seen) []string {
	paths := slices.AppendSeq(slices.AppendSeq(slices.Collect(maps.Keys(stored)), maps.Keys(local)), maps.Keys(old))
	slices.Sort(paths)
	return slices.Compact(paths)
}
