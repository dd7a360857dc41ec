package tools

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks/tools/page/pdftext"
)

func TestMain(m *testing.M) {
	pdftext.Enter()
	m.Run()
}

const studyRoom = chat.ID("terminal:room/学习群")

// called is what a tool returned to a test.
type called struct {
	t      *testing.T
	output string
	err    error
}

func callIn(t *testing.T, id chat.ID, tool Tool, args any) called {
	output, err := tool.run(t.Context(), Scope{Chat: id, Write: withoutStore}, string(must(json.Marshal(args))))
	return called{t, output, err}
}

func withoutStore(context.Context, func(*store.Tx) error) error { return nil }

func callTool(t *testing.T, tool Tool, args any) called { return callIn(t, studyRoom, tool, args) }

func (c called) gives(want string) {
	c.t.Helper()
	if c.err != nil || c.output != want {
		c.t.Errorf("got %q, %v\nwant %q", c.output, c.err, want)
	}
}

func (c called) fails(reason toolcall.Reason, words string) called {
	c.t.Helper()
	var failure *Failure
	if !errors.As(c.err, &failure) || failure.Reason != reason || !strings.Contains(c.err.Error(), words) {
		c.t.Errorf("got %.200q, %v (%#v)\nwant %s with %q", c.output, c.err, failure, reason, words)
	}
	return c
}

func (c called) hides(secrets ...string) {
	c.t.Helper()
	for _, secret := range secrets {
		if c.err != nil && strings.Contains(c.err.Error(), secret) {
			c.t.Errorf("%q shows %q", c.err, secret)
		}
	}
}

func serveLoopback(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func answerWith(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // a client may hang up on what it turns down
	}
}

// offlineTransport answers requests without any network.
type offlineTransport func(*http.Request) (*http.Response, error)

func (f offlineTransport) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
