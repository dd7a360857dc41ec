package tools

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"reins/internal/standin"

	"reins/internal/toolcall"
)

// plantFile puts a file in place without the tool.
func plantFile(t *testing.T, folder, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestFilesAreWrittenListedAndRead(t *testing.T) {
	w := NewWorkspaces(filepath.Join(t.TempDir(), "workspaces"))
	read, write := w.ReadFile(nil), w.WriteFile()
	callTool(t, read, readFileArgs{Path: "."}).gives("(empty folder)")
	callTool(t, read, readFileArgs{Path: "a.md"}).fails(toolcall.NotFound, "a.md").hides(w.dir)
	if _, err := os.Stat(w.dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading created the folder: %v", err)
	}

	callTool(t, write, writeFileArgs{"./笔记/a.md", "old\n"}).gives("wrote 笔记/a.md (bytes: 4, lines: 1)")
	callTool(t, write, writeFileArgs{`笔记\a.md`, "一\n二"}).gives("wrote 笔记/a.md (bytes: 7, lines: 2)")
	callTool(t, write, writeFileArgs{"empty", ""}).gives("wrote empty (bytes: 0, lines: 0)")
	plantFile(t, w.Folder(studyRoom), partialFilePrefix+"left", "half")
	callTool(t, read, readFileArgs{Path: "笔记/a.md"}).gives("一\n二")
	callTool(t, read, readFileArgs{Path: "笔记/a.md", portion: portion{Offset: 2}}).gives("二\n[characters 2-3 of 3; this is the end]")
	callTool(t, read, readFileArgs{Path: "empty"}).gives("(empty file)")
	callTool(t, read, readFileArgs{Path: "."}).gives("empty\n笔记/")
	callTool(t, read, readFileArgs{Path: "笔记/"}).gives("a.md")
	callIn(t, "terminal:room/other", read, readFileArgs{Path: "empty"}).fails(toolcall.NotFound, "no such file")
	if !w.Exists(studyRoom, "./笔记/a.md") || w.Exists(studyRoom, "a.md") || w.Exists(studyRoom, "") || w.Exists("slack:room/学习群", "empty") {
		t.Error("Exists disagrees with the files")
	}

	for name, want := range map[string]fs.FileMode{".": 0o700, "terminal/room+学习群/笔记": 0o700, "terminal/room+学习群/笔记/a.md": 0o600} {
		if mode := must(os.Stat(filepath.Join(w.dir, name))).Mode().Perm(); mode != want && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %o, want %o", name, mode, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	read := func(content string) called {
		plantFile(t, w.Folder(studyRoom), "file", content)
		return callTool(t, w.ReadFile(nil), readFileArgs{Path: "file"})
	}
	read("\ufeff学\r\na").gives("学\na")
	read("\xff\xfe\x66\x5b\r\x00\n\x00a\x00").gives("学\na")
	read("\xfe\xff\x5b\x66").gives("学")
	read("a").gives("a")
	read("PK\x03\x04\x00\x00").fails(toolcall.Unreadable, "binary")
	read("\xc4\xe3\xba\xc3").fails(toolcall.Unreadable, "not UTF-8")
	read(strings.Repeat("x", maxReadBytes+1)).fails(toolcall.TooLarge, "10 MB")
}

func TestWritesThatMakeNoSense(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	write := w.WriteFile()
	plantFile(t, filepath.Join(w.Folder(studyRoom), "folder"), "file", "old")
	for _, path := range []string{"", ".", "new/", "folder", "a\x00b", "folder/file/x", strings.Repeat("x", 300)} {
		callTool(t, write, writeFileArgs{path, "new"}).fails(toolcall.BadArguments, "").hides(w.dir)
	}
	callTool(t, write, writeFileArgs{"folder/file", strings.Repeat("x", maxWriteBytes+1)}).fails(toolcall.TooLarge, "1 MB")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := write.run(ctx, Scope{Chat: studyRoom}, `{"path":"folder/file","content":"new"}`); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	callTool(t, w.ReadFile(nil), readFileArgs{Path: "folder/file"}).gives("old")
}

func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	plantFile(t, w.Folder(studyRoom), "notes.md", "old")
	for _, errno := range []error{syscall.ENOSPC, syscall.EDQUOT} {
		content := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(&fs.PathError{Op: "write", Path: w.dir, Err: errno}))
		err := w.within(studyRoom, "notes.md", func(root *os.Root) error { return replaceFile(root, "notes.md", content) })
		called{t: t, err: err}.fails(toolcall.DiskFull, "disk is full").hides(w.dir)
	}
	callTool(t, w.ReadFile(nil), readFileArgs{Path: "notes.md"}).gives("old")
	if entries := must(os.ReadDir(w.Folder(studyRoom))); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
}

func TestFileToolsStayInTheWorkspace(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	other := w.Folder("terminal:other")
	plantFile(t, other, "secret", "private")
	plantFile(t, w.Folder(studyRoom), "mine", "")
	for link, target := range map[string]string{"file": "../other/secret", "folder": "../other", "absolute": other, "dangling": "../other/new"} {
		if err := os.Symlink(target, filepath.Join(w.Folder(studyRoom), link)); err != nil {
			t.Skipf("cannot make links here: %v", err)
		}
	}
	for _, path := range []string{
		"..", "../other/secret", `..\other\secret`, "a/../../other/secret", filepath.Join(other, "secret"), "~/notes", `C:\notes`,
		"file", "folder/secret", "folder/new/file", "absolute/secret", "dangling",
	} {
		callTool(t, w.ReadFile(nil), readFileArgs{Path: path}).fails(toolcall.NotAllowed, "relative path").hides(w.dir)
		callTool(t, w.WriteFile(), writeFileArgs{path, "x"}).fails(toolcall.NotAllowed, "relative path").hides(w.dir)
		if w.Exists(studyRoom, path) {
			t.Errorf("%s exists", path)
		}
	}
	callIn(t, "terminal:other", w.ReadFile(nil), readFileArgs{Path: "."}).gives("secret")
	callIn(t, "terminal:other", w.ReadFile(nil), readFileArgs{Path: "secret"}).gives("private")
}

func TestAnyPathIsWrittenInsideOrRefused(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	read, write := w.ReadFile(nil), w.WriteFile()
	piece := rapid.SampledFrom([]string{"a", "b.md", "学", "..", ".", "/", "/", `\`, " ", "~", "C:"})
	standin.Property(t, 100, func(property *rapid.T) {
		path := strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(property, "path"), "")
		var failure *Failure
		if err := callTool(t, write, writeFileArgs{path, "<" + path}).err; err != nil {
			if !errors.As(err, &failure) || strings.Contains(err.Error(), w.dir) {
				property.Fatalf("failed with %v", err)
			}
		} else if back := callTool(t, read, readFileArgs{Path: path}); back.output != "<"+path || !w.Exists(studyRoom, path) {
			property.Fatalf("read back %q, %v", back.output, back.err)
		}
		if beside := must(filepath.Glob(filepath.Join(w.dir, "*", "*"))); len(beside) > 1 || len(must(os.ReadDir(w.dir))) > 1 {
			property.Fatalf("wrote outside the workspace: %v", beside)
		}
	})
}
