package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/internal/goal"
	"reins/internal/toolcall"
)

func TestAnEditChangesOnlyItsPassage(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	edit, folder := w.EditFile(), w.Folder(studyRoom)
	plantFile(t, folder, "a", "\ufeff一\r\nb\r\nb\r\n")
	callTool(t, edit, editFileArgs{Path: "a", Old: "b", New: "c"}).fails(toolcall.BadArguments, "2 times")
	callTool(t, edit, editFileArgs{Path: "a", Old: "z", New: "c"}).fails(toolcall.NotFound, "does not hold")
	callTool(t, edit, editFileArgs{Path: "a", New: "c"}).fails(toolcall.BadArguments, "empty")
	callTool(t, edit, editFileArgs{Path: "../a", Old: "b", New: "c"}).fails(toolcall.NotAllowed, "leaves")
	callTool(t, edit, editFileArgs{Path: "a", Old: "一\nb", New: "二\n\nb"}).gives("edited a (places: 1)")
	callTool(t, edit, editFileArgs{Path: "a", Old: "b", New: "$1", All: true}).gives("edited a (places: 2)")
	if got := string(must(os.ReadFile(filepath.Join(folder, "a")))); got != "\ufeff二\r\n\r\n$1\r\n$1\r\n" {
		t.Errorf("the file holds %q", got)
	}
}

func TestASearchFindsLinesAndPaths(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	search, folder := w.SearchFiles(), w.Folder(studyRoom)
	plantFile(t, folder, "a.go", "x\r\nfunc pay\r\n")
	plantFile(t, folder, "pay.bin", "\x00pay")
	plantFile(t, filepath.Join(folder, ".git"), "index", "pay")
	plantFile(t, filepath.Join(folder, "many"), "b", strings.Repeat("y\n", 99_999))
	callTool(t, search, searchFilesArgs{Pattern: `pay($|\.)`}).gives("a.go:2: func pay\npay.bin")
	callTool(t, search, searchFilesArgs{Pattern: "pay", Path: "many"}).gives(toolcall.NoResults)
	callTool(t, search, searchFilesArgs{Pattern: "^y"}).hides("b:9999:")
	callTool(t, search, searchFilesArgs{Pattern: "("}).fails(toolcall.BadArguments, "missing closing")

	bounded := Scope{Chat: studyRoom, Write: withoutStore, Bounds: []goal.Bounds{{NoPaths: []string{"*.go"}}}}
	output, err := search.run(t.Context(), bounded, `{"pattern":"pay"}`)
	called{t, output, err}.gives("pay.bin")
}
