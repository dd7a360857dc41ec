// Package checkup is what the tests of the settings have in common, whether
// selfmodify/probe makes them or a channel does.
package checkup

import (
	"slices"
	"strings"
)

// Status is how a test went.
type Status string

// Only Failed stands in the bot's way.
const (
	OK      Status = "ok"
	Warned  Status = "warning"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Result is one test's outcome.
type Result struct {
	Check  string `json:"check"` // what was tested, as the settings name it
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Pass is the result of a test that went well.
func Pass(check, detail string) Result { return Result{check, OK, detail, ""} }

// Warn is the result of a test that found something worth fixing.
func Warn(check, detail, fix string) Result { return Result{check, Warned, detail, fix} }

// Fail is the result of a test that failed.
func Fail(check, detail, fix string) Result { return Result{check, Failed, detail, fix} }

// Skip stands for a test that was not made.
func Skip(check, why string) Result { return Result{check, Skipped, why, ""} }

// AnyFailed reports whether any of the tests failed.
func AnyFailed(results []Result) bool {
	return slices.ContainsFunc(results, func(r Result) bool { return r.Status == Failed })
}

// String is the result as a terminal shows it.
func (r Result) String() string {
	const column = 9
	indent := "\n" + strings.Repeat(" ", column+3)
	mark := map[Status]string{OK: "✓", Warned: "!", Failed: "✗", Skipped: "-"}[r.Status]
	text := r.Detail
	if r.Fix != "" {
		text += "\n→ " + r.Fix
	}
	return mark + " " + r.Check + strings.Repeat(" ", 1+max(0, column-len(r.Check))) + strings.ReplaceAll(text, "\n", indent)
}
