package recall

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"reins/internal/chat"
	"reins/internal/llm"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks/tools"
)

const group, dm = chat.ID("t:group"), chat.ID("t:dm")

// world is a real store, a clock, and a model whose digest is a run's first and last lines.
type world struct {
	*Memory
	t     testing.TB
	clock time.Time

	mu      sync.Mutex
	serial  int64
	scripts []string // all that the model was given to digest
	meddle  func(script string) error
}

func newWorld(t testing.TB) *world {
	zone := time.FixedZone("", 8*3600)
	w := &world{t: t, clock: time.Date(2026, 10, 9, 21, 10, 0, 0, zone)}
	w.Memory = &Memory{
		DB: standin.OpenDB(t, t.TempDir()), Zone: zone, Now: func() time.Time { return w.clock },
		ChatNamed: func(tx *store.Tx, _ chat.ID, name string) (chat.ID, error) {
			if known, err := memory.HasChat(tx, chat.ID(name)); !known {
				return "", errors.Join(err, errors.New("no such chat"))
			}
			return chat.ID(name), nil
		},
	}
	return w
}

func (w *world) next() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.serial++
	return w.serial
}

func (w *world) write(fn func(*store.Tx) error) {
	w.t.Helper()
	if err := w.DB.Write(context.Background(), fn); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) at(written string) time.Time {
	at, err := time.ParseInLocation(minuteLayout, written, w.Zone)
	if err != nil {
		w.t.Fatal(err)
	}
	return at
}

func (w *world) hear(messages ...chat.Message) (last int64) {
	w.write(func(tx *store.Tx) (err error) {
		for _, m := range messages {
			if m.Key == "" {
				m.Key = fmt.Sprint("k", w.next())
			}
			if m.SenderName == "" {
				m.SenderName = string(m.Sender)
			}
			if last, _, err = memory.Record(tx, m, memory.Talk); err != nil {
				return err
			}
		}
		return nil
	})
	return last
}

func (w *world) say(in chat.ID, who chat.UserID, when, text string) int64 {
	return w.hear(chat.Message{Chat: in, Sender: who, Time: w.at(when), Text: text})
}

// asker is the scope of a new task.
func (w *world) asker(in chat.ID, who chat.UserID) tools.Scope {
	return tools.Scope{
		Chat: in, Direct: in == dm, Sender: who, SenderName: string(who), ByOwner: who == "owner", Task: w.next(), Write: w.DB.Write, Ask: w.ask,
		Receipt: func(*store.Tx, string) error { return nil },
	}
}

func (w *world) ask(_ context.Context, req llm.Request) (llm.Reply, error) {
	script := req.Messages[1].Content
	w.mu.Lock()
	w.scripts = append(w.scripts, script)
	w.mu.Unlock()
	if w.meddle != nil {
		if err := w.meddle(script); err != nil {
			return llm.Reply{}, err
		}
	}
	lines := strings.Split(script, "\n")
	return llm.Reply{Message: llm.Message{Content: lines[1] + "\n" + lines[len(lines)-3]}}, nil
}

// output is what a call gave the model.
type output struct {
	t    testing.TB
	text string
}

func call[Args any](w *world, tool func(context.Context, tools.Scope, Args) (string, error), scope tools.Scope, args Args) output {
	text, err := tool(context.Background(), scope, args)
	if failure, ok := errors.AsType[*tools.Failure](err); ok {
		text = fmt.Sprint(failure.Reason, ": ", err)
	} else if err != nil {
		w.t.Error(err)
	}
	return output{w.t, text}
}

func (o output) is(want string) {
	o.t.Helper()
	if o.text != want {
		o.t.Errorf("got:\n%s\nwant:\n%s", o.text, want)
	}
}

func (o output) has(wants ...string) output {
	o.t.Helper()
	for _, want := range wants {
		if !strings.Contains(o.text, want) {
			o.t.Errorf("no %q in:\n%.3000s", want, o.text)
		}
	}
	return o
}

func (o output) lacks(unwanted ...string) output {
	o.t.Helper()
	for _, bad := range unwanted {
		if strings.Contains(o.text, bad) {
			o.t.Errorf("%q in:\n%.3000s", bad, o.text)
		}
	}
	return o
}
