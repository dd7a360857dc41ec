// Package probe tests settings with real calls, and says how to fix what fails.
// It calls only the addresses that the settings hold.
package probe

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"reins/configs"
	"reins/gates/sandbox"
	"reins/gates/secrets"
	"reins/internal/checkup"
	"reins/internal/literal"
	"reins/tasks/tools"
)

// patience bounds a test of any service but a model.
const patience = 15 * time.Second

// Prober makes the tests, and words their results.
type Prober checkup.Kit

// Test makes any number of checks.
type Test func() []checkup.Result

// Together runs tests side by side, and returns their results in order, fit to be shown.
func Together(s configs.Settings, tests ...Test) []checkup.Result {
	each := make([][]checkup.Result, len(tests))
	var running sync.WaitGroup
	for i, test := range tests {
		running.Go(func() { each[i] = test() })
	}
	running.Wait()
	results, masker := slices.Concat(each...), secrets.New(s.Secrets())
	for i, r := range results {
		results[i].Detail, results[i].Fix = literal.Printable(masker.Mask(r.Detail)), literal.Printable(masker.Mask(r.Fix))
	}
	return results
}

// Search makes one search.
func (p Prober) Search(ctx context.Context, s configs.Search) []checkup.Result {
	const check = "search"
	if s.Provider == "" {
		return []checkup.Result{checkup.Skip(check, p.Probe.NoSearch)}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, err := tools.NewSearchEngine(p.HTTP, s).Search(ctx, "weather")
	switch {
	case err != nil:
		return []checkup.Result{checkup.Fail(check, err.Error(), p.Probe.FixSearch)}
	case len(found) == 0:
		return []checkup.Result{checkup.Warn(check, fmt.Sprintf(p.Probe.FoundNothing, s.Provider), p.Probe.FixEngines)}
	}
	return []checkup.Result{checkup.Pass(check, fmt.Sprintf(p.Probe.Searched, s.Provider))}
}

// Sandbox runs a command in one. Without one the bot works, but has no shell.
func (p Prober) Sandbox() []checkup.Result {
	found, err := sandbox.Find()
	if err != nil {
		return []checkup.Result{checkup.Warn("sandbox", p.Probe.NoSandbox, err.Error())}
	}
	return []checkup.Result{checkup.Pass("sandbox", fmt.Sprintf(p.Probe.Sandboxed, found.Name()))}
}
