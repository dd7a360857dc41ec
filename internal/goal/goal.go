// Package goal describes what a task must achieve, and within which bounds.
// These values are fixed before the work starts, and code enforces them.
package goal

// Criterion is one acceptance check. Exactly one field is set.
type Criterion struct {
	Command   string `json:"command,omitempty"`   // must exit with 0, in the sandbox
	File      string `json:"file,omitempty"`      // must exist in the workspace
	Statement string `json:"statement,omitempty"` // must hold, in the judge's view
}

// Bounds only ever narrow what a task's asker may do. An empty allow list allows all.
// Paths are patterns for a workspace's files, in which * matches any text.
type Bounds struct {
	Tools   []string `json:"tools,omitempty"`
	NoTools []string `json:"no_tools,omitempty"`
	Paths   []string `json:"paths,omitempty"`
	NoPaths []string `json:"no_paths,omitempty"`
}

// AtCap is what becomes of a step that has used its tries.
type AtCap string

// The zero value stops.
const (
	Stop     AtCap = ""
	FallBack AtCap = "fallback"
	Skip     AtCap = "skip"
)

// Step is one stage of a harness. It is over when a verified draft meets its checks.
type Step struct {
	Name     string      `json:"name"`
	Do       string      `json:"do"`
	Checks   []Criterion `json:"checks,omitempty"`
	Tries    int         `json:"tries,omitempty"` // 0: the harness's
	AtCap    AtCap       `json:"at_cap,omitempty"`
	Fallback string      `json:"fallback,omitempty"` // what to do instead, for FallBack
}

// Harness is the part of a skill that code enforces.
type Harness struct {
	Bounds Bounds      `json:"bounds,omitzero"`
	Tries  int         `json:"tries,omitempty"` // for each step, and for Checks; 0 means 3
	Checks []Criterion `json:"checks,omitempty"`
	Steps  []Step      `json:"steps,omitempty"`
}
