package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/internal/toolcall"
	"reins/tasks/tools/page"
	"reins/tasks/tools/page/pdftext"
)

const maxReadBytes, maxPDFBytes = 10 << 20, 20 << 20

type readFileArgs struct {
	Path string `json:"path"`
	portion
}

func (a readFileArgs) subject() string { return pathSubject(a.Path) }

// ReadFile returns the read_file tool. ears may be nil.
func (w Workspaces) ReadFile(ears Transcriber) Tool {
	return New("read_file", `Read a text, PDF, image or recording in this chat's workspace, or list a folder (".").`, toolcall.Read, fileReader{w, page.NewReader(), ears}.read)
}

type fileReader struct {
	Workspaces
	pages page.Reader
	ears  Transcriber
}

func (w fileReader) read(ctx context.Context, scope Scope, args readFileArgs) (string, error) {
	name, err := workspacePath(args.Path)
	if err := cmp.Or(contextFailure(ctx), err); err != nil {
		return "", err
	}
	if err := w.AwaitFile(ctx, scope.Chat, name); err != nil {
		return "", err
	}
	var data []byte
	var listing string
	err = w.lookWithin(ctx, scope.files(), name, func(root *os.Root) (err error) {
		data, listing, err = readEntry(root, name)
		return err
	})
	if name == "." && errors.Is(err, os.ErrNotExist) { // nothing has been written yet
		listing, err = listFolder(nil), nil
	}
	var d document
	mime, isImage := imageType(data)
	ending := audioEnding(name, data)
	switch {
	case err != nil:
	case listing != "" || len(data) == 0:
		return Excerpt(cmp.Or(listing, "(empty file)"), args.Offset)
	case isImage && !utf8.Valid(data):
		return look(ctx, scope, mime, data)
	case ending != "" && (!utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0): // a text may begin as these do
		d.Text, err = w.ears.listen(ctx, scope, ending, data)
	case pdftext.Is(data):
		d.Page, err = w.pages.ReadPDF(ctx, data)
		err = unreadable(ctx, err)
	default:
		d.Text, err = fileText(name, data)
	}
	if err != nil {
		return "", err
	}
	return d.present(ctx, scope, args.portion)
}

// readEntry returns a file's bytes, or a folder's listing.
func readEntry(root *os.Root, name string) (data []byte, listing string, _ error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would block
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = file.Close() }() // only read from
	limit := int64(maxReadBytes)
	if strings.EqualFold(path.Ext(name), ".pdf") {
		limit = maxPDFBytes
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, "", err
	case info.IsDir():
		entries, err := file.ReadDir(0)
		return nil, listFolder(entries), err
	case !info.Mode().IsRegular():
		return nil, "", Fail(toolcall.Unreadable, "%s is not a regular file", name)
	case info.Size() > limit:
		return nil, "", Fail(toolcall.TooLarge, "%s has %d bytes; the limit is %d MB", name, info.Size(), limit>>20)
	}
	data, err = io.ReadAll(io.LimitReader(file, limit))
	return data, "", err
}

func fileText(name string, data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "", Fail(toolcall.Unreadable, "%s is binary, or text that is not UTF-8 (%d bytes)", name, len(data))
	}
	return cmp.Or(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "(empty file)"), nil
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
