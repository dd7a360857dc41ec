package tools

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"reins/internal/disk"
	"reins/internal/mirror"
	"reins/internal/toolcall"
)

const (
	maxWriteBytes     = 1 << 20
	partialFilePrefix = mirror.PartialPrefix
)

type writeFileArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (a writeFileArgs) subject() string { return pathSubject(a.Path) }

// WriteFile returns the write_file tool.
func (w Workspaces) WriteFile() Tool {
	return New("write_file", "Create or replace a text file in this chat's workspace.", toolcall.Write, w.write)
}

func (w Workspaces) write(ctx context.Context, scope Scope, args writeFileArgs) (string, error) {
	name, err := workspacePath(args.Path)
	if err := cmp.Or(contextFailure(ctx), err); err != nil {
		return "", err
	}
	if name == "." || strings.TrimRight(args.Path, `/\`) != args.Path {
		return "", Fail(toolcall.BadArguments, "the path must end in a file name, such as notes.md")
	}
	if len(args.Content) > maxWriteBytes {
		return "", Fail(toolcall.TooLarge, "the content has %d bytes; the limit is %d MB", len(args.Content), maxWriteBytes>>20)
	}
	if strings.HasPrefix(path.Base(name), partialFilePrefix) {
		return "", Fail(toolcall.BadArguments, "a name may not begin with %s", partialFilePrefix)
	}
	_, err = w.changing(ctx, scope, name, func() (string, error) {
		if err := os.MkdirAll(w.Folder(scope.files()), 0o700); err != nil {
			return "", fileFailure(name, err)
		}
		return "", w.within(scope.files(), name, func(root *os.Root) error {
			return replaceFile(root, name, strings.NewReader(args.Content))
		})
	})
	if err != nil {
		return "", err
	}
	lines := 0
	for range strings.Lines(args.Content) {
		lines++
	}
	return fmt.Sprintf("wrote %s (bytes: %d, lines: %d)", name, len(args.Content), lines), nil
}

// replaceFile also makes the folders on the way.
func replaceFile(root *os.Root, name string, content io.Reader) error {
	mode := os.FileMode(0o600)
	switch info, err := root.Stat(name); {
	case err == nil && info.IsDir():
		return Fail(toolcall.BadArguments, "%s is a folder", name)
	case err == nil:
		mode |= info.Mode() & 0o100 // a script stays runnable
	case !errors.Is(err, os.ErrNotExist):
		return err
	}
	folder := path.Dir(name)
	if err := root.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if err := disk.Replace(root, name, path.Join(folder, partialFilePrefix+rand.Text()), mode, content); err != nil {
		return err
	}
	return disk.SyncFolders(root, folder)
}
