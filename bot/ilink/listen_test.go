package ilink

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/standin"
)

// recording is a Host whose disk can be full.
type recording struct {
	bot.Host
	full    bool
	batches []bot.Batch
}

func (*recording) Report(context.Context, chat.Health) {}

func (r *recording) Commit(_ context.Context, batch bot.Batch) error {
	if r.full {
		return errors.New("the disk is full")
	}
	r.batches = append(r.batches, batch)
	return nil
}

func bound(t *testing.T, host bot.Host, base string) *binding {
	return &binding{Channel: New(Settings{}, host, http.DefaultClient, nil, standin.Log(t)), session: session{Token: "t", Base: base, User: "u"}}
}

func TestTheCursorMovesOnlyWithItsMessages(t *testing.T) {
	host := &recording{full: true}
	b := bound(t, host, "")
	news := updates{Cursor: "next", Messages: []message{{ID: "1", From: "u", Context: "c", Items: []item{{Type: textItem, Text: words{"hi"}}}}}}
	if err := b.take(t.Context(), news); err == nil || b.cursor != "" {
		t.Fatalf("after a failed commit: %v, at %q", err, b.cursor)
	}
	host.full = false
	for _, news := range []updates{news, {Cursor: "next"}, {}} { // a quiet poll writes nothing
		if err := b.take(t.Context(), news); err != nil || b.cursor != "next" {
			t.Fatalf("%v, at %q", err, b.cursor)
		}
	}
	if len(host.batches) != 1 || len(host.batches[0].Messages) != 1 || string(host.batches[0].State[cursorKey]) != `"next"` {
		t.Errorf("committed %+v", host.batches)
	}
}

func TestAQuietChatIsToldFromADeadNetwork(t *testing.T) {
	var dead atomic.Bool
	over := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if dead.Load() || strings.HasSuffix(r.URL.Path, "getupdates") {
			<-over
		}
		_, _ = w.Write([]byte("{}"))
	}))
	defer server.Close()
	defer close(over)
	b := bound(t, &recording{}, server.URL)
	b.patience = 500 * time.Millisecond
	if _, err := b.poll(t.Context(), 0); err != nil {
		t.Errorf("a quiet chat: %v", err)
	}
	dead.Store(true)
	if _, err := b.poll(t.Context(), 0); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a dead network: %v", err)
	}
}
