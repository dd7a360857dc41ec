package repo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/standin"
	"reins/selfmodify/repo"
)

// bench is a main checkout, and a worktree of its head.
type bench struct {
	*testing.T
	repo.Repo
	main, work standin.Checkout
	base       string
}

func newBench(t *testing.T, files ...string) bench {
	b := bench{T: t, main: standin.NewCheckout(t, files...)}
	b.Repo, b.work = repo.Repo{Checkout: b.main.Dir, Store: filepath.Join(t.TempDir(), "store")}, b.main.At(filepath.Join(t.TempDir(), "work"))
	var err error
	_, b.base, err = b.Head(t.Context(), "")
	b.must(err)
	b.must(b.Worktree(t.Context(), b.work.Dir, b.base))
	return b
}

func (b bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) equal(got, want any) {
	b.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		b.Errorf("\n got %v\nwant %v", got, want)
	}
}

func (b bench) commit() (string, []repo.File) {
	b.Helper()
	tree, err := b.Snapshot(b.Context(), b.work.Dir, b.base)
	b.must(err)
	commit, err := b.Commit(b.Context(), tree, "change", b.base)
	b.must(err)
	files, err := b.Changed(b.Context(), b.base, commit)
	b.must(err)
	return commit, files
}

func TestASnapshotHasEveryKindOfChange(t *testing.T) {
	b := newBench(t, "gone", "1\n", "dir/in", "1\n", "file", "1\n", "run", "1\n", "pipe", "1\n", "same", "1\r\n", "kept.log", "1\n")
	b.work.Sh(`rm -r gone dir file pipe; ln -s /nowhere dir; mkdir file; echo 1 > file/in; chmod +x run; mkfifo pipe file/.gitignore
		echo '*.log' > .gitignore; echo 2 | tee -a kept.log new.log ':名	字 *'; printf '\0' > -bin; git checkout -q -b elsewhere`)
	_, files := b.commit()
	b.equal(files, "[{-bin 0 0 false true} {.gitignore 1 0 false false} {:名\t字 * 1 0 false false} {dir 1 0 false false} {dir/in 0 1 true false} "+
		"{file 0 1 true false} {file/in 1 0 false false} {gone 0 1 true false} {kept.log 1 0 false false} {pipe 0 1 true false} {run 0 0 false false}]")
}

func TestNothingInAWorktreeMakesOurGitRunCode(t *testing.T) {
	for name, plant := range map[string]string{
		"its configuration": `git config core.fsmonitor "$RUN"; git config filter.x.clean "$RUN"; git config diff.x.textconv "$RUN"; echo '* filter=x diff=x' > .gitattributes`,
		"its hooks":         `mkdir .git/hooks; for h in pre-commit post-index-change reference-transaction; do cp "$RUN" .git/hooks/$h; done`,
		"a .git file":       `rm -rf .git; echo "gitdir: $MAIN/.git" > .git`,
		"a nested one":      `cd sub; git init -q; git commit -q --allow-empty -m x; git config core.fsmonitor "$RUN"; git init -q ../new; cp .git/config ../new/.git`,
		"the owner's tools": `echo '* filter=own' > .gitattributes; cp "$RUN" filter.sh; mkdir hooks; for h in post-merge reference-transaction; do cp "$RUN" hooks/$h; done`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, trap := newBench(t, "a", "1\n"), t.TempDir()
			b.main.At(trap).Write("run", "#!/bin/sh\ntouch "+trap+"/sprung\ncat\n")
			b.main.Sh(`git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub; mkdir sub; git commit -qm submodule; git config core.hooksPath hooks
				git config filter.own.smudge ./filter.sh; git config filter.own.clean ./filter.sh; git config filter.own.required true`)
			_, b.base, _ = b.Head(t.Context(), "")
			b.must(os.RemoveAll(b.work.Dir))
			b.must(b.Worktree(t.Context(), b.work.Dir, b.base))
			before, err := b.State(t.Context())
			b.must(err)

			b.work.Sh(fmt.Sprintf("RUN=%s/run MAIN=%s; echo 2 | tee a > z; %s", trap, b.main.Dir, plant))
			commit, _ := b.commit()
			diff, err := b.Diff(t.Context(), b.base, commit)
			b.must(err)
			b.equal(strings.Contains(diff, "\n-1\n+2"), true)
			after, err := b.State(t.Context())
			b.must(err)
			b.equal(after, before)

			b.must(b.Publish(t.Context(), "reins/1", commit))
			b.must(b.Advance(t.Context(), "main", commit))
			_, err = b.State(t.Context())
			b.must(err)
			b.equal(b.main.Sh("cat a; ls "+trap), "2\nrun")
		})
	}
}

func TestLandingOverwritesNothing(t *testing.T) {
	b := newBench(t, ".gitignore", ".env\n")
	b.main.Write(".env", "mine")
	b.work.Write(".gitignore", "", ".env", "theirs")
	commit, _ := b.commit()
	b.equal(b.Advance(t.Context(), "main", commit) != nil, true)
	b.equal(b.main.Sh("cat .env"), "mine")

	b.main.Sh("git checkout -q -b other")
	b.must(b.Advance(t.Context(), "main", commit))
	b.equal(b.main.Sh("cat .env; echo; git rev-parse main"), "mine\n"+commit)
}

func TestAPullRequestIsOpenedOnce(t *testing.T) {
	b, bin := newBench(t, "a", "1"), t.TempDir()
	b.main.At(bin).Write("gh", `#!/bin/sh
if [ $2 = create ]; then echo "$@" >> "$0.log"; fi
if [ -e "$0.log" ]; then echo https://example.com/pull/1; fi`)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	for range 2 {
		address, err := b.OpenPullRequest(t.Context(), "reins/1", "main", "--web", "text")
		b.must(err)
		b.equal(address, "https://example.com/pull/1")
	}
	b.equal(b.main.Sh("cat "+bin+"/gh.log"), "pr create --head=reins/1 --base=main --title=--web --body=text")
}
