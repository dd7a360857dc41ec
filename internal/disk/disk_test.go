package disk_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"reins/internal/disk"
)

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	want := func(content string) {
		t.Helper()
		entries, _ := fs.ReadDir(root.FS(), ".")
		if got, err := root.ReadFile("a"); string(got) != content || len(entries) != 1 {
			t.Errorf("the file holds %q (%v), among %v; want %q alone", got, err, entries, content)
		}
	}

	err = errors.Join(disk.Create(root, "a", 0o600, strings.NewReader("first")), disk.Replace(root, "a", "a.new", 0o600, strings.NewReader("second")))
	if err != nil {
		t.Fatal(err)
	}
	want("second")

	broken := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if err := disk.Replace(root, "a", "a.new", 0o600, broken); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a source that breaks gave %v", err)
	}
	if err := disk.Create(root, "a", 0o600, strings.NewReader("third")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating it again gave %v", err)
	}
	want("second")
}
