// Package recall holds the tools by which a task keeps notes and reads its
// chat's past. The chat comes from the task. Only the owner, in their own DM,
// may name another, and nothing of that DM is then written to the other chat.
package recall

import (
	"context"
	"strings"
	"sync"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/tasks/tools"
)

// Memory is what the tools share. It must not be copied.
type Memory struct {
	DB   *store.DB
	Zone *time.Location
	Now  func() time.Time
	// ChatNamed finds the chat that the owner, writing in from, means by a name.
	// Its error is shown to the model.
	ChatNamed func(tx *store.Tx, from chat.ID, name string) (chat.ID, error)
	// Link, if set, gives the address of a message, or nothing.
	Link func(in chat.ID, thread, key string) string

	digesting sync.Map // for each chat, a chan that holds a token while a task digests it
}

// Tools returns the tools, in the order in which to offer them.
func (m *Memory) Tools() []tools.Tool {
	return []tools.Tool{
		tools.New("recall", "Search this chat's past messages and notes.", toolcall.Read, m.recall),
		tools.New("read_chat", "Read all messages of a period, to summarise. Default: this thread, else today.", toolcall.Read, m.readChat),
		tools.New("read_entry", "A whole message, note history, saved text or day's reflection. next: await the asker's link.", toolcall.Read, m.readEntry).Deferred(),
		tools.New("remember", "Save a note for this chat. Write dates in full.", toolcall.Remember, m.remember),
		tools.New("revise_note", "Correct or retire a note.", toolcall.Remember, m.revise).Deferred(),
	}
}

func (m *Memory) now() time.Time { return m.Now().In(m.Zone) }

// chatFor is the chat that a call reads.
func (m *Memory) chatFor(ctx context.Context, scope tools.Scope, name string) (in chat.ID, err error) {
	if strings.TrimSpace(name) == "" {
		return scope.Chat, nil
	}
	err = m.DB.Read(ctx, func(tx *store.Tx) (err error) {
		in, err = m.ChatNamed(tx, scope.Chat, name)
		return err
	})
	switch {
	case err == nil && in == scope.Chat:
	case !scope.ByOwner || !scope.Direct: // whether or not there is such a chat
		return "", tools.Fail(toolcall.NotAllowed, `only the owner, in their own DM, may name a chat; leave "chat" out to read this one`)
	case err != nil:
		return "", tools.Fail(toolcall.NotFound, "%w", err)
	}
	return in, nil
}

// shown is what one call's output draws on.
type shown struct {
	chat  chat.ID
	spans []memory.Span
	notes map[int64]int64 // the number of the note, by the id of its version
}

func (s *shown) add(id int64) { s.spans = append(s.spans, memory.Span{Least: id, Most: id}) }

func (s *shown) addNote(n memory.Note) {
	if s.add(n.ID); s.notes == nil {
		s.notes = map[int64]int64{}
	}
	s.notes[n.ID] = n.Number
}

// record must succeed before the output is returned, or erasing could not find
// it. A note is warmed once by a task, and only by a task of its own chat.
func (m *Memory) record(ctx context.Context, scope tools.Scope, s shown) error {
	if len(s.spans) == 0 {
		return nil
	}
	return scope.Write(ctx, func(tx *store.Tx) error {
		for _, span := range s.spans {
			fresh, err := memory.RecordReading(tx, scope.Task, scope.Message, memory.Reading{Chat: s.chat, Span: span})
			if number, isNote := s.notes[span.Least]; fresh && isNote && s.chat == scope.Chat {
				err = memory.Warm(tx, s.chat, number, m.now())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// show returns what read makes of a snapshot, once it is on record what that drew on.
func (m *Memory) show(ctx context.Context, scope tools.Scope, s shown, read func(*store.Tx, *shown) (string, error)) (text string, err error) {
	err = m.DB.Read(ctx, func(tx *store.Tx) (err error) {
		text, err = read(tx, &s)
		return err
	})
	if err != nil {
		return "", err
	}
	return text, m.record(ctx, scope, s)
}
