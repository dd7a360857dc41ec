package coding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/configs"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/selfmodify/repo"
	"reins/tasks"
)

const (
	logShown  = 6000
	diffShown = 12_000
)

// errOutOfRounds is worded from the last attempt.
var errOutOfRounds = errors.New("three rounds failed")

// begin makes the first attempt, once no earlier task is known to be changing the same files.
func (j *job) begin(ctx context.Context) error {
	change := j.lease.Brief.Change
	var tried, toUndo []Attempt
	err := j.waitWhile(ctx, func(tx *store.Tx) (_ bool, err error) {
		if tried, err = Attempts(tx, change.Retries); err != nil {
			return false, err
		} else if toUndo, err = Attempts(tx, change.Undoes); err != nil {
			return false, err
		}
		return j.overlaps(tx)
	})
	if err != nil {
		return err
	}
	earlier, undone := *lastOf(tried), *lastOf(toUndo)
	target, head, err := j.git.Head(ctx, cmp.Or(earlier.Target, undone.Target, j.repo.Branch))
	if err != nil {
		return j.cannotGoOn(err)
	}
	if _, err := j.declared(ctx, head); err != nil { // before a maker is paid
		return err
	}
	a := Attempt{Stage: Making, Base: head, Record: Record{Target: target, Start: head}}
	if work := lastWork(tried); work != nil && earlier.Stage != Landed && (work.Node == j.node || j.git.Recover(ctx, target, work.Base, work.Commit) == nil) { // what failed may have been the machine
		a.Stage, a.Base, a.Commit, a.Warnings = Checking, work.Base, work.Commit, warningsOf(earlier, checkoutTouched)
	} else if change.Undoes != 0 {
		return j.revert(ctx, a, undone)
	}
	j.add(a)
	return j.enter(ctx, a.Stage)
}

// waitWhile ends the lease if the task is blocked. It is resumed to look again.
func (j *job) waitWhile(ctx context.Context, blocked func(*store.Tx) (bool, error)) error {
	var waits bool
	err := j.lease.Write(ctx, func(tx *store.Tx) (err error) {
		if waits, err = blocked(tx); waits && err == nil {
			return j.lease.AwaitTurn(tx)
		}
		return err
	})
	if waits && err == nil {
		return errWaiting
	}
	return err
}

func (j *job) overlaps(tx *store.Tx) (bool, error) {
	ours := j.lease.Brief.Change.Files
	if len(ours) == 0 {
		return false, nil
	}
	open, err := tasks.AllOpen(tx)
	for _, t := range open {
		if err != nil || t.Kind != tasks.Coding || t.ID >= j.lease.ID || t.Brief.Change.Repo != j.repo.Name {
			continue
		}
		theirs := t.Brief.Change.Files
		var attempts []Attempt
		attempts, err = Attempts(tx, t.ID)
		for _, a := range attempts {
			theirs = append(theirs, a.Paths()...)
		}
		if slices.ContainsFunc(ours, func(file string) bool { return slices.Contains(theirs, file) }) {
			return true, err
		}
	}
	return false, err
}

// revert needs no maker, unless later changes are in the way.
func (j *job) revert(ctx context.Context, a, landed Attempt) error {
	if landed.Stage != Landed || j.repo.Land != configs.ByMerge {
		return &halt{why: fmt.Sprintf(j.words.Coding.CannotUndo, j.lease.Brief.Change.Undoes)}
	}
	tree, err := j.git.Revert(ctx, a.Base, landed.Base, landed.Commit)
	if errors.Is(err, repo.ErrConflict) {
		a.Feedback = fmt.Sprintf("git could not revert it, as %v. The change to revert:\n%s", err, clip.Middle(landed.Diff, diffShown))
	} else if err != nil {
		return err
	} else if a.Commit, err = j.git.Commit(ctx, tree, j.message(), a.Base); err != nil {
		return err
	} else {
		a.Stage, a.Start = Checking, ""
	}
	j.add(a)
	return j.enter(ctx, a.Stage)
}

// nextRound goes on from a failed commit, or after a conflict begins again on the merged base.
func (j *job) nextRound(ctx context.Context) error {
	last := *j.last()
	if j.failures() >= mostFailures {
		return errOutOfRounds
	}
	failure, _ := last.Failure()
	next := Attempt{Base: last.Base, Record: Record{Target: last.Target, Start: cmp.Or(last.Commit, last.Start), Warnings: warningsOf(last, checkoutTouched)}}
	next.Feedback = fmt.Sprintf("The worktree holds your last attempt, which failed at the step %q:\n%s", failure.Name, clip.Middle(failure.Log, logShown))
	var news string // for whoever expects an approved change to land
	switch p := j.words.Coding; {
	case last.Stage == Failed && last.Number > 1 && j.attempts[last.Number-2].Stage == Merged:
		news = p.Overtaken
	case last.Stage == RolledBack:
		news = j.stepFailed(failure) + "\n" + p.RolledBack
		next.Feedback += "\nIt had passed the checks and been applied, and was rolled back."
	case last.Stage == Conflicted:
		_, head, err := j.git.Head(ctx, last.Target)
		if err != nil {
			return j.cannotGoOn(err)
		}
		next.Base, next.Start, news = head, head, p.Overtaken
		next.Feedback = fmt.Sprintf("Another change landed first, and %s. The worktree holds that change and none of yours; keep what it does. Your earlier diff:\n%s",
			failure.Log, clip.Middle(last.Diff, diffShown))
	}
	j.add(next)
	return j.enter(ctx, Making, func(tx *store.Tx) error {
		if news == "" {
			return nil
		}
		return tasks.Say(tx, j.lease.Task, news+j.words.Space+fmt.Sprintf(j.words.Coding.GoesOn, j.lease.ID))
	})
}

func (j *job) failures() (n int) {
	for _, a := range j.attempts {
		if a.Stage == Failed || a.Stage == RolledBack {
			n++
		}
	}
	return n
}

// fail ends a round at a step.
func (j *job) fail(ctx context.Context, stage Stage, name, log string, also ...func(*store.Tx) error) error {
	j.last().Results = append(j.last().Results, Result{Name: name, Log: log})
	return j.enter(ctx, stage, also...)
}

func (j *job) title() string {
	first, _, _ := strings.Cut(strings.TrimSpace(j.lease.Request), "\n")
	return clip.Line(first, 70)
}

// message holds only the title, since a commit cannot be erased as a chat's words can.
func (j *job) message() string {
	return fmt.Sprintf("%s\n\nMade by reins, task %d.", j.title(), j.lease.ID)
}
