package coding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"reins/configs"
	"reins/gates"
	"reins/gates/sandbox"
	"reins/gates/verify"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/selfmodify/repo"
	"reins/tasks"
	"reins/tasks/tools"
)

const (
	mostFailures = 3
	mostAttempts = 12 // with those that only merged or conflicted
)

// Coder does tasks of the kind tasks.Coding.
type Coder struct {
	DB         *store.DB
	Repos      []Repo
	Sandbox    *sandbox.Sandbox
	Workspaces tools.Workspaces
	Reviewer   *verify.Judge
	MemoryMB   int
	Hidden     []string // the bot's own files
	// Worker is the bot's own worker with other tools, and a repository's limits.
	Worker func([]tools.Tool, configs.Repository) tasks.Handler
}

// Find looks a repository up by name, in any letter case.
func (c *Coder) Find(name string) (Repo, bool) {
	if i := slices.IndexFunc(c.Repos, func(r Repo) bool { return strings.EqualFold(r.Name, strings.TrimSpace(name)) }); i >= 0 {
		return c.Repos[i], true
	}
	return Repo{}, false
}

// Git is a repository's main checkout and store.
func (c *Coder) Git(r Repo) repo.Repo {
	return repo.Repo{Checkout: r.Path, Store: filepath.Join(c.DB.Dir(), "repositories", r.Name)}
}

// job is one process's go at one task.
type job struct {
	*Coder
	lease    *tasks.Lease
	role     gates.Role
	repo     Repo
	git      repo.Repo
	words    *configs.Phrases
	node     string
	worktree string
	attempts []Attempt
	step     int // on which calls are now logged
	position int // of its next call
}

// errWaiting means that the task now waits, and the lease is gone.
var errWaiting = errors.New("the task waits")

// halt ends a task for a reason that another round would not mend.
type halt struct {
	why   string // for the chat
	cause error  // for the operator
}

func (h *halt) Error() string { return fmt.Sprint(cmp.Or(h.cause, errors.New(h.why))) }

// Handle is the coder's tasks.Handler.
func (c *Coder) Handle(ctx context.Context, lease *tasks.Lease) (tasks.Result, error) {
	j := &job{Coder: c, lease: lease, words: configs.PhrasesIn(lease.Language), worktree: c.Workspaces.Folder(lease.Workspace())}
	err := j.load(ctx)
	for err == nil && j.last().Stage != Landed {
		err = j.advance(ctx)
	}
	if errors.Is(err, errWaiting) {
		return tasks.Result{Status: tasks.Waiting}, nil
	}
	// A worktree that cannot be removed now goes with a later sweep.
	if err != nil && (ctx.Err() != nil || errors.Is(err, tasks.ErrLeaseLost)) {
		_ = c.Workspaces.SweepScratch(context.WithoutCancel(ctx), c.DB) // ours stays unless the task was stopped
		return tasks.Result{}, err
	}
	if _ = c.Workspaces.Remove(ctx, lease.Workspace()); err == nil {
		return j.landed(), nil
	}
	return j.giveUp(ctx, err), nil
}

func (j *job) load(ctx context.Context) error {
	err := j.lease.Write(ctx, func(tx *store.Tx) (err error) {
		if j.attempts, err = Attempts(tx, j.lease.ID); err != nil {
			return err
		}
		standing, err := j.lease.Office.Standing(tx, j.lease.Chat, j.lease.Sender)
		if j.role = standing.Role; j.last().Stage == Asking { // its open call is the one that the owner was asked about
			return err
		}
		return cmp.Or(err, tasks.CloseOpenCalls(tx, j.lease.ID))
	})
	if err != nil {
		return err
	}
	var known bool
	if j.repo, known = j.Find(j.lease.Brief.Change.Repo); !known || j.Sandbox == nil || j.repo.OwnerOnly && j.role != gates.Owner {
		return &halt{why: fmt.Sprintf(j.words.Coding.Unregistered, literal.Span(j.lease.Brief.Change.Repo))}
	}
	j.git = j.Git(j.repo)
	if j.node, err = j.DB.Node(); err != nil {
		return err
	} else if err := j.git.Check(); err != nil {
		return j.cannotGoOn(err)
	} else if err := j.takeOver(ctx); err != nil {
		return err
	}
	if j.last().Stage == Applying && j.repo.Apply == nil && j.repo.Deploy != "" {
		return j.askAgain(ctx)
	}
	_ = j.Workspaces.SweepScratch(ctx, j.DB) // what stopped tasks left; failing that, the next sweep
	return nil
}

// advance does the one thing that the last attempt calls for.
func (j *job) advance(ctx context.Context) error {
	switch j.last().Stage {
	case "", Abandoned:
		return j.begin(ctx)
	case Making:
		return j.make(ctx)
	case Checking:
		return j.check(ctx)
	case Asking:
		return j.ask(ctx)
	case Approved:
		return j.catchUp(ctx)
	case Applying:
		return j.apply(ctx)
	case Applied:
		return j.land(ctx)
	}
	return j.nextRound(ctx)
}

// last is a zero Attempt before the first.
func (j *job) last() *Attempt { return lastOf(j.attempts) }

// add begins an attempt, which the next save stores.
func (j *job) add(a Attempt) {
	j.last().HasTurn = false
	a.Task, a.Number, a.Repo, a.CreatedAt = j.lease.ID, len(j.attempts)+1, j.repo.Name, store.Now()
	a.Node = j.node
	j.attempts = append(j.attempts, a)
}

// save stores the last attempt, and the one before it, which it may have replaced.
func (j *job) save(tx *store.Tx) (err error) {
	for _, a := range j.attempts[max(0, len(j.attempts)-2):] {
		err = cmp.Or(err, a.save(tx))
	}
	return err
}

// enter moves the last attempt on. One that goes back to the maker or the owner gives up its turn.
func (j *job) enter(ctx context.Context, stage Stage, also ...func(*store.Tx) error) error {
	a := j.last()
	passes := a.HasTurn && slices.Contains([]Stage{Asking, Failed, RolledBack, Conflicted, Abandoned}, stage)
	a.Stage, a.HasTurn = stage, a.HasTurn && !passes
	return j.lease.Write(ctx, func(tx *store.Tx) (err error) {
		for _, write := range also {
			err = cmp.Or(err, write(tx))
		}
		if passes {
			err = cmp.Or(err, tasks.PassTurn(tx, j.lease.Task))
		}
		return cmp.Or(err, j.save(tx))
	})
}

// addStep writes to the trail. Later calls are logged under this step.
func (j *job) addStep(tx *store.Tx, step tasks.Step) (err error) {
	step.Seq, _, err = store.One(tx, store.Value[int], `SELECT count(*) + 1 FROM task_steps WHERE task_id = $1`, j.lease.ID)
	j.step, j.position, step.At = step.Seq, 0, store.Now()
	return cmp.Or(err, j.lease.AddSteps(tx, []tasks.Step{step}))
}

// heading says in the trail what the task turns to.
func (j *job) heading(tx *store.Tx) error {
	a := j.last()
	text := strings.TrimSpace(fmt.Sprintf("attempt %d in %s, from %s %s", a.Number, a.Repo, short(a.Base), short(a.Commit)))
	return j.addStep(tx, tasks.Step{Kind: tasks.StepKind(a.Stage), StepBody: tasks.StepBody{Text: text}})
}

func short(commit string) string { return commit[:min(len(commit), 12)] }

// withinBudget comes before each use of a model that is not the worker's.
func (j *job) withinBudget(ctx context.Context) error {
	return j.DB.Read(ctx, func(tx *store.Tx) error {
		refusal, err := j.lease.Office.OverBudget(tx, j.lease.Task, j.role)
		if refusal != nil {
			return &halt{refusal.Reply, errors.New(refusal.Cause)}
		}
		return err
	})
}

func (j *job) inOwnersDM() bool { return j.lease.Direct && j.role == gates.Owner }
