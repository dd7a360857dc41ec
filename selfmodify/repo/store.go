package repo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// ErrConflict means that two commits change the same lines.
var ErrConflict = errors.New("the changes conflict")

// File is one that differs between two commits.
type File struct {
	Path    string `json:"path"`
	Added   int    `json:"added"` // lines
	Removed int    `json:"removed"`
	Deleted bool   `json:"deleted,omitempty"`
	Binary  bool   `json:"binary,omitempty"`
}

// Paths names files.
func Paths(files []File) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths
}

// Worktree fills dir, which must not exist, with a commit's files.
func (r Repo) Worktree(ctx context.Context, dir, commit string) error {
	if err := cmp.Or(os.MkdirAll(filepath.Dir(dir), 0o700), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	return bare(dir).with("GIT_CEILING_DIRECTORIES="+filepath.Dir(dir)).each(ctx, []string{"init", "-q", "--template="},
		[]string{"fetch", "-q", "--depth=1", r.Store, commit}, []string{"checkout", "-q", "--detach", commit})
}

func (g git) each(ctx context.Context, commands ...[]string) error {
	for _, args := range commands {
		if err := g.do(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// Snapshot stores the files of a worktree that began as start, less the ignored ones, and returns their tree.
func (r Repo) Snapshot(ctx context.Context, dir, start string) (string, error) {
	if err := removeSpecialFiles(dir); err != nil {
		return "", err
	}
	return r.edit(ctx, start, func(g git) error {
		g.dir = dir
		g = g.with("GIT_WORK_TREE=" + dir)
		gone, err := g.run(ctx, "diff-files", "-z", "--name-only", "--diff-filter=D", "--ignore-submodules=all")
		if err != nil {
			return err
		}
		if err := g.fed(gone).do(ctx, "update-index", "-z", "--force-remove", "--stdin"); err != nil {
			return err
		}
		// "git add" would run "git status" in a nested repository, under that one's configuration.
		present, err := g.run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
		if err != nil {
			return err
		}
		return g.fed(present).do(ctx, "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
	})
}

// removeSpecialFiles spares git a named pipe, on which it would wait for ever.
func removeSpecialFiles(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return root.Remove(name)
		}
		return err
	})
}

// edit makes a tree of another, through an index of its own.
func (r Repo) edit(ctx context.Context, tree string, change func(git) error) (string, error) {
	index := filepath.Join(r.Store, "index-"+rand.Text())
	defer os.Remove(index)
	g := r.store().with("GIT_INDEX_FILE=" + index)
	if err := g.do(ctx, "read-tree", tree); err != nil {
		return "", err
	}
	if err := change(g); err != nil {
		return "", err
	}
	return g.run(ctx, "write-tree")
}

// Restore returns tree with some paths as they are in from.
func (r Repo) Restore(ctx context.Context, tree, from string, paths []string) (string, error) {
	if len(paths) == 0 {
		return tree, nil
	}
	changes, err := r.store().run(ctx, "diff-tree", "-r", "-z", "--no-renames", tree, from)
	if err != nil {
		return "", err
	}
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[path] = true
	}
	var entries strings.Builder
	for change := range slices.Chunk(fields(changes), 2) {
		if about, path := strings.Fields(change[0]), change[1]; wanted[path] { // two modes, two hashes; mode 0 removes
			fmt.Fprintf(&entries, "%s %s\t%s\x00", about[1], about[3], path)
		}
	}
	return r.edit(ctx, tree, func(g git) error { return g.fed(entries.String()).do(ctx, "update-index", "-z", "--index-info") })
}

// Commit stores a tree as a commit.
func (r Repo) Commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.store().fed(strings.ReplaceAll(message, "\x00", "")+"\n").run(ctx, args...)
}

// Merge returns the tree that has the changes of both commits, or ErrConflict.
func (r Repo) Merge(ctx context.Context, ours, theirs string) (string, error) {
	out, err := r.store().run(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	parts := fields(out)
	if saysNo(err) && len(parts) > 0 {
		return "", fmt.Errorf("%w in %s", ErrConflict, strings.Join(parts[1:], ", "))
	} else if err != nil {
		return "", err
	}
	return parts[0], nil
}

// Revert returns head's tree without what commit changed from base, or ErrConflict.
func (r Repo) Revert(ctx context.Context, head, base, commit string) (string, error) {
	back, err := r.Commit(ctx, base+"^{tree}", "Revert", commit)
	if err != nil {
		return "", err
	}
	return r.Merge(ctx, head, back)
}

// Contains reports whether commit is in head's history.
func (r Repo) Contains(ctx context.Context, head, commit string) (bool, error) {
	err := r.store().do(ctx, "merge-base", "--is-ancestor", commit, head)
	if saysNo(err) {
		return false, nil
	}
	return err == nil, err
}

// Has reports whether a commit has a file.
func (r Repo) Has(ctx context.Context, commit, path string) (bool, error) {
	out, err := r.store().run(ctx, "ls-tree", "--name-only", commit, "--", path)
	return out != "", err
}

// Changed lists the files that differ between two commits or trees.
func (r Repo) Changed(ctx context.Context, from, to string) (files []File, err error) {
	out, err := r.store().run(ctx, "diff-tree", "-r", "-z", "--raw", "--numstat", "--no-renames", from, to)
	var deleted []bool
	for parts := fields(out); len(parts) > 0 && err == nil; parts = parts[1:] {
		if strings.HasPrefix(parts[0], ":") { // all of these come first, each followed by its path
			deleted, parts = append(deleted, strings.HasSuffix(parts[0], "D")), parts[1:]
			continue
		}
		counts := strings.SplitN(parts[0], "\t", 3)
		file := File{Path: counts[2], Deleted: deleted[len(files)], Binary: counts[0] == "-"}
		file.Added, _ = strconv.Atoi(counts[0]) // a binary file has no lines
		file.Removed, _ = strconv.Atoi(counts[1])
		files = append(files, file)
	}
	return files, err
}

// Diff is the patch between two commits, of some paths or of all. Past LongestDiff it is ErrTooLong.
func (r Repo) Diff(ctx context.Context, from, to string, paths ...string) (string, error) {
	g := r.store()
	g.room = LongestDiff
	out, err := g.run(ctx, slices.Concat([]string{"diff-tree", "-r", "-p", "-M", from, to, "--"}, paths)...)
	return strings.ReplaceAll(strings.ToValidUTF8(out, "?"), "\x00", "?"), err
}
