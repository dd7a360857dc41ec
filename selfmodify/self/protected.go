package self

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"reins/internal/store"
	"reins/selfmodify/coding"
)

// protected matches a file, or a folder with all in it.
func protected() []string {
	return []string{
		// The gates and the verifier, and where they are applied.
		"gates", "configs/prompts/judge.txt", "configs/prompts/reviewer.txt", "configs/settings_gates*", "tasks/worker/review*", "tasks/worker/calls*", "tasks/honesty*",
		// Budgets and roles.
		"tasks/spending*", "tasks/office*", "tasks/lease*",
		// Where all of those are wired, and the owner's accounts are named.
		"cmd/reins/main.go", "cmd/reins/options.go", "cmd/reins/engine.go", "cmd/reins/toolbox.go", "cmd/reins/channels.go", "cmd/reins/pair.go",
		"bot/adapter", "bot/*/adapter*", "cmd/reins/permissions.go", "internal/datadir",
		// The console's login and guards, and where it speaks for the owner.
		"bot/web/*.go", "bot/web/pages/decisions*", "bot/room", "cmd/reins/web.go",
		// The database, and what keeps two nodes from doing one thing twice.
		"internal/store/*.go", "tasks/process*", "tasks/duty*", "bot/lead*", "bot/fence*", "cmd/reins/node.go",
		// The dispatcher.
		"tasks/tools/dispatcher*", "tasks/tools/admission*", "tasks/tools/tool.go", "tasks/tools/cases*", "internal/toolcall", "internal/literal",
		// Approvals, and who may give them.
		"tasks/approval*", "tasks/desk*", "tasks/proposal", "bot/command/approve*", "bot/command/command.go", "bot/command/owner*", "bot/intake*", "bot/optin*", "configs/phrases_approval*",
		// This pipeline and the scorecard.
		"selfmodify", "internal/panics", "internal/checkup", "internal/disk", "tasks/change*", "configs/settings_self*", "configs/settings_channels*", "configs/settings_repos*", "configs/settings_secrets*",
		"cmd/reins/self*", "cmd/reins/eval*", "cmd/reins/coding*", "cmd/reins/run.go",
		// What is built, and how it is checked.
		"go.sum", "go.work*", "vendor", ".ci", ".golangci*",
	}
}

func isProtected(file string) bool {
	for name := strings.ToLower(file); name != "."; name = path.Dir(name) { // some file systems ignore case
		if slices.ContainsFunc(protected(), func(pattern string) bool {
			matched, _ := path.Match(pattern, name) // the patterns are well formed
			return matched
		}) || isProtectedAnywhere(path.Base(name)) {
			return true
		}
	}
	return false
}

// isProtectedAnywhere names the files that git and Go obey in any folder. A go.mod takes its folder out of the checks.
func isProtectedAnywhere(name string) bool {
	return name == "go.mod" || strings.HasPrefix(name, ".git")
}

func (p Pipeline) protect(ctx context.Context, t *coding.Trial) (string, error) {
	if touched := slices.DeleteFunc(t.Paths(), func(file string) bool { return !isProtected(file) }); len(touched) > 0 {
		return "", fmt.Errorf("reins may not change these itself: %s", strings.Join(touched, ", "))
	}
	undone, err := p.undonePaths(ctx, t.Lease.Brief.Change.Undoes)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(t.Worktree)
	if err != nil {
		return "", err
	}
	defer root.Close()
	return "none is touched", checkMigrations(root.FS(), t.Files, undone)
}

// undonePaths lists the files that a task's landed change wrote. It is empty for task 0.
func (p Pipeline) undonePaths(ctx context.Context, task int64) (paths []string, _ error) {
	attempts, err := store.Get(ctx, p.DB, func(tx *store.Tx) ([]coding.Attempt, error) { return coding.Attempts(tx, task) })
	for _, a := range attempts {
		for _, file := range a.Files {
			if a.Stage == coding.Landed && !file.Deleted {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths, err
}
