package coding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"reins/configs"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/tasks"
)

// Among nodes that share a database, each repository has a home: the one node
// that runs its tasks, since worktrees and commits are in that node's data folder.

const (
	homePause = time.Second
	// homeGrace lets a node restart without losing its repositories.
	homeGrace = 5 * time.Second
)

// Homes makes this node the home of those of its repositories that have none.
type Homes struct {
	*Coder
	Log *slog.Logger

	vacantSince map[string]time.Time
}

// Open has looked once before it returns, and so before a task is claimed.
func (h Homes) Open(ctx context.Context) (shut func(), _ error) {
	if !h.DB.Shared() || len(h.Repos) == 0 {
		return func() {}, nil
	}
	h.vacantSince = map[string]time.Time{}
	_ = h.look(ctx) // as below
	return sleep.Every(ctx, homePause, func(ctx context.Context) {
		_ = h.look(ctx) // the store logs an outage, and the next look tries again
	}), nil
}

func (h Homes) look(ctx context.Context) error {
	node, err := h.DB.Node()
	for _, r := range h.Repos {
		if err == nil && h.Git(r).Check() == nil {
			err = h.settle(ctx, r, node)
		}
	}
	return err
}

func (h Homes) settle(ctx context.Context, r Repo, node string) error {
	var home tasks.Home
	var merged string
	err := h.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if home, err = tasks.HomeOf(tx, r.Name); err == nil && !home.Alive && r.Land == configs.ByMerge {
			merged, _, err = store.One(tx, store.Value[string],
				`SELECT commit_id FROM coding_attempts WHERE repo = $1 AND stage = $2 ORDER BY created_at DESC LIMIT 1`, r.Name, Landed)
		}
		return err
	})
	if err != nil || home.Alive {
		delete(h.vacantSince, r.Name)
		return err
	}
	if home.Node != "" && home.Node != node {
		// Merging into a checkout that lacks the last merge would give the branch two histories.
		behind := merged != "" && !h.Git(r).InCheckout(ctx, merged)
		if h.vacantSince[r.Name].IsZero() {
			if h.vacantSince[r.Name] = time.Now(); behind {
				h.Log.Warn("a repository's node is away, and its tasks wait; this one takes them if you fetch the last merged commit into its checkout",
					"repository", r.Name, "commit", merged)
			}
		}
		if behind || time.Since(h.vacantSince[r.Name]) < homeGrace {
			return nil
		}
	}
	return h.DB.Write(ctx, func(tx *store.Tx) error { return tasks.TakeHome(tx, r.Name, node, h.DB.Process()) })
}

var errMoved = errors.New("the node that held its worktree has gone")

// isHere reports whether a maker's worktree was prepared on this node.
func (c *Coder) isHere(ctx context.Context, maker *tasks.Lease) (bool, error) {
	if !c.DB.Shared() {
		return true, nil
	}
	node, err := c.DB.Node()
	attempts, failed := store.Get(ctx, c.DB, func(tx *store.Tx) ([]Attempt, error) { return Attempts(tx, maker.Brief.Parent) })
	return lastOf(attempts).Node == node, cmp.Or(err, failed)
}

// takeOver goes on from another node's attempt if its commits can be had, and else abandons it.
func (j *job) takeOver(ctx context.Context) error {
	a := j.last()
	if a.Stage == "" || a.Stage == Abandoned || a.Stage == Landed || a.Node == j.node {
		return nil
	}
	if a.Stage == Making {
		if waiting, err := j.lease.AwaitChildren(ctx); err != nil || waiting {
			return cmp.Or(err, errWaiting)
		}
	} else if j.git.Recover(ctx, a.Target, a.Base, cmp.Or(a.Commit, a.Start)) == nil {
		a.Node = j.node
		return nil
	}
	p := j.words.Coding
	if a.Stage == Applying || a.Stage == Applied {
		return &halt{p.MovedWhileLanding, errMoved}
	}
	return j.enter(ctx, Abandoned, func(tx *store.Tx) error {
		return cmp.Or(tasks.CloseOpenCalls(tx, j.lease.ID), tasks.Say(tx, j.lease.Task, p.Moved+j.words.Space+fmt.Sprintf(p.GoesOn, j.lease.ID)))
	})
}
