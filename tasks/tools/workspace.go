package tools

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"reins/internal/chat"
	"reins/internal/mirror"
	"reins/internal/toolcall"
)

const maxPathBytes = 1024

// Workspaces gives each chat a folder of its own, which its file tools cannot leave.
type Workspaces struct {
	dir      string
	arrivals *arrivals
	mirror   *mirror.Mirror // nil if the folders under dir are all that there is
}

// NewWorkspaces keeps the folders under dir. Nothing is created before a write.
func NewWorkspaces(dir string) Workspaces { return Workspaces{dir: dir, arrivals: &arrivals{}} }

// Exists reports whether path names a file or a folder in the chat's workspace.
func (w Workspaces) Exists(chat chat.ID, path string) bool {
	name, err := workspacePath(path)
	if err != nil || name == "." {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookPatience)
	defer cancel()
	return w.lookWithin(ctx, chat, name, func(root *os.Root) error {
		_, err := root.Stat(name)
		return err
	}) == nil
}

// Folder is where a workspace is, whether or not it exists.
func (w Workspaces) Folder(id chat.ID) string {
	if w.mirror != nil {
		return w.mirror.Path(folderOf(id))
	}
	return filepath.Join(w.dir, filepath.FromSlash(folderOf(id)))
}

func folderOf(id chat.ID) string { return folderName(id.Channel()) + "/" + folderName(id.Address()) }

func (w Workspaces) lookWithin(ctx context.Context, id chat.ID, name string, look func(*os.Root) error) error {
	return w.looking(ctx, id, func() error { return w.within(id, name, look) })
}

// within runs use on the chat's folder, and makes any error a Failure about name.
func (w Workspaces) within(id chat.ID, name string, use func(*os.Root) error) error {
	root, err := os.OpenRoot(w.Folder(id))
	if err != nil {
		return fileFailure(name, err)
	}
	defer func() { _ = root.Close() }() // only a handle on the folder
	if err = use(root); err == nil {
		return nil
	}
	// The os package does not export its error for an escape, so provoke one to compare with.
	if _, escape := root.Lstat(".."); errors.Is(err, errors.Unwrap(escape)) {
		return outsideWorkspace()
	}
	return fileFailure(name, err)
}

// workspacePath cleans a path from the model. Both kinds of slash separate
// folders, so that a path means the same on every system.
func workspacePath(given string) (string, error) {
	name := path.Clean(strings.ReplaceAll(strings.TrimSpace(given), `\`, "/"))
	if len(name) > maxPathBytes || strings.ContainsFunc(name, unicode.IsControl) {
		return "", Fail(toolcall.BadArguments, "the path is too long or has control characters")
	}
	first, _, _ := strings.Cut(name, "/")
	isDrive := len(first) == 2 && first[1] == ':'
	if !filepath.IsLocal(name) || first == "~" || isDrive {
		return "", outsideWorkspace()
	}
	return name, nil
}

func outsideWorkspace() error {
	return Fail(toolcall.NotAllowed, "that path leaves this chat's workspace; use a relative path such as notes.md")
}

func fileFailure(name string, err error) error {
	var (
		failure *Failure
		errno   syscall.Errno
	)
	fail := func(reason toolcall.Reason, text string) error { return failConcealing(reason, err, name+": "+text) }
	switch {
	case errors.As(err, &failure):
		return err
	case errors.Is(err, fs.ErrNotExist):
		return fail(toolcall.NotFound, `no such file; read "." to list the workspace`)
	case !errors.As(err, &errno):
		return fail("", "the file system failed")
	case isDiskFull(errno):
		return fail(toolcall.DiskFull, "the disk is full")
	case errno == syscall.ENOTDIR, errors.Is(err, fs.ErrExist):
		return fail(toolcall.BadArguments, "a part of the path is a file, not a folder")
	case errno == syscall.ENAMETOOLONG:
		return fail(toolcall.BadArguments, errno.Error())
	case errors.Is(err, fs.ErrPermission):
		return fail(toolcall.NotAllowed, errno.Error())
	default:
		return fail("", errno.Error())
	}
}

func isDiskFull(errno syscall.Errno) bool {
	const handleDiskFull, diskFull, quotaExceeded = 39, 112, 1295 // Windows' own codes
	return errno == syscall.ENOSPC || errno == syscall.EDQUOT ||
		runtime.GOOS == "windows" && slices.Contains([]syscall.Errno{handleDiskFull, diskFull, quotaExceeded}, errno)
}

// pathSubject is a path as a permission's pattern sees it.
func pathSubject(given string) string {
	name, _ := workspacePath(given) // the tool refuses a bad one
	return name
}
