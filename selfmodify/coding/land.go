package coding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/selfmodify/repo"
	"reins/tasks"
)

const (
	landTool                            = "land_change"
	applyStep, rollbackStep, interrupts = "apply", "rollback", "interrupted"

	deployer = "deploy" // its home is out of reach of code that the owner has not approved
)

// publish gives an attempt's commit its branch.
func (j *job) publish(ctx context.Context, a *Attempt) error {
	branch := fmt.Sprintf("reins/%d-%.7s", a.Task, a.Commit)
	err := j.git.Publish(ctx, branch, a.Commit)
	if err == nil {
		a.Branch = branch
	}
	return err
}

// propose logs the call that the owner will be asked about.
func (j *job) propose(ctx context.Context, first func(*store.Tx) error) error {
	if j.repo.BranchOnly {
		return cmp.Or(j.enter(ctx, Checking, first), j.branchOnly())
	}
	if err := cmp.Or(j.publish(ctx, j.last()), j.Workspaces.Remove(ctx, j.lease.Workspace())); err != nil {
		return j.cannotGoOn(err)
	}
	return j.enter(ctx, Asking, first, j.heading, j.showLongDiff, func(tx *store.Tx) error {
		j.last().AskedAt = j.step
		return tasks.SaveCall(tx, j.lease.ID, j.landing(toolcall.Waiting))
	})
}

func (j *job) branchOnly() error {
	return &halt{j.words.Self.BinaryInCluster + "\n" + j.passed(j.last()), errBranchOnly}
}

var errBranchOnly = errors.New("reins does not replace its binary on a shared database")

// askAgain follows a deploy that was cut short, which reins never repeats by itself.
func (j *job) askAgain(ctx context.Context) error {
	j.last().Warnings = append(j.last().Warnings, Warning{Kind: interrupts})
	return j.propose(ctx, func(*store.Tx) error { return nil })
}

func (j *job) landing(outcome toolcall.Outcome) tasks.Call {
	a := j.last()
	args := fmt.Sprintf(`{"repo":%q,"commit":%q,"target":%q,"by":%q}`, a.Repo, a.Commit, a.Target, j.repo.Land)
	return tasks.Call{Step: a.AskedAt, Record: toolcall.Record{ID: fmt.Sprint("land-", a.AskedAt), Tool: landTool, Effect: toolcall.Other, Args: args, Outcome: outcome}}
}

// ask binds the owner's yes to the commit, to where it goes and how, and to all that they are shown.
func (j *job) ask(ctx context.Context) error {
	call := j.landing(toolcall.OK)
	approval := tasks.Approval{Step: call.Step, ByOwner: j.role == gates.Owner, Action: toolcall.Action{Tool: call.Tool, Effect: call.Effect, Args: call.Args}}
	approval.Action.Title, approval.Action.Subject = chat.InBoth(j.question), j.proposal()
	approved, err := store.Get(ctx, j.DB, func(tx *store.Tx) (bool, error) { return j.lease.Approved(tx, call, approval.Action) })
	if err != nil {
		return err
	} else if approved {
		call.Output = "the owner approved"
		return j.enter(ctx, Approved, func(tx *store.Tx) error { return tasks.SaveCall(tx, j.lease.ID, call) })
	}
	whyNot, err := j.lease.AskOwner(ctx, approval)
	if err != nil || whyNot == "" {
		return cmp.Or(err, errWaiting)
	}
	return &halt{why: fmt.Sprintf(j.words.Coding.CannotStart, literal.Span(whyNot))}
}

// catchUp takes the turn to land. If the branch has moved, the merged result is a new attempt.
func (j *job) catchUp(ctx context.Context) error {
	a := j.last()
	err := j.waitWhile(ctx, func(tx *store.Tx) (bool, error) {
		taken, err := store.Exists(tx, `SELECT 1 FROM coding_attempts JOIN bot_tasks ON id = task_id
			WHERE has_turn AND repo = $1 AND task_id <> $2 AND ended_at = 0`, a.Repo, a.Task)
		a.HasTurn = !taken
		return taken, cmp.Or(err, j.save(tx))
	})
	if err != nil {
		return err
	} else if j.repo.Land != configs.ByMerge {
		return j.enter(ctx, Applying)
	}
	_, head, err := j.git.Head(ctx, a.Target)
	if err != nil {
		return j.cannotGoOn(err)
	} else if head != a.Base && head != a.Commit {
		return j.merge(ctx, head)
	}
	if dirty, err := j.git.InTheWay(ctx, a.Target, a.Paths()); err != nil {
		return j.cannotGoOn(err)
	} else if len(dirty) > 0 {
		return &halt{why: fmt.Sprintf(j.words.Coding.InTheWay, j.list(dirty))}
	}
	return j.enter(ctx, Applying)
}

func (j *job) merge(ctx context.Context, head string) error {
	a := j.last()
	if len(j.attempts) >= mostAttempts {
		return &halt{why: j.words.Coding.KeptMoving}
	}
	// A merge would bring back what the owner has since taken off the branch.
	kept, err := j.git.Contains(ctx, head, a.Base)
	if err != nil {
		return err
	} else if !kept {
		return j.fail(ctx, Conflicted, mergeStep, "the branch's history was rewritten")
	}
	tree, err := j.git.Merge(ctx, head, a.Commit)
	if errors.Is(err, repo.ErrConflict) {
		return j.fail(ctx, Conflicted, mergeStep, err.Error())
	} else if err != nil {
		return err
	}
	merged, err := j.git.Commit(ctx, tree, "Merge: "+j.message(), head, a.Commit)
	if err != nil {
		return err
	}
	a.Stage = Merged
	j.add(Attempt{Base: head, Commit: merged, HasTurn: true, Record: Record{Target: a.Target}})
	return j.enter(ctx, Checking)
}

// apply comes before the branch moves, so a change that is rolled back leaves no trace there.
func (j *job) apply(ctx context.Context) error {
	if j.repo.BranchOnly { // it was approved before the move to a shared database
		return j.branchOnly()
	}
	if j.repo.Apply == nil && j.repo.Deploy+j.repo.Smoke == "" {
		return j.enter(ctx, Applied)
	}
	if err := j.enter(ctx, Applying, j.heading); err != nil {
		return err
	}
	err := j.setUp(ctx, deployer, j.last().Commit)
	switch {
	case errors.Is(err, errFailed):
		return j.enter(ctx, Failed)
	case err != nil:
		return err
	case j.repo.Apply != nil:
		err = j.require(j.hook(ctx, applyStep, j.repo.Apply))
	default:
		err = j.deploy(ctx)
	}
	if errors.Is(err, errFailed) {
		return j.enter(ctx, RolledBack)
	} else if err != nil {
		return err
	}
	return j.enter(ctx, Applied)
}

// deploy puts the base back if the deploy or the smoke test fails.
func (j *job) deploy(ctx context.Context) (err error) {
	for _, c := range []check{{deployStep, j.repo.Deploy}, {smokeStep, j.repo.Smoke}} {
		if c.line != "" && err == nil {
			err = j.require(j.command(ctx, deployer, c.name, c.line))
		}
	}
	if !errors.Is(err, errFailed) || j.repo.Deploy == "" {
		return err
	}
	if err = j.setUp(ctx, deployer, j.last().Base); err == nil {
		var back Result
		back, err = j.command(ctx, deployer, deployStep, j.repo.Deploy)
		back.Name = rollbackStep
		err = j.require(back, err)
	}
	if !errors.Is(err, errFailed) {
		return cmp.Or(err, errFailed)
	}
	failure, _ := j.last().Failure()
	return cmp.Or(j.enter(ctx, Failed), error(&halt{why: j.stepFailed(failure) + "\n" + j.words.Coding.DeployedOnly}))
}

// land can be repeated: a branch that already holds the commit stays as it is.
func (j *job) land(ctx context.Context) (err error) {
	a := j.last()
	if j.repo.Land == configs.ByMerge {
		err = j.git.Advance(ctx, a.Target, a.Commit)
	} else if err = j.git.Push(ctx, a.Branch, a.Commit); err == nil && j.repo.Land == configs.ByPullRequest {
		a.Address, err = j.git.OpenPullRequest(ctx, a.Branch, a.Target, j.title(), j.passed(a))
	}
	if err != nil {
		return &halt{fmt.Sprintf(j.words.Coding.CannotLand, literal.Span(clip.Line(err.Error(), 300))), err}
	}
	for _, earlier := range slices.Backward(j.attempts) {
		if earlier.Branch != "" && j.repo.Land == configs.ByMerge {
			_ = j.git.Withdraw(ctx, earlier.Branch, earlier.Commit) // a branch too many does no harm
		}
	}
	return j.enter(ctx, Landed)
}
