package probe

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"reins/configs"
	"reins/gates/sandbox"
	"reins/gates/secrets"
	"reins/internal/literal"
	"reins/tasks/tools"
)

// Patience bounds a test of any service but a model.
const Patience = 15 * time.Second

// Prober makes the tests, and words their results.
type Prober struct {
	HTTP *http.Client
	Log  *slog.Logger
	*configs.Phrases
}

// Test makes any number of checks.
type Test func() []Result

// Together runs tests side by side, and returns their results in order, fit to be shown.
func Together(s configs.Settings, tests ...Test) []Result {
	each := make([][]Result, len(tests))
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
func (p Prober) Search(ctx context.Context, s configs.Search) []Result {
	const check = "search"
	if s.Provider == "" {
		return []Result{Skip(check, p.Probe.NoSearch)}
	}
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	found, err := tools.NewSearchEngine(p.HTTP, s).Search(ctx, "weather")
	switch {
	case err != nil:
		return []Result{Fail(check, err.Error(), p.Probe.FixSearch)}
	case len(found) == 0:
		return []Result{Warn(check, fmt.Sprintf(p.Probe.FoundNothing, s.Provider), p.Probe.FixEngines)}
	}
	return []Result{Pass(check, fmt.Sprintf(p.Probe.Searched, s.Provider))}
}

// Sandbox runs a command in one. Without one the bot works, but has no shell.
func (p Prober) Sandbox() []Result {
	found, err := sandbox.Find()
	if err != nil {
		return []Result{Warn("sandbox", p.Probe.NoSandbox, err.Error())}
	}
	return []Result{Pass("sandbox", fmt.Sprintf(p.Probe.Sandboxed, found.Name()))}
}
