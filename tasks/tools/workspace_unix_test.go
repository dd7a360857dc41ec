//go:build linux || darwin

package tools

import (
	"path/filepath"
	"syscall"
	"testing"

	"reins/internal/toolcall"
)

func TestANamedPipeDoesNotBlockReading(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	plantFile(t, w.folder(studyRoom), "file", "")
	if err := syscall.Mkfifo(filepath.Join(w.folder(studyRoom), "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	callTool(t, w.ReadFile(), readFileArgs{Path: "pipe"}).fails(toolcall.Unreadable, "not a regular file")
}
