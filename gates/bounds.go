package gates

import (
	"path"
	"slices"
	"strings"

	"reins/internal/goal"
	"reins/internal/toolcall"
)

// WithinBounds is the gate for the bounds of skills and sub-agents. It can only deny.
func WithinBounds(req Request) Decision {
	for _, b := range req.Bounds {
		if why := outside(b, req.Action); why != "" && !req.IsCheck {
			return Decision{Why: why + "; do not look for another way"}
		}
	}
	return Decision{Verdict: Allow}
}

// MayTouch reports whether a workspace's file is within bounds.
func MayTouch(bounds []goal.Bounds, file string) bool {
	// A pattern for a folder covers what is in it.
	covers := func(pattern string) bool {
		pattern = path.Clean(strings.TrimSpace(pattern))
		return matches([]string{pattern, pattern + "/*"}, file)
	}
	return !slices.ContainsFunc(bounds, func(b goal.Bounds) bool {
		return slices.ContainsFunc(b.NoPaths, covers) || len(b.Paths) > 0 && !slices.ContainsFunc(b.Paths, covers)
	})
}

func matches(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return wildcard(pattern, true).MatchString(text) })
}

func outside(b goal.Bounds, a toolcall.Action) string {
	isFileTool := a.Tool == "read_file" || a.Tool == "write_file" || a.Tool == "edit_file"
	switch listed := matches(b.Tools, a.Tool); {
	case matches(b.NoTools, a.Tool), len(b.Tools) > 0 && !listed && a.Tool != "load":
		return "this task may not use this tool"
	case isFileTool && !MayTouch([]goal.Bounds{b}, a.Subject):
		return "this task may not touch that path"
	case (a.Effect == toolcall.Exec || a.Tool == "start_coding") && len(b.Paths)+len(b.NoPaths) > 0 && !listed: // a command could reach any path
		return "this task is held to certain paths, so it may not run commands"
	}
	return ""
}
