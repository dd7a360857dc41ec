//go:build unix

package mirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reins/internal/standin"
	"reins/internal/store"
)

const room = "slack/C1"

type node struct {
	Mirror
	t      *testing.T
	folder string
}

func twoNodes(t *testing.T) (a, b node) {
	t.Parallel()
	db := standin.OpenDB(t, t.TempDir())
	return node{Mirror{DB: db, Dir: t.TempDir()}, t, room}, node{Mirror{DB: db, Dir: t.TempDir()}, t, room}
}

func (n node) must(err error) {
	if n.t.Helper(); err != nil {
		n.t.Fatal(err)
	}
}

func (n node) shell(line string) {
	cmd := exec.CommandContext(n.t.Context(), "sh", "-ec", line)
	cmd.Dir = n.Path(n.folder)
	if out, err := cmd.CombinedOutput(); err != nil {
		n.t.Fatalf("%s: %v: %s", line, err, out)
	}
}

// run calls meanwhile after the line has run, and before its changes are stored.
func (n node) run(line string, meanwhile ...func()) error {
	return n.Change(n.t.Context(), n.folder, n.DB.Write, "", func() {
		n.shell(line)
		for _, do := range meanwhile {
			do()
		}
	})
}

func describe(dir string) string {
	var all []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		name := path[len(dir)+1:]
		if target, err := os.Readlink(path); err == nil {
			name += "->" + target
		} else if info, _ := entry.Info(); info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			name += map[bool]string{true: "*"}[info.Mode()&0o100 != 0] + "=" + strings.TrimSpace(string(content))
		}
		all = append(all, name)
		return nil
	})
	return strings.Join(all, " ")
}

func (n node) sees() (files string) {
	n.must(n.Use(n.t.Context(), n.folder, func() error {
		files = describe(n.Path(n.folder))
		return nil
	}))
	return files
}

func (n node) want(files string) {
	if n.t.Helper(); n.sees() != files {
		n.t.Errorf("\n got %s\nwant %s", n.sees(), files)
	}
}

func (n node) chunks() (count int) {
	n.must(n.DB.Read(n.t.Context(), func(tx *store.Tx) (err error) {
		count, _, err = store.One(tx, store.Value[int], `SELECT count(*) FROM file_chunks`)
		return err
	}))
	return count
}

func TestWhatACommandMakesChangesAndDeletesReachesTheOtherNode(t *testing.T) {
	a, b := twoNodes(t)
	a.must(a.run(`mkdir -p 笔记/空 ro; echo 1 > 笔记/a; echo 2 > go; chmod +x go; : > empty; echo 3 > ro/x; chmod 0 ro/x; chmod 500 ro; ln -s 笔记/a link`))
	b.want("empty= go*=2 link->笔记/a ro ro/x=3 笔记 笔记/a=1 笔记/空")
	b.must(b.run(`rm -r ro empty link; echo 4 > ro; mkdir empty; chmod -x go; cp -p 笔记/a t; echo 5 > 笔记/a; touch -r t 笔记/a; mv t link`))
	a.want("empty go=2 link=1 ro=4 笔记 笔记/a=5 笔记/空")
	a.must(a.run(`rm -r ./*`))
	if b.want(""); a.chunks() != 0 {
		t.Errorf("%d chunks are left", a.chunks())
	}
}

func TestLinksAndPipesLeadNowhere(t *testing.T) {
	a, b := twoNodes(t)
	outside := t.TempDir()
	a.must(os.WriteFile(filepath.Join(outside, "key"), []byte("secret"), 0o600))
	a.must(a.run(`mkfifo pipe; ln -s ` + outside + ` d; ln -s ` + outside + `/key f`))
	b.want(fmt.Sprintf("d->%s f->%[1]s/key", outside))
	a.must(a.run(`rm d f; mkdir d; echo 1 > d/key; echo 2 > f`))
	if b.want("d d/key=1 f=2"); describe(outside) != "key=secret" {
		t.Errorf("outside: %s", describe(outside))
	}
}

func TestTwoNodesAtOnceKeepEachOthersFiles(t *testing.T) {
	a, b := twoNodes(t)
	for i, c := range []struct{ first, second, want, conflicts string }{
		{`echo a > a; rm x`, `echo b > b`, "a=a b=b d d/y=0", ""},
		{`echo b > d/b`, `rm -r d`, "d d/b=b x=0", ""},
		{`rm -r d`, `echo b > d/b`, "d d/b=b x=0", ""},
		{`echo 1 > x`, `echo 1 > x`, "d d/y=0 x=1", ""},
		{`echo 1 > x`, `echo 2 > x; echo b > b`, "b=b d d/y=0 x=1", "x"},
		{`echo 1 > x`, `rm x`, "d d/y=0 x=1", "x"},
		{`rm x`, `echo 2 > x`, "d d/y=0", "x"},
		{`echo 1 > n`, `mkdir n; echo 2 > n/z`, "d d/y=0 n=1 x=0", "n n/z"},
		{`echo 1 > d/b`, `rm -r d; echo 2 > d`, "d d/b=1 x=0", "d"},
	} {
		t.Run(c.first+" and "+c.second, func(t *testing.T) {
			a, b := node{a.Mirror, t, fmt.Sprint("c/", i)}, node{b.Mirror, t, fmt.Sprint("c/", i)}
			a.must(a.run(`mkdir d; echo 0 > x; echo 0 > d/y`))
			err := b.run(c.second, func() { a.must(a.run(c.first)) })
			if conflict, ok := errors.AsType[*ConflictError](err); ok != (c.conflicts != "") || !ok && err != nil || ok && strings.Join(conflict.Paths, " ") != c.conflicts {
				t.Errorf("got %v, want conflicts in %q", err, c.conflicts)
			}
			a.want(c.want)
			b.want(c.want)
		})
	}
}

func TestACallLeavesTheWorkOfAnotherOnItsNodeAlone(t *testing.T) {
	a, b := twoNodes(t)
	a.must(a.run(`echo 1 > mine`, func() {
		b.must(b.run(`echo 2 > theirs`))
		a.want("mine=1 theirs=2")
	}))
	b.want("mine=1 theirs=2")
}

func TestAChangeThatWasRefusedNeverComesBack(t *testing.T) {
	a, b := twoNodes(t)
	a.must(a.run(`echo 1 > x`))
	refuse := func(context.Context, func(*store.Tx) error) error { return store.ErrSeatLost }
	if err := a.Change(t.Context(), room, refuse, "", func() { a.shell(`echo 2 > x; echo 3 > y`) }); !errors.Is(err, store.ErrSeatLost) {
		t.Fatal(err)
	}
	a.want("x=1")
	a.shell(`echo 4 > crashed`)
	a.must(a.run(`echo 5 > z`))
	b.want("x=1 z=5")
}

func TestALargeFileAppearsWholeOrNotAtAll(t *testing.T) {
	a, b := twoNodes(t)
	content, writes := make([]byte, 3*chunkBytes+7), 0
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	watched := func(ctx context.Context, fn func(*store.Tx) error) error {
		writes++
		b.want("")
		return a.DB.Write(ctx, fn)
	}
	a.must(a.Change(t.Context(), room, watched, "", func() { a.must(os.WriteFile(filepath.Join(a.Path(room), "big"), content, 0o600)) }))
	b.sees()
	if got, _ := os.ReadFile(filepath.Join(b.Path(room), "big")); writes != 4 || !bytes.Equal(got, content) {
		t.Errorf("%d writes, and %d bytes came", writes, len(got))
	}
	unwanted := errors.New("unwanted")
	if err := a.Put(t.Context(), room, "other", bytes.NewReader(content), func(*store.Tx) error { return unwanted }); !errors.Is(err, unwanted) || a.chunks() != 4 {
		t.Errorf("%v, with %d chunks", err, a.chunks())
	}
}

func TestLimitsRefuseGrowthOnly(t *testing.T) {
	a, b := twoNodes(t)
	b.Limits = Limits{FileBytes: 4, FolderBytes: 6, Entries: 3}
	for _, line := range []string{`echo 1234 > a`, `echo 123 > a; echo 123 > b`, `touch a b c d`} {
		if _, ok := errors.AsType[*LimitError](b.run(line)); !ok || describe(b.Path(room)) != "" {
			t.Errorf("%s was not refused, or left %q", line, describe(b.Path(room)))
		}
	}
	a.must(a.run(`echo 123456789 > a; touch b c d e`))
	b.must(b.run(`rm e`))
	a.want("a=123456789 b= c= d=")
}

func TestErasingReachesEveryCopy(t *testing.T) {
	a, b := twoNodes(t)
	down, running := b, Janitor{Mirror: b.Mirror}
	down.Dir = t.TempDir()
	a.must(a.run(`mkdir inbox; echo 1 > inbox/a; echo 2 > inbox/b`))
	b.sees()
	down.sees()
	a.must(running.Look(t.Context()))

	a.must(a.Erase(t.Context(), room, func(path string) bool { return path == "inbox/a" }))
	a.must(running.Look(t.Context()))
	for _, n := range []node{a, b} {
		if got := describe(n.Path(room)); got != "inbox inbox/b=2" || a.chunks() != 1 {
			t.Errorf("left: %s, and %d chunks", got, a.chunks())
		}
	}
	a.must(a.Erase(t.Context(), room, nil))
	a.must(a.DB.Write(t.Context(), func(tx *store.Tx) error { return tx.Exec(`DELETE FROM file_erasures`) })) // as after a day
	a.must((&Janitor{Mirror: down.Mirror}).Look(t.Context()))
	if got := describe(filepath.Join(down.Dir, "files")) + describe(filepath.Join(down.Dir, "state")); got != "slack" || a.chunks() != 0 {
		t.Errorf("left: %s, and %d chunks", got, a.chunks())
	}
}

func TestNodesThatTakeTurnsSeeWhatOneFolderWouldHold(t *testing.T) {
	a, b := twoNodes(t)
	cases := 0
	standin.Property(t, 10, func(r *rapid.T) {
		cases++
		a.folder, b.folder = fmt.Sprint("c/", cases), fmt.Sprint("c/", cases)
		plain, names := t.TempDir(), rapid.SampledFrom([]string{"a", "b", "a/a", "a/b", "b/a", "a/a/a"})
		for step := range 10 {
			n, kind, name, other := rapid.SampledFrom([]node{a, b}).Draw(r, "node"), rapid.IntRange(0, 5).Draw(r, "kind"), names.Draw(r, "name"), names.Draw(r, "other")
			do := func(dir string) { // an operation that fails does so in both
				_ = inFolder(dir, func(t tree) error {
					return []func() error{
						func() error { return t.WriteFile(name, fmt.Append(nil, step), 0o600) }, func() error { return t.MkdirAll(name, 0o700) },
						func() error { return t.RemoveAll(name) }, func() error { return t.Rename(name, other) },
						func() error { return t.Symlink(other, name) }, func() error { return t.Chmod(name, 0o700) },
					}[kind]()
				})
			}
			do(plain)
			n.must(n.Change(t.Context(), n.folder, n.DB.Write, "", func() { do(n.Path(n.folder)) }))
		}
		if want := describe(plain); a.sees() != want || b.sees() != want {
			r.Fatalf("%s\n%s\nwant %s", a.sees(), b.sees(), want)
		}
	})
}
