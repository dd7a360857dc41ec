package tools

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestPicturesPushOutOnlyOlderPictures(t *testing.T) {
	dir := t.TempDir()
	for i, name := range []string{"a-paper.pdf", "b", "c-photo.JPG"} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, inboxBytes*3/4), os.Chtimes(path, time.Time{}, time.Unix(int64(i+1), 0))); err != nil {
			t.Fatal(err)
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(trimFolder(root, "."), root.Close())
	left, _ := filepath.Glob(filepath.Join(dir, "*"))
	if want := []string{filepath.Join(dir, "a-paper.pdf"), filepath.Join(dir, "c-photo.JPG")}; err != nil || !slices.Equal(left, want) {
		t.Errorf("left: %v, %v", left, err)
	}
}
