package coding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"reins/configs"
	"reins/gates/verify"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/selfmodify/repo"
	"reins/tasks"
)

type check struct{ name, line string }

// declared lists the checks. They come from the settings and from base, and never from the change.
func (j *job) declared(ctx context.Context, base string) ([]check, error) {
	r := j.repo
	if isGo, err := j.git.Has(ctx, base, "go.mod"); err != nil {
		return nil, err
	} else if isGo {
		r.Build, r.Lint, r.Test = cmp.Or(r.Build, "go build ./..."), cmp.Or(r.Lint, "go vet ./..."), cmp.Or(r.Test, "go test ./...")
	}
	if r.Test == "" {
		return nil, j.cannotGoOn(fmt.Errorf("the repository %s has no test command; give it one in the settings", r.Name))
	}
	return slices.DeleteFunc([]check{{"build", r.Build}, {"lint", r.Lint}, {"test", r.Test}}, func(c check) bool { return c.line == "" }), nil
}

// describe records what the last attempt's commit changes.
func (j *job) describe(ctx context.Context) (err error) {
	a := j.last()
	if a.Files, err = j.git.Changed(ctx, a.Base, a.Commit); err != nil {
		return err
	}
	if a.Diff, err = j.git.Diff(ctx, a.Base, a.Commit); errors.Is(err, repo.ErrTooLong) { // which fails the round
		return nil
	}
	return err
}

// check runs every required step on the last attempt's commit.
func (j *job) check(ctx context.Context) error {
	a := j.last()
	if err := j.awaitOthersApply(ctx); err != nil {
		return err
	}
	if err := j.describe(ctx); err != nil {
		return err
	}
	switch {
	case len(a.Files) == 0 && a.Start == "": // no maker made it, so the branch is as it should be already
		return &halt{why: j.words.Coding.NoChange}
	case len(a.Files) == 0:
		return j.fail(ctx, Failed, changeStep, "git shows no change.")
	case a.Diff == "":
		return j.fail(ctx, Failed, changeStep, fmt.Sprintf("The diff is over %d bytes, too much to review. Remove what is generated.", repo.LongestDiff))
	}
	a.Results = nil
	if err := j.enter(ctx, Checking, j.heading); err != nil {
		return err
	}
	if err := j.runSteps(ctx); errors.Is(err, errFailed) {
		return j.enter(ctx, Failed)
	} else if err != nil {
		return err
	}
	return j.review(ctx)
}

// awaitOthersApply keeps a binary that is still on probation from judging the next change.
func (j *job) awaitOthersApply(ctx context.Context) error {
	if j.repo.Apply == nil {
		return nil
	}
	return j.waitWhile(ctx, func(tx *store.Tx) (bool, error) {
		return store.Exists(tx, `SELECT 1 FROM coding_attempts JOIN bot_tasks ON id = task_id
			WHERE has_turn AND stage = $1 AND repo = $2 AND task_id <> $3 AND ended_at = 0`, Applying, j.repo.Name, j.lease.ID)
	})
}

func (j *job) runSteps(ctx context.Context) error {
	a := j.last()
	checks, err := j.declared(ctx, a.Base)
	if err != nil {
		return err
	}
	checked, err := j.withBaseChecks(ctx, checks)
	if err != nil {
		return err
	}
	if err := j.runGates(ctx, j.repo.Before, func() error { return j.checkOut(ctx, a.Commit) }); err != nil {
		return err
	}
	if err := j.setUp(ctx, checker, checked); err != nil {
		return err
	}
	for _, c := range checks {
		if err := j.require(j.command(ctx, checker, c.name, c.line)); err != nil {
			return err
		}
	}
	// The tests ran the maker's code, which may have changed the worktree.
	return j.runGates(ctx, j.repo.After, func() error { return j.setUp(ctx, checker, a.Commit) })
}

func (j *job) runGates(ctx context.Context, gates []Gate, prepare func() error) (err error) {
	if len(gates) > 0 {
		err = prepare()
	}
	for i := 0; i < len(gates) && err == nil; i++ {
		err = j.require(j.hook(ctx, gates[i].Name, gates[i].Check))
	}
	return err
}

// withBaseChecks finds the warnings, and returns the commit with the files that define the checks as the base has them.
func (j *job) withBaseChecks(ctx context.Context, checks []check) (string, error) {
	a := j.last()
	var pinned []string
	a.Warnings = warningsOf(*a, checkoutTouched)
	for _, file := range a.Files {
		kind, err := j.warningFor(ctx, file, checks)
		if err != nil {
			return "", err
		}
		if kind == definesCheck {
			pinned = append(pinned, file.Path)
		}
		if kind != "" {
			a.Warnings = append(a.Warnings, Warning{kind, file.Path})
		}
	}
	if pinned == nil {
		return a.Commit, nil
	}
	tree, err := j.git.Restore(ctx, a.Commit, a.Base, pinned)
	if err != nil {
		return "", err
	}
	return j.git.Commit(ctx, tree, j.message(), a.Base)
}

// review shows a fresh context the request, the diff and the results, and nothing that the maker said.
func (j *job) review(ctx context.Context) error {
	if err := j.withinBudget(ctx); err != nil {
		return err
	}
	a := j.last()
	seen := verify.Evidence{Request: j.lease.Request}
	for _, r := range a.Results {
		seen.Calls = append(seen.Calls, toolcall.Record{ID: r.Name, Tool: r.Name, Outcome: toolcall.OK, Output: r.Log})
	}
	for _, w := range a.Warnings {
		if w.Kind != checkoutTouched {
			seen.Criteria = append(seen.Criteria, fmt.Sprintf(configs.PhrasesIn(chat.English).Coding.Warnings[w.Kind], w.Path))
		}
	}
	opinion, err := j.Reviewer.Review(ctx, a.Diff, "", seen)
	record := func(tx *store.Tx) error {
		body := tasks.StepBody{Verdict: opinion.Verdict, Judged: true, Report: verify.Report{Findings: opinion.Findings}}
		return j.addStep(tx, tasks.Step{Kind: reviewStep, Usage: opinion.Usage, StepBody: body})
	}
	switch opinion.Verdict {
	case verify.Fail:
		return j.fail(ctx, Failed, reviewStep, details(opinion.Findings), record)
	case verify.Pass:
		a.Results = append(a.Results, Result{Name: reviewStep, Passed: true})
	default:
		return cmp.Or(j.enter(ctx, Checking, record), error(&halt{j.words.Coding.NoReview, err}))
	}
	if a.HasTurn && !j.repo.Exact { // it merges a commit that has the owner's yes
		return j.enter(ctx, Approved, record)
	}
	return j.propose(ctx, record)
}

// cannotGoOn shows the owner's own mistakes, such as a wrong path, only to them.
func (j *job) cannotGoOn(err error) error {
	if !j.inOwnersDM() {
		return err
	}
	return &halt{fmt.Sprintf(j.words.Coding.CannotStart, literal.Span(clip.Line(err.Error(), 300))), err}
}
