//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

var errNotLinux = errors.New("commands can be sandboxed only on Linux; run reins in a Linux machine or container that has bubblewrap")

// Find fails, since only Linux has a sandbox.
func Find(...string) (*Sandbox, error) { return nil, errNotLinux }

// FindAgain fails likewise.
func FindAgain(string, ...string) (*Sandbox, error) { return nil, errNotLinux }

// Enter does nothing, since no keeper is ever started.
func Enter() {}

func (*Sandbox) run(context.Context, Command) (Result, error) { return Result{}, errNotLinux }
