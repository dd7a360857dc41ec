package tools

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/mirror"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/internal/toolcall"
)

const (
	sharedFileBytes, sharedFolderBytes, sharedEntries = 100 << 20, 1 << 30, 20_000

	janitorPause = time.Second
	lookPatience = 2 * time.Minute
)

// Shared keeps the workspaces in a database that other nodes use too, and this node's copies under cache.
func (w Workspaces) Shared(db *store.DB, cache string) Workspaces {
	w.mirror = &mirror.Mirror{DB: db, Dir: cache, Limits: mirror.Limits{FileBytes: sharedFileBytes, FolderBytes: sharedFolderBytes, Entries: sharedEntries}}
	return w
}

// Local is the workspaces that never leave this node, which are the worktrees of coding tasks.
func (w Workspaces) Local() Workspaces {
	w.mirror = nil
	return w
}

// looking is the one way to a workspace's files for a caller that changes nothing.
func (w Workspaces) looking(ctx context.Context, id chat.ID, look func() error) error {
	if w.mirror == nil {
		return look()
	}
	var own error
	err := w.mirror.Use(ctx, folderOf(id), func() error {
		own = look()
		return nil
	})
	if err != nil {
		return failConcealing("", err, "the workspace could not be fetched")
	}
	return own
}

// changing is the one way for any other. It returns once the change is there for
// every node. If replaces names a file, that is written whatever it has become meanwhile.
func (w Workspaces) changing(ctx context.Context, scope Scope, replaces string, change func() (string, error)) (output string, own error) {
	if w.mirror == nil {
		return change()
	}
	began := false
	err := w.mirror.Change(ctx, folderOf(scope.files()), scope.Write, replaces, func() {
		began = true
		output, own = change()
	})
	if err == nil {
		return output, own
	} else if !began {
		return "", failConcealing("", err, "the workspace could not be fetched, so nothing was done")
	}
	if own != nil {
		output = own.Error()
	}
	if output += "\n"; replaces != "" { // "wrote" would be untrue
		output = ""
	}
	if limit, ok := errors.AsType[*mirror.LimitError](err); ok {
		return "", Fail(toolcall.TooLarge, "%sNo change to the workspace was kept: %v. A command can keep what is large in $TMPDIR.", output, limit)
	}
	if conflict, ok := errors.AsType[*mirror.ConflictError](err); ok {
		return "", Fail("", "%sAnother task changed these meanwhile, and they stay as it left them: %s. Any other change was kept.",
			output, clip.Line(strings.Join(conflict.Paths, ", "), 500))
	}
	return "", failConcealing("", err, output+"The changes to the workspace could not be stored.")
}

// Keep carries what other nodes erase into this one's data folder, until shut is called.
func (w Workspaces) Keep(ctx context.Context, log *slog.Logger) (shut func()) {
	if w.mirror == nil {
		return func() {}
	}
	db, janitor, troubled := w.mirror.DB, mirror.Janitor{Mirror: *w.mirror}, false
	caughtUp := sync.OnceFunc(func() { log.Info("this node holds no file that has been erased") })
	return sleep.Every(ctx, janitorPause, func(ctx context.Context) {
		err := cmp.Or(janitor.Look(ctx), w.Local().SweepScratch(ctx, db))
		if err != nil && ctx.Err() == nil && !troubled {
			log.Warn("this node's copies of the workspaces could not be tidied; retrying", "err", err)
		}
		if troubled = err != nil; !troubled {
			caughtUp()
		}
	})
}
