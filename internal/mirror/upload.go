package mirror

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"time"

	"reins/internal/store"
)

const (
	chunkBytes     = 1 << 20 // and about the most in one write
	uploadPatience = time.Hour
)

var errErased = errors.New("the folder was erased meanwhile")

type chunk struct {
	content name
	seq     int
	data    []byte
}

// upload stores content over several writes. Nothing refers to it until the last.
type upload struct {
	folder   string
	write    Writer
	prefix   string // of its contents' names
	contents int
	held     []chunk // for the next write
	bytes    int     // of those
	untidy   bool    // it has left something to collect
}

func newUpload(folder string, write Writer) *upload {
	return &upload{folder: folder, write: write, prefix: rand.Text() + "-"}
}

// add reads a file, and returns its entry with what was read.
func (u *upload) add(ctx context.Context, e Entry, content io.Reader) (Entry, error) {
	sum := sha256.New()
	e.Size = 0
	for seq := 0; ; seq++ {
		data, err := io.ReadAll(io.LimitReader(content, chunkBytes))
		if err != nil || len(data) == 0 {
			e.Digest = hex.EncodeToString(sum.Sum(nil))
			return e, err
		}
		if seq == 0 {
			u.contents++
			e.Content = fmt.Sprint(u.prefix, u.contents)
		}
		sum.Write(data)
		e.Size, u.bytes = e.Size+int64(len(data)), u.bytes+len(data)+chunkBytes/512 // a row has its cost too
		if u.held = append(u.held, chunk{name(e.Content), seq, data}); u.bytes >= chunkBytes {
			u.untidy = true
			if err := cmp.Or(ctx.Err(), u.write(ctx, u.flush)); err != nil {
				return e, err
			}
			u.held, u.bytes = nil, 0
		}
	}
}

func (u *upload) flush(tx *store.Tx) (err error) {
	for _, c := range u.held {
		if c.seq == 0 {
			err = cmp.Or(err, tx.Exec(`INSERT INTO loose_content (content, folder, kept_until) VALUES ($1, $2, $3)`,
				c.content, name(u.folder), store.Time{Time: time.Now().Add(uploadPatience)}))
		} else if wanted, failed := store.Exists(tx, `SELECT 1 FROM loose_content WHERE content = $1 AND kept_until > 0`, c.content); !wanted {
			return cmp.Or(err, failed, errErased)
		}
		err = cmp.Or(err, tx.Exec(`INSERT INTO file_chunks (content, seq, data) VALUES ($1, $2, $3)`, c.content, c.seq, c.data))
	}
	return err
}

// abandon frees what was uploaded and is no file's. Failing that, its time runs out.
func (u *upload) abandon(ctx context.Context, db *store.DB) {
	if u.untidy && db.Write(ctx, func(tx *store.Tx) error {
		return tx.Exec(`UPDATE loose_content SET kept_until = 0 WHERE content > $1 AND content < $2`, name(u.prefix), name(u.prefix+"~"))
	}) == nil {
		_ = collect(ctx, db)
	}
}

// change is what a node has made of one path.
type change struct {
	was, now Entry
	insists  bool // on now, whatever has become of was
}

func (c change) path() string { return cmp.Or(c.now.Path, c.was.Path) }

// commit stores the changes, but for those whose paths it returns: others got there first.
func (u *upload) commit(ctx context.Context, changes []change, limits Limits, also func(*store.Tx) error) (conflicts []string, _ error) {
	err := u.write(ctx, func(tx *store.Tx) error {
		before, err := List(tx, u.folder)
		if err := cmp.Or(err, u.flush(tx)); err != nil {
			return err
		}
		var after map[string]Entry
		after, conflicts = merge(before, changes)
		if err := limits.check(before, after); err != nil {
			return err
		}
		ours, err := store.All(tx, store.Value[string], `DELETE FROM loose_content WHERE content > $1 AND content < $2 AND kept_until > 0 RETURNING content`,
			name(u.prefix), name(u.prefix+"~"))
		if err != nil || len(ours) < u.contents {
			return cmp.Or(err, errErased)
		}
		err = u.record(tx, before, after, ours)
		if also != nil && err == nil {
			err = also(tx)
		}
		more, failed := collectSome(tx)
		tx.AfterCommit(func() { u.untidy = more })
		return cmp.Or(err, failed)
	})
	return conflicts, err
}

func (u *upload) record(tx *store.Tx, before, after map[string]Entry, uploaded []string) (err error) {
	used := map[string]bool{}
	for path, now := range after {
		if used[now.Content] = true; now != before[path] {
			err = cmp.Or(err, replace(tx, u.folder, before[path], now))
		}
	}
	for path, old := range before {
		if !after[path].exists() {
			err = cmp.Or(err, replace(tx, u.folder, old, Entry{}))
		}
	}
	for _, content := range uploaded {
		if !used[content] {
			err = cmp.Or(err, tx.Exec(`INSERT INTO loose_content (content, folder, kept_until) VALUES ($1, $2, 0)`, name(content), name(u.folder)))
		}
	}
	return err
}

// merge keeps the result a tree: whatever is in it lies in folders that are in it too.
func merge(stored map[string]Entry, changes []change) (after map[string]Entry, conflicts []string) {
	after = maps.Clone(stored)
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(b.path(), a.path()) })
	holds := map[string]int{} // how many entries lie within a folder
	count := func(path string, n int) {
		for parent := range parents(path) {
			holds[parent] += n
		}
	}
	for path := range after {
		count(path, 1)
	}
	// What goes is taken out first, from the inside; then what comes is put in, from the outside.
	var coming []Entry
	for _, c := range changes {
		switch theirs := after[c.path()]; {
		case theirs.same(c.now):
		case holds[c.path()] > 0 && !c.now.exists(): // the folder stays, for what another has put in it
		case holds[c.path()] > 0, theirs.exists() && !theirs.same(c.was) && !c.insists, !theirs.exists() && c.was.exists() && !c.insists:
			conflicts = append(conflicts, c.path())
		default:
			if theirs.exists() {
				delete(after, c.path())
				count(c.path(), -1)
			}
			if c.now.exists() {
				coming = append(coming, c.now)
			}
		}
	}
	for _, e := range slices.Backward(coming) {
		around := slices.Collect(parents(e.Path))
		if slices.ContainsFunc(around, func(parent string) bool { return after[parent].exists() && !after[parent].Mode.IsDir() }) {
			conflicts = append(conflicts, e.Path)
			continue
		}
		for _, parent := range around {
			after[parent] = Entry{Path: parent, Mode: fs.ModeDir}
		}
		after[e.Path] = e
	}
	slices.Sort(conflicts)
	return after, conflicts
}

// check lets a folder that is over a limit stay as it is, or shrink.
func (l Limits) check(before, after map[string]Entry) error {
	total := func(entries map[string]Entry) (bytes int64) {
		for _, e := range entries {
			bytes += e.Size
		}
		return bytes
	}
	if l == (Limits{}) {
		return nil
	}
	for path, e := range after {
		if e.Size > max(l.FileBytes, before[path].Size) {
			return &LimitError{fmt.Sprintf("%s has %d bytes, and the limit for a file is %d MB", path, e.Size, l.FileBytes>>20)}
		}
	}
	if len(after) > max(l.Entries, len(before)) {
		return &LimitError{fmt.Sprintf("there would be %d files and folders, and the limit is %d", len(after), l.Entries)}
	}
	if bytes := total(after); bytes > max(l.FolderBytes, total(before)) {
		return &LimitError{fmt.Sprintf("the files would have %d bytes in all, and the limit is %d MB", bytes, l.FolderBytes>>20)}
	}
	return nil
}
