package bot

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"reins/internal/chat"
	"reins/internal/store"
)

const (
	// LargestFile is the most bytes of a shared file that are saved.
	LargestFile = 20 << 20

	downloadTime = 3 * time.Minute
	longestName  = 50 // characters, which stays within a file system's 255 bytes
)

// Inbox keeps the files that people share, in each chat's workspace.
type Inbox interface {
	// Announce comes before Expect, in the write that stores the message, so that other nodes wait too.
	Announce(tx *store.Tx, in chat.ID, path string) error
	// Expect makes readers of a file wait until save has returned. It does not block.
	Expect(in chat.ID, path string, largest int64) (save func(context.Context, func(context.Context) (io.ReadCloser, error)) error)
	// Discard removes the files whose paths begin with prefix, and any still on their way.
	Discard(ctx context.Context, in chat.ID, prefix string) error
}

type download struct {
	path string
	open func(context.Context) (io.ReadCloser, error)
}

// fetch saves a message's files once it has committed.
func (h *Hub) fetch(tx *store.Tx, in chat.ID, files []download) error {
	for _, file := range files {
		if err := h.Inbox.Announce(tx, in, file.path); err != nil {
			return err
		}
		tx.AfterCommit(func() {
			save := h.Inbox.Expect(in, file.path, LargestFile)
			h.later("a shared file was not saved", in, downloadTime, func(ctx context.Context) error { return save(ctx, file.open) })
		})
	}
	return nil
}

// replaceFiles removes all of a message's files once it has committed, and fetches
// again those that are left, since a file's path depends on those before it.
func (h *Hub) replaceFiles(tx *store.Tx, m chat.Message, left []download) {
	tx.AfterCommit(func() {
		h.later("a message's files were not brought up to date", m.Chat, downloadTime, func(ctx context.Context) error {
			if err := h.Inbox.Discard(context.WithoutCancel(ctx), m.Chat, chat.InboxPrefix(m.Key)); err != nil || len(left) == 0 {
				return err
			}
			return h.DB.Write(ctx, func(tx *store.Tx) error { return h.fetch(tx, m.Chat, left) })
		})
	})
}

// inboxPath is safe on every system, and in a shell without quotes.
func inboxPath(key string, index int, given string) string {
	name := []rune(strings.Trim(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, given), "._"))
	if len(name) > longestName { // the end says what kind of file it is
		name = append(name[:longestName-10], name[len(name)-10:]...)
	}
	prefix := chat.InboxPrefix(key)
	if index > 0 {
		prefix += fmt.Sprint(index)
	}
	return strings.TrimSuffix(prefix+"-"+string(name), "-")
}
