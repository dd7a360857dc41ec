package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reins/gates/sandbox"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/selfmodify/coding"
	"reins/selfmodify/swap"
)

func needToolchain(t *testing.T) {
	if underRace || testing.Short() {
		t.Skip("it is slow, and runs binaries that the race detector would not watch")
	}
}

// round is what a scripted maker runs, and the files that it reports.
type round struct{ line, changed string }

// newSelf runs a copy of this binary, whose source checkout is a copy of this source.
func newSelf(t *testing.T, rounds ...round) (*live, standin.Checkout) {
	needToolchain(t)
	needSandbox(t)
	if box, _ := sandbox.Find(); box.Name() != "bubblewrap" {
		t.Skip("the scorecard needs bubblewrap's private loopback")
	}
	made := 0
	l := &live{program: filepath.Join(t.TempDir(), "reins"), site: newSite(t, codes(func(a ask) say {
		if a.Last().Role != "tool" {
			made++
		}
		return shell(rounds[made-1].line, "CHANGED: "+strings.ReplaceAll(rounds[made-1].changed, " ", "\nCHANGED: ")+"\nTESTS: not run")(a)
	}), standin.Passes)}
	ours, err := os.Executable()
	l.must(err)
	l.must(swap.Copy(ours, l.program, 0o755))
	source, err := filepath.Abs("../..")
	l.must(err)
	checkout, cache := standin.NewCheckout(t), t.TempDir()
	checkout.Sh(fmt.Sprintf(`(cd %q && tar c --exclude=testdata --exclude='*_test.go' go.* bot cmd configs gates internal memory selfmodify tasks) | tar x
		git add -A; git commit -qm source`, source))
	warm, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	l.must(err)
	l.must(os.Symlink(strings.TrimSpace(string(warm)), filepath.Join(cache, "checks")))
	l.configure(briefProbation + fmt.Sprintf(`patience_seconds = 5
repository = "api"
[[repositories]]
name = "api"
path = %q
cache = %q
env = [%q, "HOME=/tmp", "CGO_ENABLED=0"]
build = "go build ./internal/clip"
lint = "go vet ./internal/clip"
test = "go test ./internal/clip"`, checkout.Dir, cache, "GOCACHE="+strings.TrimSpace(string(warm))))
	l.boot()
	return l, checkout
}

// failures waits for a task's end, and lists the step at which each attempt failed.
func (l *live) failures(task int) string {
	l.await(fmt.Sprint(`SELECT 1 FROM bot_tasks WHERE ended_at > 0 AND id = `, task))
	var steps []string
	l.must(standin.OpenDB(l, l.dir).Read(standin.Context(l), func(tx *store.Tx) error {
		attempts, err := coding.Attempts(tx, int64(task))
		for _, a := range attempts {
			failure, _ := a.Failure()
			l.Log(failure.Log)
			steps = append(steps, strings.TrimSpace(fmt.Sprint(a.Stage, " ", failure.Name)))
		}
		return err
	}))
	return strings.Join(steps, ", ")
}

const extra = "internal/clip/extra.go"

func TestBadChangesToItselfAreStoppedAtTheirGates(t *testing.T) {
	const test, migration = "internal/clip/extra_test.go", "internal/store/migrations/00099_drop.sql"
	for want, rounds := range map[string][]round{
		"failed report, failed format, failed protected paths": {
			{"echo 'package  clip' > " + extra, "bot/hub.go"}, {"echo >> " + extra, extra}, {"echo '// x' >> gates/gates.go", extra + " gates/gates.go"},
		},
		"failed build, failed test, failed protected paths": {
			{`printf 'package clip\n\nvar X int = ""\n' > ` + extra, extra},
			{`echo 'package clip' > ` + extra + `; printf 'package clip\n\nimport "testing"\n\nfunc TestX(t *testing.T) { t.Fail() }\n' > ` + test, extra + " " + test},
			{`printf -- '-- +goose Up\nDROP TABLE notes;\n' > ` + migration, extra + " " + test + " " + migration},
		},
	} {
		t.Run(want, func(t *testing.T) {
			l, checkout := newSelf(t, rounds...)
			l.dm("code: change yourself")
			l.equal("the attempts", l.failures(2), want)
			l.equal("the checkout", checkout.Sh("git status --short; git log -1 --format=%s"), "source")
			l.chat("code: change yourself", "--as", "ann")
			l.await(`SELECT 1 FROM tool_use_log WHERE tool = 'start_coding' AND outcome = 'denied' AND output LIKE 'only the owner%'`)
		})
	}
}

func TestItChangesItselfAndComesBackFromACrashAndAHang(t *testing.T) {
	standin.NeedSQLite(t, "the binary is swapped, and rehearsed on a file")
	const run, migration = "cmd/reins/extra.go", "internal/store/migrations/00099_greetings.sql"
	onRun := func(deed string) string {
		return `printf 'package main\n\nimport (\n"os"\n"slices"\n"time"\n)\nfunc init() {\nif slices.Contains(os.Args, "run") {\n` + deed + `\n}\n}\n' | gofmt > ` + run
	}
	l, checkout := newSelf(t,
		round{onRun(`panic("boom at " + time.Now().String())`), run},
		round{onRun("time.Sleep(time.Hour)"), run},
		round{"rm " + run + `; sed -i 's/"reins", version()/"reins hello", version()/' cmd/reins/version.go
			printf -- '-- +goose Up\nCREATE TABLE greetings (word TEXT);\n' > ` + migration, "cmd/reins/version.go " + migration},
	)
	version := func() string { return checkout.Sh(l.program + " version") }
	restart := func(when string) {
		l.patiently(when)
		l.bot.kill()
		l.boot()
	}
	l.dm("code: say hello in the version")
	restart(`SELECT 1 FROM tool_use_log WHERE tool = 'scorecard'`)
	restart(`SELECT 1 FROM approvals WHERE delivered_at > 0`)
	l.contains("the request", l.approves(), "Passed: protected paths, format, build, lint, test, scorecard, rehearsal, review.", "+func init")
	approves := func(nth int) {
		l.patiently(fmt.Sprint(`SELECT 1 WHERE (SELECT count(*) FROM approvals) = `, nth))
		l.approves()
	}
	approves(2)
	l.await(`SELECT 1 FROM swaps WHERE status = 'on_trial' AND attempt = 2`)
	l.slack.Say(said{Channel: "C1", User: "UA", Text: standin.Mention + " during the hang"})
	l.hears("during the hang")
	l.lacks("the version after two rollbacks", version(), "hello")
	approves(3)
	l.hears("`undo 2`")
	l.equal("the attempts", l.failures(2), "rolled_back apply, rolled_back apply, landed")
	l.contains("what the maker was told", fmt.Sprint(l.model.Asks(standin.WorkerName, 0)), "panic: boom", "SIGQUIT")
	l.contains("the version", version(), "reins hello")
	l.equal("the checkout", checkout.Sh("git status --short; git log -1 --format=%s"), "say hello in the version")
	l.equal("the watched process", checkout.Sh(fmt.Sprintf("/proc/%d/exe version", l.bot.Process.Pid)), version())

	l.dm("undo 2")
	approves(4)
	l.hears("into `main`")
	l.lacks("the version after the undo", version(), "hello")
	l.dm("still there?")
	l.hears("still there?")
}

func TestInAClusterAChangeToItselfEndsOnABranch(t *testing.T) {
	standin.NeedPostgres(t)
	l, checkout := newSelf(t, round{"echo 'package clip' > " + extra, extra})
	l.dm("code: change yourself")
	l.patiently(`SELECT 1 FROM bot_tasks WHERE id = 2 AND ended_at > 0`)
	l.contains("the reply", fmt.Sprint(l.settled()), "I do not replace my own binary", "scorecard, rehearsal, review", "The change is on `reins/2-")
	l.equal("the checkout", checkout.Sh("git log -1 --format=%s; git show $(git branch --list 'reins/2-*'):"+extra), "source\npackage clip")
}

// patiently is await for what needs a whole build, with perhaps a cold cache.
func (l *live) patiently(query string) {
	l.Helper()
	ctx, cancel := context.WithTimeout(l.Context(), 5*time.Minute)
	defer cancel()
	l.must(standin.OpenDB(l, l.dir).Await(ctx, func(tx *store.Tx) (bool, error) {
		return store.Exists(tx, query+` UNION ALL SELECT 1 FROM bot_tasks WHERE status = 'failed'`)
	}))
}

func TestTheRehearsalRefusesACandidateThatTheRunningBinaryCouldNotFollow(t *testing.T) {
	standin.NeedSQLite(t, "the binary is swapped, and rehearsed on a file")
	_, err := exec.LookPath("python3")
	standin.NeedProgram(t, err)
	for want, script := range map[string]string{
		"":                         "CREATE TABLE IF NOT EXISTS greetings (word TEXT)",
		"removed troubles.seen_at": "ALTER TABLE troubles RENAME seen_at TO seen",
		"could not come back":      "INSERT INTO goose_db_version (version_id, is_applied) VALUES (99, 1); UPDATE oldest_reader SET format = 99",
		"failed on a copy":         "DROP TABLE bot_tasks",
	} {
		t.Run(want, func(t *testing.T) {
			s := newSite(t, echoes, standin.Passes)
			s.chat("rule all: Never use write_file")
			// It stands for a candidate with a migration: the real binary, and then the script after its last use.
			last, candidate := "show", filepath.Join(t.TempDir(), "candidate")
			if want == "failed on a copy" {
				last = "list"
			}
			s.must(os.WriteFile(candidate, fmt.Appendf(nil, `#!/bin/sh
reins "$@" && if [ "$2" = %s ]; then python3 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])' %q %q; fi
`, last, filepath.Join(s.dir, "reins.db"), script), 0o700))
			p := s.start("", "rehearse", candidate, s.dir)
			s.equal("it passed", p.wait() == nil, want == "")
			s.contains("why", p.log.String(), want)
		})
	}
}
