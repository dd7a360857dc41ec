// Package standin serves, on loopback, the outside services that tests run the
// real client libraries against. Only tests import it.
package standin

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"
)

// patience bounds a wait for an event that a broken build would never send.
const patience = time.Minute

// Context ends with the test, or when a test that hangs should fail.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// NeedProgram takes the error of looking for another program. It skips the test, but fails it in CI.
func NeedProgram(t testing.TB, missing error) {
	if t.Helper(); missing != nil && os.Getenv("CI") == "true" {
		t.Fatal(missing)
	} else if missing != nil {
		t.Skip(missing)
	}
}

// Log writes to the test's output.
func Log(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

// Background runs a long-lived part until stop is called or the test ends.
func Background(t testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// watched is state that a test can wait on.
type watched struct {
	t       testing.TB
	mu      sync.Mutex
	changed chan struct{}
}

func (w *watched) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	if w.changed != nil {
		close(w.changed)
		w.changed = nil
	}
}

// look also returns what the next update closes.
func (w *watched) look(holds func() bool) (bool, <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	met := holds()
	if !met && w.changed == nil { // one made on a fake clock could not be closed from outside it
		w.changed = make(chan struct{})
	}
	return met, w.changed
}

func (w *watched) await(what string, holds func() bool) {
	w.t.Helper()
	deadline := time.After(patience)
	for {
		met, changed := w.look(holds)
		if met {
			return
		}
		select {
		case <-changed:
		case <-deadline:
			w.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// object is a JSON object on the wire.
type object = map[string]any

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // a test may have killed the client
}
