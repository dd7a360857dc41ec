package mirror

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"reins/internal/store"
)

// settling is how long a file's times may fail to show a second change.
const settling = 50 * time.Millisecond

// tree is a folder on disk, in which a command may be at work. No path leads out of it.
type tree struct {
	*os.Root
	dropsOddities bool // scan removes what cannot be stored
	readOnly      bool // scan changes no permission
}

func inFolder(dir string, use func(tree) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	return errors.Join(use(tree{Root: root}), root.Close())
}

// seen is what was at a path.
type seen struct {
	Exists bool
	Mode   fs.FileMode
	Size   int64
	Digest string
	Stamp  string // while it is the same, so is the content; if empty, only reading will tell
}

func (s seen) entry(path string) Entry {
	if !s.Exists {
		return Entry{}
	}
	return Entry{Path: path, Mode: s.Mode, Size: s.Size, Digest: s.Digest}
}

// scan reads only the files that may have changed since they were known.
func (t tree) scan(known map[string]seen) (map[string]seen, error) {
	all := map[string]seen{}
	var walk func(name string) error
	walk = func(name string) error {
		s, err := t.look(name, known[name])
		if s.Exists && name != "." && err == nil {
			all[name] = s
		}
		var within []string
		if s.Mode.IsDir() && err == nil {
			within, err = t.names(name)
		}
		for _, child := range within {
			err = cmp.Or(err, walk(path.Join(name, child)))
		}
		if errors.Is(err, fs.ErrNotExist) { // it has just been removed
			return nil
		}
		return err
	}
	return all, walk(".")
}

func (t tree) names(dir string) ([]string, error) {
	file, err := t.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	names, err := file.Readdirnames(0)
	return names, errors.Join(err, file.Close())
}

func (t tree) look(name string, known seen) (s seen, err error) {
	info, err := t.Lstat(name)
	if err != nil {
		return s, err
	}
	needs := fs.FileMode(0o400)
	switch s = (seen{Exists: true, Mode: info.Mode().Type()}); {
	case s.Mode == fs.ModeDir:
		needs = 0o700
	case s.Mode == fs.ModeSymlink:
		needs = 0
	case s.Mode == 0 && !strings.HasPrefix(info.Name(), PartialPrefix):
		s.Mode = info.Mode().Perm() | needs
	case t.dropsOddities:
		return seen{}, t.Remove(name)
	default:
		return seen{}, nil
	}
	if info.Mode()&needs != needs && !t.readOnly {
		err = t.Chmod(name, info.Mode().Perm()|needs)
	}
	if s.Mode.IsDir() || err != nil {
		return s, err
	}
	if stamp, changed := stampOf(info); stamp == known.Stamp {
		return known, nil
	} else if time.Since(changed) > settling {
		s.Stamp = stamp
	}
	err = t.read(name, s.Mode, func(content io.Reader) (err error) {
		sum := sha256.New()
		s.Size, err = io.Copy(sum, content)
		s.Digest = hex.EncodeToString(sum.Sum(nil))
		return err
	})
	return s, err
}

// read gives a file's content, or a link's target.
func (t tree) read(name string, mode fs.FileMode, use func(io.Reader) error) error {
	if mode == fs.ModeSymlink {
		target, err := t.Readlink(name)
		if err != nil {
			return err
		}
		return use(strings.NewReader(target))
	}
	file, err := t.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a named pipe
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, fs.ErrNotExist)
	}
	return use(io.LimitReader(file, info.Size())) // a command may go on writing for ever
}

// fetch puts a stored entry in place, whole or not at all.
func (t tree) fetch(ctx context.Context, db *store.DB, e Entry) error {
	if e.Mode.IsDir() {
		return t.MkdirAll(e.Path, 0o700)
	}
	if err := t.MkdirAll(path.Dir(e.Path), 0o700); err != nil {
		return err
	}
	if e.Mode == fs.ModeSymlink {
		var target strings.Builder
		if err := download(ctx, db, e, &target); err != nil {
			return err
		}
		return t.Symlink(target.String(), e.Path)
	}
	partial := path.Join(path.Dir(e.Path), PartialPrefix+rand.Text())
	file, err := t.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = cmp.Or(download(ctx, db, e, file), file.Chmod(e.Mode), file.Close(), t.Chtimes(partial, e.MadeAt.Time, e.MadeAt.Time)); err == nil {
		err = t.Rename(partial, e.Path)
	}
	if err != nil {
		_ = t.Remove(partial) // the first error is the one to report
	}
	return err
}

func isInTheWay(err error) bool {
	return errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
}

// store uploads what differs from old. It corrects local, should a file have changed again since the scan.
func (t tree) store(ctx context.Context, to cache, old, local map[string]seen, write Writer, replaces string) (conflicts []string, _ error) {
	var changes []change
	before, after := map[string]Entry{}, map[string]Entry{}
	for _, name := range pathsOf(nil, local, old) {
		c := change{was: old[name].entry(name), now: local[name].entry(name), insists: name == replaces}
		if !c.was.same(c.now) {
			changes = append(changes, c)
		}
		if c.was.exists() {
			before[name] = c.was
		}
		if c.now.exists() {
			after[name] = c.now
		}
	}
	if err := to.Limits.check(before, after); err != nil || len(changes) == 0 { // before anything is uploaded
		return nil, err
	}
	u := newUpload(to.folder, write)
	defer u.abandon(ctx, to.DB)
	for i, c := range changes {
		if !c.now.exists() || c.now.Mode.IsDir() {
			continue
		}
		info, err := t.Lstat(c.now.Path)
		if err == nil {
			c.now.MadeAt = store.Time{Time: info.ModTime()}
			err = t.read(c.now.Path, c.now.Mode, func(content io.Reader) (err error) {
				changes[i].now, err = u.add(ctx, c.now, content)
				return err
			})
		}
		if now := changes[i].now; errors.Is(err, fs.ErrNotExist) {
			changes[i].now = Entry{}
			delete(local, c.now.Path)
		} else if err != nil {
			return nil, err
		} else if !now.same(c.now) {
			local[now.Path] = seen{Exists: true, Mode: now.Mode, Size: now.Size, Digest: now.Digest}
		}
	}
	return u.commit(ctx, changes, to.Limits, nil)
}
