package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"reins/internal/llm"
	"reins/internal/standin"
)

const (
	apiKey = "sk-not-a-real-key"
	hello  = `{"choices":[{"delta":{"content":"hello"},"finish_reason":"stop"}]}`
)

// transport answers in memory, so that a fake clock can run.
type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func respond(status int, kind, body string, header ...string) *http.Response {
	resp := &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {kind}}, Body: io.NopCloser(strings.NewReader(body))}
	for i := 0; i < len(header); i += 2 {
		resp.Header.Set(header[i], header[i+1])
	}
	return resp
}

func stream(events ...string) *http.Response {
	return respond(200, "text/event-stream", "data: "+strings.Join(events, "\n\ndata: ")+"\n\n")
}

func complete(t testing.TB, streamed bool, answer transport, messages ...llm.Message) (llm.Reply, error) {
	endpoint := llm.Endpoint{BaseURL: "http://127.0.0.1/v1", APIKey: apiKey, Name: "m", Stream: streamed, Timeout: 90 * time.Second}
	messages = append([]llm.Message{{Role: llm.User, Content: "hi"}}, messages...)
	return llm.New(endpoint, &http.Client{Transport: answer}, standin.Log(t)).Complete(t.Context(), llm.Request{Messages: messages})
}

func always(resp *http.Response) transport {
	return func(*http.Request) (*http.Response, error) { return resp, nil }
}

func TestStreamedAndPlainRepliesAreTheSame(t *testing.T) {
	model := standin.StartModel(t, func(standin.Ask) standin.Say {
		return standin.Say{Text: "one moment", Reasoning: new("hm"), Uses: []standin.Use{{Tool: "a", Args: `{"x":1}`}, {Tool: "b"}}}
	}, nil)
	for i, streamed := range []bool{true, false} {
		client := llm.New(llm.Endpoint{Provider: "openai", BaseURL: model.URL, Name: "m", Stream: streamed, Timeout: time.Minute}, http.DefaultClient, standin.Log(t))
		got, err := client.Complete(t.Context(), llm.Request{Messages: []llm.Message{{Role: llm.User, Content: "hi"}}})
		want := llm.Reply{
			Usage: llm.Usage{Model: "m", Input: 100, Cached: 40, Output: 10},
			Message: llm.Message{Role: llm.Assistant, Content: "one moment", From: "openai/m", Reasoning: llm.Reasoning{ReasoningContent: new("hm")}, Calls: []llm.Call{
				{ID: fmt.Sprintf("call-%d-0", i+1), Name: "a", Args: `{"x":1}`}, {ID: fmt.Sprintf("call-%d-1", i+1), Name: "b", Args: "{}"},
			}},
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" || model.Asks("m", 0)[i].Stream != streamed {
			t.Errorf("streamed=%v: %v\n%s", streamed, err, diff)
		}
	}
}

func TestAPlainReplyToAStreamRequestIsRead(t *testing.T) {
	got, err := complete(t, true, always(respond(200, "application/json; charset=utf-8", `{"choices":[{"message":{"content":"hello"}}]}`)))
	if err != nil || got.Message.Content != "hello" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCallsAreAssembledHoweverTheyAreSplitAndLabelled(t *testing.T) {
	standin.Property(t, 300, func(r *rapid.T) {
		style := rapid.SampledFrom([]string{"id and index", "id on every piece", "no index", "no id", "index always 0", "neither"}).Draw(r, "style")
		want := rapid.SliceOfN(rapid.StringMatching(`\{"q":"[a-z学习 ]{0,12}"\}`), 1, 4).Draw(r, "arguments")
		var events []string
		for i, args := range want {
			runes := []rune(args)
			cut := rapid.IntRange(0, len(runes)).Draw(r, "cut")
			for n, part := range []string{string(runes[:cut]), string(runes[cut:])} {
				piece := map[string]any{"index": i, "function": map[string]string{"arguments": part}}
				if n == 0 {
					piece["function"] = map[string]string{"name": "search", "arguments": part}
				}
				if n == 0 && style != "no id" && style != "neither" || style == "id on every piece" {
					piece["id"] = fmt.Sprint("id", i)
				}
				switch style {
				case "no index", "neither":
					delete(piece, "index")
				case "index always 0":
					piece["index"] = 0
				}
				encoded, _ := json.Marshal(piece)
				events = append(events, `{"choices":[{"delta":{"tool_calls":[`+string(encoded)+`]}}]}`)
			}
		}
		reply, err := complete(t, true, always(stream(append(events, `{"choices":[{"delta":{},"finish_reason":"stop"}]}`)...)))
		got, ids := []string{}, map[string]bool{"": true}
		for _, call := range reply.Message.Calls {
			got, ids[call.ID] = append(got, call.Args), true
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" || len(ids) != len(want)+1 {
			r.Fatalf("%v, ids %v\n%s", err, ids, diff)
		}
	})
}

func TestWhatProvidersWantBackSurvivesStorage(t *testing.T) {
	reply, err := complete(t, true, always(stream(
		`{"choices":[{"delta":{"reasoning_content":"","reasoning_details":[{"data":"opaque"}],"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{\"half"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"extra_content":{"google":{"thought_signature":"sig"}}}]},"finish_reason":"length"}]}`)))
	if err != nil || !reply.CutOff {
		t.Fatalf("got %+v, %v", reply, err)
	}
	var restored llm.Message
	stored, _ := json.Marshal(reply.Message)
	if err := json.Unmarshal(stored, &restored); err != nil {
		t.Fatal(err)
	}
	var sent []byte
	_, err = complete(t, true, func(r *http.Request) (*http.Response, error) {
		sent, _ = io.ReadAll(r.Body)
		return stream(hello), nil
	}, restored, llm.Message{Role: llm.Tool, CallID: "a"})
	for _, want := range []string{`"reasoning_content":""`, `[{"data":"opaque"}]`, `"thought_signature":"sig"`, `"arguments":"{}"`, "(no output)"} {
		if err != nil || !strings.Contains(string(sent), want) {
			t.Errorf("%v: no %s in %s", err, want, sent)
		}
	}
}

func TestPassingFailuresAreRetriedAfterTheRightWait(t *testing.T) {
	const backoff = 500 * time.Millisecond
	fails := func(response func() *http.Response) transport {
		return func(*http.Request) (*http.Response, error) { return response(), nil }
	}
	for name, c := range map[string]struct {
		first transport
		wait  time.Duration
	}{
		"Retry-After in seconds": {fails(func() *http.Response { return respond(429, "", "slow down", "Retry-After", "7") }), 7 * time.Second},
		"Retry-After as a date": {fails(func() *http.Response {
			return respond(503, "", "", "Retry-After", time.Now().Add(40*time.Second).UTC().Format(http.TimeFormat))
		}), 40 * time.Second},
		"server error":         {always(respond(500, "", `{"error":{"message":"oops"}}`)), backoff},
		"no finish reason":     {always(stream(`{"choices":[{"delta":{"content":"hal"}}]}`)), backoff},
		"error in a stream":    {always(stream(`{"id":"x","error":{"message":"oops"},"choices":[{"finish_reason":"error"}]}`)), backoff},
		"error inside a 200":   {always(respond(200, "application/json", `{"error":{"message":"oops"}}`)), backoff},
		"a page, not a reply":  {always(respond(200, "text/html", `<html>`)), backoff},
		"no connection":        {func(*http.Request) (*http.Response, error) { return nil, errors.New("refused") }, backoff},
		"silence from the off": {func(r *http.Request) (*http.Response, error) { <-r.Context().Done(); return nil, r.Context().Err() }, 90 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began, tries := time.Now(), 0
				got, err := complete(t, true, func(r *http.Request) (*http.Response, error) {
					if tries++; tries == 1 {
						return c.first(r)
					}
					return stream(hello), nil
				})
				waited := time.Since(began)
				if err != nil || got.Message.Content != "hello" || tries != 2 || waited < c.wait-backoff/4 || waited > c.wait+2*backoff {
					t.Errorf("got %q, %v after %d tries and %v", got.Message.Content, err, tries, waited)
				}
			})
		})
	}
}

func TestASlowStreamThatKeepsComingIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, writer := io.Pipe()
		go func() {
			for range 300 {
				time.Sleep(time.Second)
				_, _ = io.WriteString(writer, ": still here\n\n")
			}
			_, _ = io.WriteString(writer, "data: "+hello+"\n\ndata: [DONE]\n\n")
			_ = writer.Close()
		}()
		got, err := complete(t, true, func(r *http.Request) (*http.Response, error) {
			context.AfterFunc(r.Context(), func() { _ = body.Close() })
			return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
		})
		if err != nil || got.Message.Content != "hello" {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestTriesAreBoundedAndTheCauseIsKept(t *testing.T) {
	for _, c := range []struct {
		status           int
		body, retryAfter string
		kind             llm.Kind
		tries            int
	}{
		{500, "overloaded", "", llm.Outage, 5},
		{429, "slow down", "1", llm.RateLimit, 5},
		{429, "come back tomorrow", "86400", llm.RateLimit, 1},
		{429, "balance exhausted", "", llm.NoBalance, 1},
		{401, "wrong key", "", llm.BadKey, 1},
		{404, "no such model", "", llm.NoModel, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			_, err := complete(t, false, func(*http.Request) (*http.Response, error) {
				tries++
				return respond(c.status, "", `{"error":{"message":"`+c.body+` for `+apiKey+`"}}`, "Retry-After", c.retryAfter), nil
			})
			failure, ok := errors.AsType[*llm.Error](err)
			if !ok || failure.Kind != c.kind || tries != c.tries || !strings.Contains(err.Error(), c.body) || strings.Contains(err.Error(), apiKey) {
				t.Errorf("%s: %d tries, %+v", c.body, tries, err)
			}
		})
	}
}

func TestAnErrorInsideA200IsClassedByItsOwnCode(t *testing.T) {
	_, err := complete(t, true, always(stream(`{"id":"x","error":{"code":402,"message":"no credits"}}`)))
	if failure, ok := errors.AsType[*llm.Error](err); !ok || failure.Kind != llm.NoBalance {
		t.Errorf("got %+v", err)
	}
}

func TestStreamsShareOneConnection(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: "+hello+"\n\ndata: [DONE]\n\n")
		_ = http.NewResponseController(w).Flush() // so the body's end comes apart from its last event
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	client := llm.New(llm.Endpoint{BaseURL: server.URL, Name: "m", Stream: true, Timeout: time.Minute}, server.Client(), standin.Log(t))
	for range 100 {
		if _, err := client.Complete(t.Context(), llm.Request{}); err != nil {
			t.Fatal(err)
		}
	}
	if n := connections.Load(); n > 5 { // a stalled machine may lose a few
		t.Errorf("100 calls opened %d connections", n)
	}
}

func TestAConnectionThatTheServerDroppedCostsNoRetry(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"hello"}}]}`)
	}))
	defer server.Close()
	var log strings.Builder
	client := llm.New(llm.Endpoint{BaseURL: server.URL, Name: "m", Timeout: time.Minute}, server.Client(), slog.New(slog.NewTextHandler(&log, nil)))
	for range 2 {
		if _, err := client.Complete(t.Context(), llm.Request{}); err != nil || log.Len() > 0 {
			t.Fatal(err, log.String())
		}
	}
}
