//go:build unix

package mcp

import (
	"encoding/json"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/tasks/tools"
)

func TestAFrozenServerIsReplacedEvenIfItsInputIsFull(t *testing.T) {
	t.Parallel()
	s := overStdio(t, "tools")
	before := outcome(t, s, "pid")
	if err := s.link.process.cmd.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	s.timeout = 20 * time.Millisecond
	if _, err := s.call(t.Context(), "wait", json.RawMessage(`{"a":"`+strings.Repeat("x", 1<<20)+`"}`)); !errors.Is(err, tools.ErrUnknownEffect) {
		t.Errorf("got %v", err)
	}
	s.timeout = time.Minute
	if after := outcome(t, s, "pid"); after == before || strings.Trim(after, "0123456789") != "" {
		t.Errorf("process %s, and then %s", before, after)
	}
}
