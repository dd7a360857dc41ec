package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"reins/internal/chat"
	"reins/internal/toolcall"
)

const (
	inboxBytes    = 200 << 20 // in one chat, for pictures and for the rest; past it the oldest go
	filesAtOnce   = 4         // in one chat
	failureIsKept = time.Hour
)

type inboxFile struct {
	chat chat.ID
	path string
}

// arrival is a shared file that is on its way, or that lately failed to come.
type arrival struct {
	done      chan struct{}
	err       error
	discarded atomic.Bool
}

// arrivals are what every copy of a Workspaces shares.
type arrivals struct {
	files sync.Map // of *arrival, by inboxFile
	turns sync.Map // of chan struct{}, by chat
}

// Expect makes readers of a file wait until save has returned.
func (w Workspaces) Expect(in chat.ID, name string, largest int64) (save func(context.Context, func(context.Context) (io.ReadCloser, error)) error) {
	if file := (inboxFile{in, name}); w.mirror != nil {
		return func(ctx context.Context, open func(context.Context) (io.ReadCloser, error)) error {
			return w.noteFailure(ctx, file, w.receive(ctx, file, largest, open))
		}
	}
	key, a := inboxFile{in, name}, &arrival{done: make(chan struct{}), err: errors.New("the download broke")}
	w.arrivals.files.Store(key, a)
	return func(ctx context.Context, open func(context.Context) (io.ReadCloser, error)) error {
		defer close(a.done)
		forget := func() { w.arrivals.files.CompareAndDelete(key, a) }
		if a.err = w.receive(ctx, key, largest, open); a.err != nil {
			time.AfterFunc(failureIsKept, forget)
			return a.err
		}
		if forget(); a.discarded.Load() {
			return w.Discard(ctx, in, name)
		}
		return nil
	}
}

func (w Workspaces) receive(ctx context.Context, file inboxFile, largest int64, open func(context.Context) (io.ReadCloser, error)) error {
	shared, _ := w.arrivals.turns.LoadOrStore(file.chat, make(chan struct{}, filesAtOnce))
	turns := shared.(chan struct{})
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	content, err := open(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // only read from
	if content = http.MaxBytesReader(nil, content, largest); w.mirror != nil {
		return w.receiveShared(ctx, file, content)
	}
	if err := os.MkdirAll(w.Folder(file.chat), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(w.Folder(file.chat))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // only a handle on the folder
	if err := replaceFile(root, file.path, content); err != nil {
		return err
	}
	return trimFolder(root, path.Dir(file.path))
}

// trimFolder removes the oldest files of an inbox that has grown too large.
func trimFolder(root *os.Root, folder string) error {
	entries, err := fs.ReadDir(root.FS(), folder)
	var files []inboxEntry
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() { // another download may have removed it
			files = append(files, inboxEntry{path.Join(folder, info.Name()), info.Size(), info.ModTime()})
		}
	}
	for _, name := range overflow(files) {
		err = errors.Join(err, root.RemoveAll(name))
	}
	return err
}

type inboxEntry struct {
	path string
	size int64
	made time.Time
}

// overflow lists the files for which an inbox has no room.
func overflow(files []inboxEntry) (paths []string) {
	slices.SortFunc(files, func(a, b inboxEntry) int { return b.made.Compare(a.made) })
	sizes := map[bool]int64{} // a stream of pictures must not push the documents out
	for _, file := range files {
		isMedia := slices.Contains([]string{"", ".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(file.path)))
		if sizes[isMedia] += file.size; sizes[isMedia] > inboxBytes {
			paths = append(paths, file.path)
		}
	}
	return paths
}

// Discard removes the shared files whose paths begin with prefix, and any still on their way.
func (w Workspaces) Discard(ctx context.Context, in chat.ID, prefix string) error {
	if w.mirror != nil {
		return w.eraseShared(ctx, in, prefix, func(name string) bool { return strings.HasPrefix(name, prefix) })
	}
	for key, a := range w.arrivals.files.Range {
		if file := key.(inboxFile); file.chat == in && strings.HasPrefix(file.path, prefix) {
			a.(*arrival).discarded.Store(true)
		}
	}
	err := w.within(in, prefix, func(root *os.Root) error {
		names, err := fs.Glob(root.FS(), prefix+"*")
		for _, name := range names {
			err = errors.Join(err, root.RemoveAll(name))
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// AwaitFile returns once a shared file has come, or says why it has not. For any other path it returns at once.
func (w Workspaces) AwaitFile(ctx context.Context, in chat.ID, name string) error {
	if w.mirror != nil {
		return w.awaitShared(ctx, inboxFile{in, name})
	}
	found, ok := w.arrivals.files.Load(inboxFile{in, name})
	if !ok {
		return nil
	}
	a := found.(*arrival)
	select {
	case <-a.done:
	case <-ctx.Done():
		return contextFailure(ctx)
	}
	return arrivalFailure(name, a.err)
}

func arrivalFailure(name string, err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return Fail(toolcall.TooLarge, "%s was not saved: it is over %d MB", name, tooLarge.Limit>>20)
	}
	if err != nil {
		return failConcealing(toolcall.NotFound, err, fmt.Sprintf("%s could not be downloaded; ask for it to be sent again", name))
	}
	return nil
}
