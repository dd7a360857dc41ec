// Package sandbox runs shell commands that nobody has vouched for.
//
// The bot starts a copy of itself, the keeper, for each command: inside
// bubblewrap, or else bare. The keeper starts the shell under a system call
// filter (and under Landlock, if bare), watches the caps, and ends every
// process before it exits. It does so as soon as its standard input closes,
// which covers a stop, a time-out and the bot's death alike.
//
// A command runs with all of its confinement or not at all.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	defaultTimeout  = time.Minute
	defaultMemoryMB = 1024
)

// LongestLine is the most bytes in a command: the kernel's limit on one argument.
const LongestLine = 128<<10 - 1

// Folder is a folder that the owner has opened to commands.
type Folder struct {
	Path     string
	Writable bool
}

// Grants is what a command gets beyond its workspace.
type Grants struct {
	Folders []Folder
	Env     []string // NAME=value
	Network bool
}

// Command is a shell line and its bounds.
type Command struct {
	Line      string
	Workspace string   // absolute, and it exists; the working directory and HOME
	Skills    []string // absolute folders to read, which like the workspace may lie in a hidden one
	Grants    Grants
	Timeout   time.Duration // zero is a minute
	MemoryMB  int           // zero is 1024
}

// Result is how a command ended.
type Result struct {
	Output   string // both streams, as valid UTF-8; the middle of a long one is cut
	ExitCode int    // 128+N after signal N
	TimedOut bool
}

// Sandbox runs commands, any number at once.
type Sandbox struct {
	bwrap  string // bubblewrap's path; Landlock is used without one
	hidden []string
}

// Name is "bubblewrap" or "Landlock".
func (s *Sandbox) Name() string {
	if s.bwrap != "" {
		return "bubblewrap"
	}
	return "Landlock"
}

// Run returns once every process of the command is gone. It fails only if the
// command could not start, or if ctx ended; the output until then is kept.
func (s *Sandbox) Run(ctx context.Context, c Command) (Result, error) {
	if err := c.check(); err != nil {
		return Result{}, err
	}
	c.MemoryMB = cmp.Or(c.MemoryMB, defaultMemoryMB)
	limited, cancel := context.WithTimeout(ctx, cmp.Or(c.Timeout, defaultTimeout))
	defer cancel()
	result, err := s.run(limited, c)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return result, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		result.TimedOut = true
		return result, nil
	}
	return result, fmt.Errorf("start a command under %s: %w", s.Name(), err)
}

func (c Command) check() error {
	switch {
	case len(c.Line) > LongestLine:
		return fmt.Errorf("the command has %d bytes and the limit is %d; write it to a file and run that", len(c.Line), LongestLine)
	case strings.ContainsRune(c.Line, 0):
		return errors.New("the command holds a NUL character")
	case c.Timeout < 0 || c.MemoryMB < 0:
		return errors.New("the caps on time and memory cannot be negative")
	}
	for i, variable := range c.Grants.Env {
		if strings.IndexByte(variable, '=') < 1 || strings.ContainsRune(variable, 0) {
			return fmt.Errorf("granted variable %d is not NAME=value", i+1) // its text may be a secret
		}
	}
	return nil
}
