//go:build linux || darwin

package tools

import (
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"reins/internal/toolcall"
)

func TestANamedPipeDoesNotBlockReading(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	plantFile(t, w.Folder(studyRoom), "file", "")
	if err := syscall.Mkfifo(filepath.Join(w.Folder(studyRoom), "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	callTool(t, w.ReadFile(nil), readFileArgs{Path: "pipe"}).fails(toolcall.Unreadable, "not a regular file")
	callTool(t, w.ReadFile(nil), readFileArgs{Path: "pipe/x"}).fails(toolcall.BadArguments, "not a folder")
	callTool(t, w.WriteFile(), writeFileArgs{"pipe/x", "x"}).fails(toolcall.BadArguments, "not a folder")
}

func TestARewrittenScriptStaysRunnable(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	plantFile(t, w.Folder(studyRoom), "run.sh", "")
	script := filepath.Join(w.Folder(studyRoom), "run.sh")
	if err := syscall.Chmod(script, 0o755); err != nil {
		t.Fatal(err)
	}
	callTool(t, w.WriteFile(), writeFileArgs{"run.sh", "true"}).gives("wrote run.sh (bytes: 4, lines: 1)")
	if _, err := exec.LookPath(script); err != nil {
		t.Error(err)
	}
}
