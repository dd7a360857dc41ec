package repo

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const heads = "refs/heads/"

// Head brings a branch into the store, and returns its name and commit. An empty branch is the one checked out.
func (r Repo) Head(ctx context.Context, branch string) (name, commit string, err error) {
	err = r.inMain(ctx, func(main git) error {
		if name = branch; name == "" {
			if name, err = main.run(ctx, "branch", "--show-current"); err != nil {
				return err
			} else if name == "" {
				return fmt.Errorf("%s is on no branch; check one out, or set its branch in the settings", r.Checkout)
			}
		}
		err := r.store().each(ctx, []string{"init", "-q", "--bare", "--template="},
			[]string{"fetch", "-q", "--no-tags", "--update-shallow", r.Checkout, "+" + heads + name + ":refs/base"})
		if err == nil {
			commit, err = r.store().run(ctx, "rev-parse", "refs/base")
		}
		return err
	})
	return name, commit, err
}

// Check sees that the main checkout is there.
func (r Repo) Check() error {
	_, err := os.Stat(filepath.Join(r.Checkout, ".git"))
	return err
}

// InCheckout reports whether the main checkout has a commit.
func (r Repo) InCheckout(ctx context.Context, commit string) bool {
	return r.inMain(ctx, func(main git) error { return main.do(ctx, "cat-file", "-e", commit) }) == nil
}

// Recover sees that the store has a branch and some commits, which another store may have published.
func (r Repo) Recover(ctx context.Context, branch string, commits ...string) error {
	_, _, err := r.Head(ctx, branch)
	for _, commit := range commits {
		if err == nil && r.store().do(ctx, "cat-file", "-e", commit) != nil {
			err = r.store().fetch(ctx, r.Checkout, commit)
		}
	}
	return err
}

// Publish gives a commit a branch in the main checkout. It never moves a branch off other work.
func (r Repo) Publish(ctx context.Context, branch, commit string) error {
	return r.inMain(ctx, func(main git) error { return main.fetch(ctx, r.Store, commit+":"+heads+branch) })
}

func (g git) fetch(ctx context.Context, from, what string) error {
	return g.do(ctx, "fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", from, what)
}

// Withdraw deletes a published branch, unless it has moved or is in use.
func (r Repo) Withdraw(ctx context.Context, branch, commit string) error {
	return r.inMain(ctx, func(main git) error {
		if at, err := main.run(ctx, "for-each-ref", "--format=%(objectname)%(worktreepath)", heads+branch); at != commit {
			return err
		}
		return main.do(ctx, "update-ref", "-d", heads+branch, commit)
	})
}

// Advance fast-forwards a branch. It fails rather than overwrite anything that is not committed.
func (r Repo) Advance(ctx context.Context, branch, commit string) error {
	return r.inMain(ctx, func(main git) error {
		current, err := main.run(ctx, "branch", "--show-current")
		if err != nil {
			return err
		} else if current != branch {
			return main.fetch(ctx, r.Store, commit+":"+heads+branch)
		}
		if err := main.fetch(ctx, r.Store, commit); err != nil {
			return err
		}
		// A stop must not leave the files half changed.
		return main.do(context.WithoutCancel(ctx), "merge", "-q", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)
	})
}

// InTheWay lists those of some paths that have uncommitted changes on a branch.
func (r Repo) InTheWay(ctx context.Context, branch string, paths []string) ([]string, error) {
	state, err := r.State(ctx)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return state.Branch != branch || state.Stamps[path] == "" }), err
}

// Push sends a commit to origin as a branch.
func (r Repo) Push(ctx context.Context, branch, commit string) error {
	return r.inMain(ctx, func(main git) error {
		return main.do(ctx, "push", "-q", "--no-follow-tags", "origin", commit+":"+heads+branch)
	})
}

// OpenPullRequest has GitHub's gh open one for a pushed branch, unless it has one, and returns its address.
func (r Repo) OpenPullRequest(ctx context.Context, branch, target, title, body string) (address string, err error) {
	err = r.inMain(ctx, func(main git) error {
		if address, err = main.program(ctx, "gh", "pr", "list", "--head="+branch, "--json=url", "--jq=.[].url"); address == "" && err == nil {
			address, err = main.program(ctx, "gh", "pr", "create", "--head="+branch, "--base="+target, "--title="+title, "--body="+body)
		}
		return err
	})
	return address, err
}

// State is enough of the main checkout to tell later that it was touched.
type State struct {
	Branch string            `json:"branch"`
	Head   string            `json:"head"`
	Stamps map[string]string `json:"stamps,omitempty"` // of what is not committed, the configuration and the hooks
}

// State changes nothing, not even the index.
func (r Repo) State(ctx context.Context) (s State, err error) {
	s.Stamps = map[string]string{}
	err = r.inMain(ctx, func(main git) error {
		about, err := main.run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "HEAD", "--symbolic-full-name", "HEAD")
		if err != nil {
			return err
		}
		lines := strings.Split(about, "\n")
		s.Head, s.Branch = lines[1], strings.TrimPrefix(lines[2], heads)
		hooks, _ := os.ReadDir(filepath.Join(lines[0], "hooks")) // there may be none
		for _, hook := range hooks {
			s.Stamps[".git/hooks/"+hook.Name()] = stamp(filepath.Join(lines[0], "hooks", hook.Name()))
		}
		s.Stamps[".git/config"] = stamp(filepath.Join(lines[0], "config"))
		status, err := main.run(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
		for _, entry := range fields(status) {
			s.Stamps[entry[3:]] = entry[:3] + stamp(filepath.Join(r.Checkout, entry[3:]))
		}
		return err
	})
	return s, err
}

func stamp(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return "missing"
	}
	return fmt.Sprint(info.Size(), info.Mode(), info.ModTime().UnixNano())
}

// Touched lists the paths that differ in a later state.
func (s State) Touched(later State) []string {
	all := slices.AppendSeq(slices.Collect(maps.Keys(s.Stamps)), maps.Keys(later.Stamps))
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(path string) bool { return s.Stamps[path] == later.Stamps[path] })
}
