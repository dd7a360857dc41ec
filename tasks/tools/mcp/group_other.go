//go:build !unix

package mcp

import "os/exec"

// inGroup does nothing here. The server is killed, and its children are left to notice that their input has closed.
func inGroup(*exec.Cmd) (end func(), err error) { return func() {}, nil }
