package gates

import (
	"encoding/json"
	"slices"

	"reins/internal/toolcall"
)

const strikes = 3

// Stuck reports whether a task has got the same result in three of its turns.
// Each element of turns holds one turn's calls.
func Stuck(turns [][]toolcall.Record) bool {
	return repeatsACall(turns) || repeatsAFailure(turns)
}

// repeatsACall looks for one call with one result. A call that works is
// fruitless only if nothing new was changed since it last ran.
func repeatsACall(turns [][]toolcall.Record) bool {
	type result struct {
		tool, args, output string
		outcome            toolcall.Outcome
	}
	type streak struct{ times, turn, changes int }
	streaks, changes := map[result]streak{}, 0
	for turn, calls := range turns {
		for _, c := range calls {
			if !finished(c) {
				continue
			}
			key := result{c.Tool, oneSpelling(c.Args), c.Output, c.Outcome}
			s, known := streaks[key]
			if known && s.turn == turn {
				continue
			}
			if c.Outcome == toolcall.OK && !known && !c.Effect.OnlyLooks() {
				changes++
			}
			if c.Outcome == toolcall.OK && s.changes != changes {
				s.times = 0
			}
			if s.times+1 == strikes {
				return true
			}
			streaks[key] = streak{s.times + 1, turn, changes}
		}
	}
	return false
}

// repeatsAFailure looks for one error, whatever the arguments, in three turns
// running in which nothing worked.
func repeatsAFailure(turns [][]toolcall.Record) bool {
	type failure struct{ tool, output string }
	var streaks map[failure]int
	for _, calls := range turns {
		longer := map[failure]int{}
		if !slices.ContainsFunc(calls, func(c toolcall.Record) bool { return c.Outcome == toolcall.OK }) {
			for _, c := range calls {
				if key := (failure{c.Tool, c.Output}); finished(c) {
					if longer[key] = streaks[key] + 1; longer[key] == strikes {
						return true
					}
				}
			}
		}
		streaks = longer
	}
	return false
}

// finished leaves out what a crash or a stop cut short, which is not the model's doing.
func finished(c toolcall.Record) bool {
	return c.Outcome == toolcall.OK || c.Outcome == toolcall.Failed || c.Outcome == toolcall.Denied || c.Reason == toolcall.TooLarge
}

func oneSpelling(args string) string {
	var value any
	if json.Unmarshal([]byte(args), &value) != nil {
		return args
	}
	sorted, _ := json.Marshal(value) // it came from JSON
	return string(sorted)
}
