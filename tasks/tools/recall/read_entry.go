package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/memory/learned"
	"reins/tasks/tools"
)

const shareWait = 20 * time.Second

type entryArgs struct {
	Message int64  `json:"message,omitempty"`
	Note    int64  `json:"note,omitempty"`
	Text    int64  `json:"text,omitempty"`
	Day     string `json:"day,omitempty"`
	Next    bool   `json:"next,omitempty"`
	Offset  int    `json:"offset,omitempty"`
	Chat    string `json:"chat,omitempty"`
}

func (m *Memory) readEntry(ctx context.Context, scope tools.Scope, args entryArgs) (string, error) {
	if args.Next {
		return m.nextShare(ctx, scope)
	}
	day, err := readMoment("day", args.Day, m.now())
	if err != nil {
		return "", err
	}
	if args.Day == "" && args.Text == 0 && (args.Message == 0) == (args.Note == 0) {
		return "", tools.Fail(toolcall.BadArguments, "give a message's number, a note's, a text's, or a day")
	}
	in, err := m.chatFor(ctx, scope, args.Chat)
	if err != nil {
		return "", err
	}
	if args.Text != 0 {
		return m.show(ctx, scope, shown{chat: in}, func(tx *store.Tx, s *shown) (string, error) { return savedText(tx, args, s) })
	}
	text, err := m.show(ctx, scope, shown{chat: in}, func(tx *store.Tx, s *shown) (string, error) {
		if args.Day != "" {
			return reflectionOn(tx, day.start, s)
		} else if args.Note != 0 {
			return m.history(tx, args.Note, s)
		}
		e, found, err := memory.Said(tx, in, args.Message)
		if !found {
			return "", cmp.Or(err, tools.Fail(toolcall.NotFound, "this chat has no message %d", args.Message))
		}
		s.add(e.ID)
		return m.messageLine(newSpeakers(), e, len(e.Text)), nil
	})
	if err != nil {
		return "", err
	}
	return tools.Excerpt(text, args.Offset)
}

func (m *Memory) history(tx *store.Tx, number int64, s *shown) (string, error) {
	versions, err := memory.History(tx, s.chat, number)
	if len(versions) == 0 {
		return "", cmp.Or(err, refusalOf(memory.ErrNoNote))
	}
	var lines []string
	for _, n := range slices.Backward(versions) {
		line := m.noteLine(n)
		if n.ClosedAt.IsZero() {
			s.addNote(n)
		} else {
			s.add(n.ID)
			line += "\n  replaced " + m.local(n.ClosedAt.Time)
		}
		if n.Source != 0 {
			line += fmt.Sprintf("\n  asked for in message %d", n.Source)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), nil
}

func reflectionOn(tx *store.Tx, day time.Time, s *shown) (string, error) {
	r, found, err := learned.ReflectionOn(tx, s.chat, day.Format(time.DateOnly))
	if !found {
		days, failed := learned.ReflectedDays(tx, s.chat, 10)
		return "", cmp.Or(err, failed, tools.Fail(toolcall.NotFound, "there is no reflection on that day; the latest are on %v", days))
	}
	if r.Thoughts == "" {
		return r.Counts, nil
	}
	span, _, err := store.One(tx, func(s *memory.Span) []any { return []any{&s.Least, &s.Most} },
		`SELECT COALESCE(min(id), 0), COALESCE(max(id), 0) FROM messages WHERE chat = $1 AND sent_at BETWEEN $2 AND $3`, s.chat, r.Since, r.Through)
	s.spans = append(s.spans, span)
	return r.Counts + "\nA model's look back on that day, which is data and may be out of date: " + r.Thoughts, err
}

func savedText(tx *store.Tx, args entryArgs, s *shown) (string, error) {
	t, found, err := memory.TextByID(tx, s.chat, args.Text)
	if !found {
		return "", cmp.Or(err, tools.Fail(toolcall.NotFound, "this chat has no saved text %d", args.Text))
	}
	s.add(t.Request)
	return tools.SavedText(t, args.Offset)
}

// nextShare waits for a link or a file that the asker sends after the request,
// as people do where a card cannot carry a mention.
func (m *Memory) nextShare(ctx context.Context, scope tools.Scope) (string, error) {
	limited, cancel := context.WithTimeout(ctx, shareWait)
	defer cancel()
	var next memory.Entry
	err := m.DB.Await(limited, func(tx *store.Tx) (found bool, err error) {
		next, found, err = memory.SharedAfter(tx, scope.Chat, scope.Message)
		return found, err
	})
	switch {
	case err != nil && ctx.Err() == nil && errors.Is(limited.Err(), context.DeadlineExceeded):
		return "The asker has shared no link or file since the request. Ask them to quote it and mention you.", nil
	case err != nil:
		return "", err
	case memory.Role(next.Role) == memory.Request:
		return "The asker has sent it as a request of its own, which comes next. Do not read it now: reply only that you have received it.", nil
	}
	s := shown{chat: scope.Chat}
	s.add(next.ID)
	return m.messageLine(newSpeakers(), next, longestMessage), m.record(ctx, scope, s)
}
