// Package self makes reins's own source one more repository for coding tasks,
// with gates of its own and the swap for a deploy. Every gate is the running
// binary's code, so a change cannot alter the gates that judge it. A candidate
// runs outside the sandbox only after the owner's yes, and what is then swapped
// in is the very file that was scored.
package self

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/selfmodify/coding"
	"reins/selfmodify/swap"
	"reins/tasks"
)

// Pipeline is the gates and the swap.
type Pipeline struct{ swap.Keeper }

// Extend adds the pipeline to the repository that holds reins.
func (p Pipeline) Extend(r coding.Repo) coding.Repo {
	r.OwnerOnly, r.Exact, r.Apply = true, true, p.apply
	r.BranchOnly = p.DB != nil && p.DB.Shared()
	// The sandbox's own tests cannot run inside it, and its code is protected.
	r.Test = cmp.Or(r.Test, "go test -short $(go list ./... | grep -v /gates/sandbox)")
	r.Before = []coding.Gate{{Name: "protected paths", Check: p.protect}, {Name: "format", Check: format}}
	r.After = []coding.Gate{{Name: "scorecard", Check: p.score}, {Name: "rehearsal", Check: p.rehearse}}
	return r
}

func swapOf(t *coding.Trial) swap.Swap {
	return swap.Swap{Task: t.Task, Attempt: t.Number, Part: swap.Binary, Digest: t.Built}
}

func format(ctx context.Context, t *coding.Trial) (string, error) {
	return t.Run(ctx, `unformatted=$(gofmt -l .) && [ -z "$unformatted" ] || { echo "not as gofmt writes it: $unformatted"; exit 1; }`)
}

// bench is a new folder in the worktree, with a copy of the running binary. Its name is relative and needs no quotes.
func (p Pipeline) bench(t *coding.Trial) (name string, _ error) {
	dir, err := os.MkdirTemp(t.Worktree, ".bench-")
	if err != nil {
		return "", err
	}
	return filepath.Base(dir), swap.Copy(p.Executable, filepath.Join(dir, "reins"), 0o700)
}

// score builds the candidate, and puts it out of reach before any of its code runs.
func (p Pipeline) score(ctx context.Context, t *coding.Trial) (string, error) {
	bench, err := p.bench(t)
	if err == nil && !p.DB.Shared() {
		err = p.MayReplace(swap.Binary)
	}
	if err := cmp.Or(err, p.sweep(ctx)); err != nil {
		return "", err
	}
	if _, err := t.Run(ctx, "CGO_ENABLED=0 go build -o "+bench+"/candidate ./cmd/reins"); err != nil {
		return "", err
	}
	built, err := os.OpenInRoot(t.Worktree, filepath.Join(bench, "candidate"))
	if err != nil {
		return "", err
	}
	if err := errors.Join(p.Stage(swapOf(t), built), built.Close()); err != nil {
		return "", err
	}
	t.Built = p.StagedDigest(swapOf(t))
	return t.Run(ctx, fmt.Sprintf("%[1]s/reins eval %[1]s/candidate", bench))
}

// sweep removes the candidates of tasks that have ended.
func (p Pipeline) sweep(ctx context.Context) error {
	dir := filepath.Dir(p.Staged(swap.Swap{}))
	entries, _ := os.ReadDir(dir) // there is none before the first
	return p.DB.Read(ctx, func(tx *store.Tx) (err error) {
		for _, entry := range entries {
			var id int64
			if _, notOurs := fmt.Sscanf(entry.Name(), "%d-", &id); notOurs != nil || !strings.HasSuffix(entry.Name(), string(swap.Binary)) {
				continue
			}
			task, found, failed := tasks.ByID(tx, id)
			if err = cmp.Or(err, failed); failed == nil && (!found || !task.EndedAt.IsZero()) {
				_ = os.Remove(filepath.Join(dir, entry.Name())) // it only takes room
			}
		}
		return err
	})
}

func (p Pipeline) rehearse(ctx context.Context, t *coding.Trial) (string, error) {
	bench, err := p.bench(t)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(t.Worktree, bench)
	defer os.RemoveAll(dir)
	data := filepath.Join(dir, "data")
	if err := cmp.Or(swap.Copy(p.Staged(swapOf(t)), filepath.Join(dir, "candidate"), 0o700), os.Mkdir(data, 0o700)); err != nil {
		return "", err
	}
	if err := p.DB.CopyTo(ctx, data); err != nil {
		return "", err
	}
	_, err = t.Run(ctx, fmt.Sprintf("%[1]s/reins %[2]s %[1]s/candidate %[1]s/data", bench, RehearseCommand))
	return "the candidate held a conversation on a copy of the database, and so did the running binary after it", err
}

func (p Pipeline) apply(ctx context.Context, t *coding.Trial) (string, error) {
	s, err := p.Apply(ctx, t.Lease, swapOf(t))
	switch {
	case err != nil:
		return "", err
	case s.Status == swap.Installed:
		return "installed; no bot was running, so it had no probation", nil
	case s.InForce():
		return "it passed probation, and is live", nil
	}
	return "", fmt.Errorf("%s\n%s", s.Log, configs.PhrasesIn(chat.English).Self.Faults[string(s.Fault)])
}
