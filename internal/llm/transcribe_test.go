package llm

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestATranscriptionCostsWhatWasReportedOrElseAnEstimate(t *testing.T) {
	for usage, want := range map[string]Usage{
		`{"type":"tokens","input_tokens":14,"output_tokens":45}`: {Model: "ears", Input: 14, Output: 45, Cost: 28},
		`{"type":"duration","seconds":3}`:                        {Model: "ears", Input: 11, Output: 2, Cost: 22},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"text":"hello!","usage":`+usage+`}`)
		}))
		t.Cleanup(server.Close)
		ears := New(Endpoint{BaseURL: server.URL, Name: "ears", Timeout: time.Minute, Prices: Prices{Input: 2}}, server.Client(), slog.New(slog.DiscardHandler))
		if text, got, err := ears.Transcribe(t.Context(), "a.mp3", make([]byte, 3000)); err != nil || text != "hello!" || got != want {
			t.Errorf("with %s: %q, %+v, %v", usage, text, got, err)
		}
	}
}
