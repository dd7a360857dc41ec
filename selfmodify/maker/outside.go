// Package maker runs Claude Code and Codex headless, reads their event streams
// as tool calls, and audits the report of any maker. A stream is its program's
// own account, so the checks and git, never a stream, say what was made.
package maker

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"reins/configs"
	"reins/internal/clip"
	"reins/internal/llm"
	"reins/internal/toolcall"
)

const (
	longestEvent  = 32 << 20
	longestOutput = 16_000
	longestReport = 100_000
	// inherited is all of the bot's environment that a maker gets unasked.
	inherited = "PATH HOME USER LANG TMPDIR HTTP_PROXY HTTPS_PROXY NO_PROXY CLAUDE_CONFIG_DIR CODEX_HOME"
)

// Job is one round's work for an outside maker, which confines its commands itself.
type Job struct {
	configs.Repository
	Worktree, Prompt string
	Variables        []string // NAME=value
	Writable         string   // a folder besides the worktree
	Hidden           []string // from its commands, if it can hide anything

	// Log hears of each call when it begins and when it ends. Positions count from 0.
	Log func(position int, call toolcall.Record) error
}

// Outcome is how the maker ended.
type Outcome struct {
	Report string
	Usage  llm.Usage
	Broke  string // why it did not finish
}

// session is a stream so far.
type session struct {
	Job
	Outcome
	calls    []string // their ids
	finished bool
	logErr   error
}

// Run fails only if ctx ended or a call could not be logged.
func (j Job) Run(ctx context.Context) (Outcome, error) {
	s := &session{Job: j, Outcome: Outcome{Usage: llm.Usage{Model: j.Maker}}}
	args, read := j.codexArgs(), s.readCodex
	if j.Maker == configs.ClaudeMaker {
		args, read = j.claudeArgs(), s.readClaude
	}
	limited, cancel := context.WithTimeoutCause(ctx, j.MakerTime, errors.New("it reached its time limit (maker_seconds)"))
	defer cancel()
	err := j.stream(limited, args, func(line []byte) error {
		read(line)
		return s.logErr
	})
	if err != nil {
		s.Broke = cmp.Or(s.Broke, cmp.Or(context.Cause(limited), err).Error())
	} else if !s.finished {
		s.Broke = cmp.Or(s.Broke, "its stream ended without a result")
	}
	s.Report = clip.Middle(s.Report, longestReport)
	return s.Outcome, cmp.Or(context.Cause(ctx), s.logErr)
}

// stream returns once the program and its process group are gone.
func (j Job) stream(ctx context.Context, args []string, each func(line []byte) error) error {
	cmd := exec.CommandContext(ctx, cmp.Or(j.MakerProgram, j.Maker), args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return !slices.Contains(strings.Fields(inherited), strings.ToUpper(name))
	}), j.Variables...)
	events, sink := io.Pipe()
	var complaint tail
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = j.Worktree, strings.NewReader(j.Prompt), sink, &complaint, time.Second
	killGroup := inOwnGroup(cmd)
	ended := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // the program is told when this thread ends
		defer runtime.UnlockOSThread()
		err := cmd.Run()
		killGroup()
		_ = sink.Close() // it cannot fail
		ended <- err
	}()
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, longestEvent)
	var unread error
	for unread == nil && lines.Scan() {
		unread = each(lines.Bytes())
	}
	_ = events.Close() // a program that writes on gets a broken pipe
	err := <-ended
	if err = cmp.Or(unread, lines.Err(), err); err == nil || errors.Is(err, exec.ErrWaitDelay) { // it left something running
		return nil
	}
	return fmt.Errorf("%w %s", err, strings.ToValidUTF8(strings.TrimSpace(string(complaint)), ""))
}

// tail keeps the end of a stream.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-1000):]
	return len(p), nil
}

// note logs a new call, or how a known one now stands.
func (s *session) note(call toolcall.Record) {
	at := slices.Index(s.calls, call.ID)
	if at < 0 {
		at, s.calls = len(s.calls), append(s.calls, call.ID)
	}
	call.Output = clip.Middle(strings.ReplaceAll(call.Output, "\x00", "?"), longestOutput)
	s.logErr = cmp.Or(s.logErr, s.Log(at, call))
}

type object = map[string]any

func asJSON(value any) string {
	text, _ := json.Marshal(value) // it is made of plain values
	return string(text)
}
