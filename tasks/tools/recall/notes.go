package recall

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/tasks/tools"
)

type rememberArgs struct {
	Text  string `json:"text"`
	Since string `json:"since,omitempty" jsonschema:"date it holds from, if not now"`
}

func (m *Memory) remember(ctx context.Context, scope tools.Scope, args rememberArgs) (string, error) {
	n, err := m.writeNote(ctx, scope, args.Since, func(tx *store.Tx, by memory.Author, since time.Time) (memory.Note, error) {
		return memory.Remember(tx, by, args.Text, since)
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("saved as note %d", n.Number), nil
}

type reviseArgs struct {
	Note   int64  `json:"note"`
	Text   string `json:"text,omitempty"`
	Retire bool   `json:"retire,omitempty"`
	Since  string `json:"since,omitempty"`
}

func (m *Memory) revise(ctx context.Context, scope tools.Scope, args reviseArgs) (string, error) {
	if !args.Retire && strings.TrimSpace(args.Text) == "" {
		return "", tools.Fail(toolcall.BadArguments, "give the note's whole new text, or retire: true")
	}
	n, err := m.writeNote(ctx, scope, args.Since, func(tx *store.Tx, by memory.Author, since time.Time) (memory.Note, error) {
		if args.Retire {
			return memory.Retire(tx, by, args.Note, since)
		}
		return memory.Correct(tx, by, args.Note, args.Text, since)
	})
	switch {
	case err != nil:
		return "", err
	case n.Retired:
		return fmt.Sprintf("retired note %d; its history is kept, and only the owner can erase that", n.Number), nil
	}
	return fmt.Sprintf("corrected note %d", n.Number), nil
}

func (m *Memory) writeNote(ctx context.Context, scope tools.Scope, sinceText string,
	write func(*store.Tx, memory.Author, time.Time) (memory.Note, error),
) (n memory.Note, err error) {
	by := memory.Author{
		Chat: scope.Chat, Direct: scope.Direct, User: scope.Sender, Name: scope.SenderName, IsOwner: scope.ByOwner, Source: scope.Message, Now: m.now(),
	}
	since, err := readDue("since", sinceText, by.Now)
	if err != nil {
		return n, err
	}
	var refusal error // kept from Write, which would take it for trouble with the database
	err = scope.Write(ctx, func(tx *store.Tx) (err error) {
		n, err = write(tx, by, since.start)
		if refusal = refusalOf(err); refusal != nil {
			return nil //nolint:nilerr // nothing was written
		}
		return err
	})
	return n, errors.Join(err, refusal)
}

func refusalOf(err error) error {
	switch {
	case errors.Is(err, memory.ErrNoNote):
		return tools.Fail(toolcall.NotFound, "%w; find its number with recall", err)
	case errors.Is(err, memory.ErrNotYours), errors.Is(err, memory.ErrForgotten):
		return tools.Fail(toolcall.NotAllowed, "%w", err)
	case errors.Is(err, memory.ErrBadNote):
		return tools.Fail(toolcall.BadArguments, "%w", err)
	}
	return nil
}
