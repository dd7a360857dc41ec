package tools

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"reins/internal/chat"
	"reins/internal/mirror"
	"reins/internal/toolcall"
)

// Remove deletes a chat's workspace.
func (w Workspaces) Remove(ctx context.Context, id chat.ID) error {
	if w.mirror != nil {
		return errors.Join(w.eraseShared(ctx, id, "", nil), w.Local().Remove(ctx, id))
	}
	err := w.within(id, ".", func(root *os.Root) error {
		return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			return root.Chmod(name, 0o700) // a command may have left it read-only
		})
	})
	if gone := os.RemoveAll(w.Folder(id)); gone != nil {
		return errors.Join(gone, err)
	}
	return nil
}

// Rewrite passes a file through change, if it is still one that write_file could have made.
func (w Workspaces) Rewrite(ctx context.Context, id chat.ID, path string, change func(string) string) (own error) {
	if w.mirror == nil {
		return w.rewriteHere(id, path, change)
	}
	for {
		err := w.mirror.Change(ctx, folderOf(id), w.mirror.DB.Write, "", func() { own = w.rewriteHere(id, path, change) })
		// If a task has just written the file, it is that text which must be changed.
		if conflict, ok := errors.AsType[*mirror.ConflictError](err); !ok {
			return errors.Join(own, err, w.mirror.Purge(ctx, folderOf(id)))
		} else if err := w.mirror.Purge(ctx, folderOf(id)); err != nil {
			return errors.Join(conflict, err)
		}
	}
}

func (w Workspaces) rewriteHere(id chat.ID, path string, change func(string) string) error {
	name, err := workspacePath(path)
	if err == nil {
		err = w.within(id, name, func(root *os.Root) error {
			if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxWriteBytes {
				return err
			}
			content, err := root.ReadFile(name)
			if text := change(string(content)); err == nil && text != string(content) {
				return replaceFile(root, name, strings.NewReader(text))
			}
			return err
		})
	}
	if failure, ok := errors.AsType[*Failure](err); ok && !errors.Is(err, fs.ErrPermission) &&
		slices.Contains([]toolcall.Reason{toolcall.NotFound, toolcall.BadArguments, toolcall.NotAllowed}, failure.Reason) {
		return nil // the path no longer leads to a file in the workspace
	}
	return err
}
