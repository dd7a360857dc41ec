//go:build !linux

package maker

import "os/exec"

// inOwnGroup does nothing: without a sandbox for the checks, no coding task runs.
func inOwnGroup(*exec.Cmd) (kill func()) { return func() {} }
