package coding

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
)

const (
	setupStep, deployStep, smokeStep = "setup", "deploy", "smoke"

	checker    = "checks" // the user of a cache that no maker shares
	longestLog = 16_000
)

// grant is what a user's commands get: the toolchain to read, and a home and a build cache of that user's own.
func (c *Coder) grant(ctx context.Context, r Repo, user string) (g configs.Grant, err error) {
	cache := r.Cache
	if cache == "" { // commands are never shown the data folder
		if cache, err = os.UserCacheDir(); err != nil {
			return g, fmt.Errorf("set a cache folder for the repository %s: %w", r.Name, err)
		}
		cache = filepath.Join(cache, "reins", fmt.Sprintf("%s-%.4x", r.Name, sha256.Sum256([]byte(c.DB.Dir()))))
	}
	home := filepath.Join(cache, user)
	g = configs.Grant{Folders: slices.Clone(r.Folders), WritableFolders: []string{home}}
	set := func(name, value string) {
		g.Variables = append(g.Variables, configs.Variable{Name: name, Value: value})
	}
	if root, modules, found := goToolchain(ctx, r); found {
		g.Folders = append(g.Folders, root)
		if _, err := os.Stat(modules); err == nil {
			g.Folders = append(g.Folders, modules)
			set("GOMODCACHE", modules)
		}
		set("GOCACHE", filepath.Join(home, "go-build"))
		set("GOPROXY", "off")
	}
	var path []string
	for _, folder := range g.Folders {
		path = append(path, filepath.Join(folder, "bin"))
	}
	set("PATH", strings.Join(append(path, "/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"), ":"))
	set("HOME", home)
	g.Variables = append(g.Variables, r.Env...)
	return g, os.MkdirAll(home, 0o700)
}

// goToolchain asks outside the checkout, where no go.mod can have another toolchain fetched.
func goToolchain(ctx context.Context, r Repo) (root, modules string, found bool) {
	if _, err := os.Stat(filepath.Join(r.Path, "go.mod")); err != nil {
		return "", "", false
	}
	ask := exec.CommandContext(ctx, "go", "env", "GOROOT", "GOMODCACHE")
	ask.Dir = string(filepath.Separator)
	out, err := ask.Output()
	root, modules, _ = strings.Cut(strings.TrimSpace(string(out)), "\n")
	return root, modules, err == nil
}

// shell runs a user's commands for a step. Only a step that declares the network has it.
func (c *Coder) shell(ctx context.Context, r Repo, in chat.ID, user, step string) (tools.Shell, error) {
	grant, err := c.grant(ctx, r, user)
	grant.Network = slices.Contains(r.Network, step)
	if step == deployStep || step == smokeStep {
		grant.Variables = append(grant.Variables, r.DeployVariables...)
	}
	return tools.Shell{
		Sandbox: c.Sandbox, Workspaces: c.Workspaces, Grants: map[chat.ID][]configs.Grant{in: {grant}}, Timeout: r.CheckTime, MemoryMB: c.MemoryMB,
	}, err
}

// checkOut leaves nothing in the worktree but a commit.
func (j *job) checkOut(ctx context.Context, commit string) error {
	if err := j.Workspaces.Remove(ctx, j.lease.Workspace()); err != nil {
		return err
	}
	return j.git.Worktree(ctx, j.worktree, commit)
}

func (j *job) run(ctx context.Context, user, step, line string) (string, error) {
	shell, err := j.shell(ctx, j.repo, j.lease.Chat, user, step)
	if err != nil {
		return "", err
	}
	return shell.Run(ctx, tools.Scope{Chat: j.lease.Chat, Workspace: j.lease.Workspace()}, line)
}

// command runs a declared line as a logged step.
func (j *job) command(ctx context.Context, user, step, line string) (Result, error) {
	args, _ := json.Marshal(map[string]string{"command": line}) // strings always can be
	return j.logged(ctx, step, toolcall.Record{Tool: "run_command", Effect: toolcall.Exec, Args: string(args)},
		func() (string, error) { return j.run(ctx, user, step, line) })
}

// hook runs a Gate or Apply as a logged step.
func (j *job) hook(ctx context.Context, name string, step Step) (Result, error) {
	trial := &Trial{Attempt: j.last(), Lease: j.lease, Worktree: j.worktree, Run: func(ctx context.Context, line string) (string, error) {
		return j.run(ctx, checker, "", line)
	}}
	return j.logged(ctx, name, toolcall.Record{Tool: name, Effect: toolcall.Other, Args: "{}"}, func() (string, error) { return step(ctx, trial) })
}

// logged is a row before it is an effect. It fails only if the task was cut short.
func (j *job) logged(ctx context.Context, name string, record toolcall.Record, do func() (string, error)) (Result, error) {
	call := tasks.Call{Step: j.step, Position: j.position, Record: record, StartedAt: store.Now()}
	call.ID, call.Outcome = fmt.Sprintf("%s-%d-%d", name, j.step, j.position), toolcall.Running
	if err := j.saveCall(ctx, call); err != nil {
		return Result{}, err
	}
	j.position++
	log, err := do()
	if call.Outcome = toolcall.OK; err != nil {
		if ctx.Err() != nil {
			return Result{}, context.Cause(ctx)
		}
		call.Outcome, log = toolcall.Failed, err.Error()
	}
	call.Output = clip.Middle(log, longestLog)
	return Result{Name: name, Passed: err == nil, Log: call.Output}, j.saveCall(ctx, call)
}

func (j *job) saveCall(ctx context.Context, call tasks.Call) error {
	if call.Outcome != toolcall.Running {
		call.EndedAt = store.Now()
	}
	return j.lease.Write(ctx, func(tx *store.Tx) error { return tasks.SaveCall(tx, j.lease.ID, call) })
}

// errFailed means that the last of an attempt's results did not pass.
var errFailed = errors.New("a required step failed")

// require puts a step's result on record.
func (j *job) require(result Result, err error) error {
	if err != nil {
		return err
	}
	if j.last().Results = append(j.last().Results, result); !result.Passed {
		return errFailed
	}
	return nil
}

// setUp gives a user a clean worktree of a commit, ready for commands.
func (j *job) setUp(ctx context.Context, user, commit string) error {
	if err := j.checkOut(ctx, commit); err != nil || j.repo.Setup == "" {
		return err
	}
	result, err := j.command(ctx, user, setupStep, j.repo.Setup)
	if result.Passed {
		return err
	}
	return j.require(result, err)
}
