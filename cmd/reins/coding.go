package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"reins/configs"
	"reins/gates"
	"reins/gates/verify"
	"reins/selfmodify/coding"
	"reins/selfmodify/repo"
	"reins/tasks"
	"reins/tasks/timeline"
	"reins/tasks/tools"
)

// repositories are those in which a coding task may work.
func (e *engine) repositories() (repos []coding.Repo) {
	for _, r := range e.settings.Repositories {
		repos = append(repos, e.withOwnGates(coding.Repo{Repository: r}))
	}
	return repos
}

// codingTools sets the coder up. With no repository it offers nothing, and only ends the tasks of one that was removed.
func (e *engine) codingTools() ([]tools.Tool, error) {
	e.coder = &coding.Coder{DB: e.db, Repos: e.repositories(), Sandbox: e.sandbox, Workspaces: e.workspaces.Local(), MemoryMB: e.settings.Limits.CommandMemoryMB}
	if len(e.coder.Repos) == 0 {
		return nil, nil
	}
	for _, r := range e.coder.Repos {
		if err := (repo.Repo{Checkout: r.Path}).Check(); err != nil && e.db != nil && e.db.Shared() {
			e.log.Warn("this node has no checkout of a repository, and leaves its tasks to one that has", "repository", r.Name, "path", r.Path)
		} else if err != nil {
			return nil, fmt.Errorf("the repository %s is not the top of a git checkout: %w", r.Name, err)
		}
	}
	settings, err := filepath.Abs(e.settingsPath)
	e.coder.Hidden, e.coder.Worker = []string{e.db.Dir(), settings}, e.maker
	e.coder.Reviewer = verify.NewReviewer(e.models.judge)
	return []tools.Tool{e.coder.StartCoding(), e.coder.ReadTask(func(t tasks.Trail) string { return timeline.Text(t, e.settings.Zone) })}, err
}

// maker is the worker with a worktree's tools. The owner's permissions hold, but by
// default a command does not ask: the task had their yes, and reaches only what they declared.
func (e *engine) maker(toolset []tools.Tool, r configs.Repository) tasks.Handler {
	rules := append(slices.Clip(e.rules), gates.NewPermission(configs.Permission{Tool: "run_command", Verdict: "allow"}, ""))
	w := *e.worker
	w.FileExists = e.coder.Workspaces.Exists
	w.Tools = tools.NewDispatcher(e.db, toolset, []gates.Gate{gates.Permissions(rules), gates.NotForbidden, gates.WithinBounds}, e.log)
	w.MaxSteps, w.MaxTime, w.JudgeOff = r.MakerSteps, r.MakerTime, true // the reviewer reads the diff instead
	return w.Handle
}
