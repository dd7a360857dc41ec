// Package coding changes registered repositories. A maker edits a worktree;
// code then commits it, holds the maker's report up against git and the log,
// runs the checks on a clean copy, and has a reviewer read the diff. Nothing
// lands without the owner's yes to that commit, and changes land one at a time.
//
// What a task does next follows from its last stored Attempt alone, and each
// stage is safe to begin again.
package coding

import (
	"context"

	"reins/configs"
	"reins/tasks"
)

// Repo is a registered repository, with what code adds to its settings.
type Repo struct {
	configs.Repository

	// Before and After run in order around the declared checks, on each commit
	// that could land, merged ones included. The first failure ends the round.
	// Both begin on a clean worktree; that of After has been set up.
	Before, After []Gate

	// Apply, if set, takes the place of the deploy and smoke commands. It runs
	// after the owner's yes, on a clean worktree, while no other change can land
	// or be checked, and the branch moves once it has succeeded. When it fails it must have
	// rolled back, and its error goes to the next round. If the process ends
	// during it, the next one calls it again with the same commit.
	Apply Step

	OwnerOnly  bool // whatever the permissions say
	Exact      bool // a merged commit needs a yes of its own
	BranchOnly bool // it is reins's own source on one of several nodes, so a checked change is left on its branch
}

// Gate is a required step.
type Gate struct {
	Name  string
	Check Step
}

// Step passes by returning no error. Its log, or else its error's text, goes on record.
type Step func(context.Context, *Trial) (log string, err error)

// Trial is an attempt as a Step sees it. A Step may set Built, and nothing else.
type Trial struct {
	*Attempt
	Lease    *tasks.Lease
	Worktree string // holds Commit. Commands can write all of it, so run no git there outside the sandbox

	// Run runs a shell line in the worktree, in the checks' sandbox, without the
	// network. Its error holds the output of a command that failed.
	Run func(ctx context.Context, line string) (output string, err error)
}
