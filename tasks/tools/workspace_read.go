package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/internal/toolcall"
)

const maxReadBytes = 10 << 20

type readFileArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty"`
}

func (a readFileArgs) subject() string { return pathSubject(a.Path) }

// ReadFile returns the read_file tool.
func (w Workspaces) ReadFile() Tool {
	return New("read_file", `Read a text file in this chat's workspace, or list a folder (".").`, toolcall.Read, w.read)
}

func (w Workspaces) read(ctx context.Context, scope Scope, args readFileArgs) (string, error) {
	name, err := workspacePath(args.Path)
	if err := cmp.Or(contextFailure(ctx), err); err != nil {
		return "", err
	}
	if err := w.AwaitFile(ctx, scope.Chat, name); err != nil {
		return "", err
	}
	var text string
	err = w.within(scope.files(), name, func(root *os.Root) (err error) {
		text, err = readEntry(root, name)
		return err
	})
	if name == "." && errors.Is(err, os.ErrNotExist) { // nothing has been written yet
		text, err = listFolder(nil), nil
	}
	if err != nil {
		return "", err
	}
	return Excerpt(text, args.Offset)
}

func readEntry(root *os.Root, name string) (string, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would block
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // only read from
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		entries, err := file.ReadDir(0)
		return listFolder(entries), err
	case !info.Mode().IsRegular():
		return "", Fail(toolcall.Unreadable, "%s is not a regular file", name)
	case info.Size() > maxReadBytes:
		return "", Fail(toolcall.TooLarge, "%s has %d bytes; the limit is %d MB", name, info.Size(), maxReadBytes>>20)
	}
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxReadBytes), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return "", err
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", Fail(toolcall.Unreadable, "%s is binary, or text that is not UTF-8 (%d bytes)", name, info.Size())
	}
	return cmp.Or(strings.ReplaceAll(string(data), "\r\n", "\n"), "(empty file)"), nil
}

func listFolder(entries []os.DirEntry) string {
	var lines []string
	for _, entry := range entries {
		if entry.IsDir() {
			lines = append(lines, entry.Name()+"/")
		} else if !strings.HasPrefix(entry.Name(), partialFilePrefix) {
			lines = append(lines, entry.Name())
		}
	}
	slices.Sort(lines)
	return cmp.Or(strings.Join(lines, "\n"), "(empty folder)")
}
