// Package repo is all the git of a coding task.
//
// Git runs outside the sandbox, so it never trusts a worktree. History lives in
// a bare store that no maker can reach. A worktree has a .git of its own for the
// maker's use, which is never read: its files are hashed under the store's
// configuration, which defines no filter, driver or hook, by commands that do
// not enter nested repositories. In the main checkout, hooks and filters are off.
package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	gitTime       = 10 * time.Minute
	longestOutput = 64 << 20

	// LongestDiff is what a reviewer can be shown whole, in bytes.
	LongestDiff = 200_000
)

// ErrTooLong means that git had more to say than can be used.
var ErrTooLong = errors.New("the output is too long")

// Repo is a main checkout, and reins's own store of its history.
type Repo struct {
	Checkout string
	Store    string // a folder, made on first use
}

// git is how to run git in one place.
type git struct {
	dir   string
	env   []string
	input string
	room  int // for its output, if less than usual
}

// capped stops a program that prints too much, by breaking its pipe.
type capped struct {
	kept []byte
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.room -= len(p); c.room < 0 {
		return 0, ErrTooLong
	}
	c.kept = append(c.kept, p...)
	return len(p), nil
}

// run returns the output without its last line end, also when git fails.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	return g.program(ctx, "git", args...)
}

func (g git) program(ctx context.Context, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitTime)
	defer cancel()
	out, complaint := capped{room: cmp.Or(g.room, longestOutput)}, capped{room: longestOutput}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = g.dir, g.env, strings.NewReader(g.input), &out, &complaint, time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it removes its locks
	err := cmd.Run()
	if out.room < 0 {
		return "", fmt.Errorf("%s %s: %w", name, args[0], ErrTooLong)
	} else if err != nil {
		err = fmt.Errorf("%s %s: %s (%w)", name, args[0], strings.TrimSpace(string(complaint.kept)), cmp.Or(ctx.Err(), err))
	}
	return strings.TrimSuffix(string(out.kept), "\n"), err
}

func (g git) do(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, args...)
	return err
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g git) fed(input string) git {
	g.input = input
	return g
}

// saysNo tells git's answer of no from a failure.
func saysNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

func fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// gitIn overrides whatever in a configuration would run a program by itself.
func gitIn(dir string, settings ...[2]string) git {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_SSH") })
	settings = append(settings, [][2]string{
		{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"}, {"submodule.recurse", "false"}, {"core.quotePath", "false"},
		{"gc.auto", "0"}, {"maintenance.auto", "false"}, {"protocol.version", "2"},
	}...)
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s[1]))
	}
	return git{dir: dir, env: append(env, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)),
		"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")}
}

// bare reads none of the machine's or the user's configuration.
func bare(dir string) git {
	return gitIn(dir, [2]string{"user.name", "reins"}, [2]string{"user.email", "reins@localhost"}, [2]string{"core.fsync", "committed"},
		[2]string{"core.excludesFile", os.DevNull}, [2]string{"core.attributesFile", os.DevNull},
	).with("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
}

func (r Repo) store() git { return bare(r.Store).with("GIT_DIR=" + r.Store) }

// main keeps the owner's credentials. Their filters are off, since a changed
// .gitattributes could aim one at a changed script.
func (r Repo) main(ctx context.Context) (git, error) {
	names, err := gitIn(r.Checkout).run(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	if saysNo(err) {
		err = nil
	}
	var off [][2]string
	for _, name := range fields(names) {
		off = append(off, [2]string{name, ""}) // which is also false
	}
	return gitIn(r.Checkout, off...).with("GIT_CEILING_DIRECTORIES=" + filepath.Dir(filepath.Clean(r.Checkout))), err
}

// inMain runs use while no other task, in any process, uses the main checkout.
func (r Repo) inMain(ctx context.Context, use func(git) error) error {
	if err := os.MkdirAll(r.Store, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(r.Store, "reins.lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	main, err := r.main(ctx)
	if err == nil {
		err = use(main)
	}
	return errors.Join(err, lock.Unlock())
}
