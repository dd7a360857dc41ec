package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

// The names of the two models. Any but JudgeName is the worker.
const (
	WorkerName = "worker"
	JudgeName  = "judge"
)

// Turn is a message in a request.
type Turn struct {
	Role       string  `json:"role"`
	Content    string  `json:"content"`
	Image      string  `json:"-"`
	Reasoning  *string `json:"reasoning_content"`
	ToolCallID string  `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string `json:"id"`
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

// UnmarshalJSON also reads content that comes in parts.
func (t *Turn) UnmarshalJSON(text []byte) error {
	type plain Turn
	var parts struct {
		Content []struct {
			Text  string
			Image struct{ URL string } `json:"image_url"`
		}
	}
	err := json.Unmarshal(text, (*plain)(t))
	if err == nil || json.Unmarshal(text, &parts) != nil {
		return err
	}
	for _, part := range parts.Content {
		t.Content, t.Image = t.Content+part.Text, t.Image+part.Image.URL
	}
	return nil
}

// Ask is a request to the model.
type Ask struct {
	Model    string
	Stream   bool
	Messages []Turn
	Tools    []struct{ Function struct{ Name string } }
	Body     string `json:"-"`

	ctx context.Context
}

// Last is the newest message.
func (a Ask) Last() Turn { return a.Messages[len(a.Messages)-1] }

// Hang blocks until the caller hangs up.
func (a Ask) Hang() Say {
	<-a.ctx.Done()
	return Say{}
}

// After blocks until release is closed, or the caller hangs up.
func (a Ask) After(release <-chan struct{}, say Say) Say {
	select {
	case <-release:
	case <-a.ctx.Done():
	}
	return say
}

// Use is a tool call by the model.
type Use struct{ Tool, Args string }

// Say is the model's reply.
type Say struct {
	Text      string
	Reasoning *string
	Uses      []Use
	CutOff    bool

	Status     int // if set, the reply is this error, with Text as its message
	RetryAfter string
}

// Script decides a reply.
type Script func(Ask) Say

// Always gives the same text every time.
func Always(text string) Script { return func(Ask) Say { return Say{Text: text} } }

// Passes is a judge that passes everything.
func Passes(Ask) Say { return Say{Text: `{"verdict":"pass"}`} }

// InTurn goes by how many turns the model has had, and then repeats the last reply.
func InTurn(says ...Say) Script {
	return func(a Ask) Say {
		had := 0
		for _, turn := range a.Messages {
			if turn.Role == "assistant" {
				had++
			}
		}
		return says[min(had, len(says)-1)]
	}
}

// Model is an OpenAI-compatible endpoint. Like real ones, it refuses a
// conversation that is not well formed.
type Model struct {
	URL string

	watched
	worker, judge Script
	asks          []Ask
	disconnect    func()
}

// StartModel serves the two scripts until the test ends.
func StartModel(t testing.TB, worker, judge Script) *Model {
	m := &Model{watched: watched{t: t}, worker: worker, judge: judge}
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.URL, m.disconnect = server.URL+"/v1", server.CloseClientConnections
	return m
}

// Rescript changes what both models say from now on.
func (m *Model) Rescript(worker, judge Script) {
	m.update(func() { m.worker, m.judge = worker, judge })
}

// Asks waits for at least n requests to the named model, and returns all so far.
func (m *Model) Asks(name string, n int) (asks []Ask) {
	m.t.Helper()
	m.await(fmt.Sprintf("%d requests to the %s", n, name), func() bool {
		asks = slices.DeleteFunc(slices.Clone(m.asks), func(a Ask) bool { return a.Model != name })
		return len(asks) >= n
	})
	return asks
}

// Forget drops the requests so far, which a long run has no room for, and their connections.
func (m *Model) Forget() {
	m.update(func() { m.asks = nil })
	m.disconnect()
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/v1/models" {
		writeJSON(w, object{"data": []object{{"id": WorkerName}, {"id": JudgeName}}})
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	ask := Ask{Body: string(body), ctx: r.Context()}
	if err := errors.Join(json.Unmarshal(body, &ask), wellFormed(ask.Messages)); err != nil {
		m.t.Errorf("the model got a bad request: %v\n%s", err, body)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var script Script
	var serial int
	m.update(func() {
		if script = m.worker; ask.Model == JudgeName {
			script = m.judge
		}
		m.asks = append(m.asks, ask)
		serial = len(m.asks)
	})
	script(ask).write(w, ask.Stream, serial)
}

func wellFormed(turns []Turn) error {
	var open []string
	for i, turn := range turns {
		switch {
		case turn.Role == "tool" && (len(open) == 0 || open[0] != turn.ToolCallID):
			return fmt.Errorf("message %d answers no open call", i)
		case turn.Role != "tool" && len(open) > 0:
			return fmt.Errorf("call %s has no result", open[0])
		case turn.Content == "" && len(turn.ToolCalls) == 0:
			return fmt.Errorf("message %d is empty", i)
		case turn.Role == "tool":
			open = open[1:]
		case i > 0 && turns[i-1].Role == turn.Role:
			return fmt.Errorf("roles do not alternate at message %d", i)
		}
		for _, call := range turn.ToolCalls {
			if !json.Valid([]byte(call.Function.Arguments)) {
				return fmt.Errorf("call %s has broken arguments", call.ID)
			}
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("call %s has no result", open[0])
	}
	return nil
}

func (s Say) write(w http.ResponseWriter, stream bool, serial int) {
	if s.Status != 0 {
		w.Header().Set("Retry-After", s.RetryAfter)
		w.WriteHeader(s.Status)
		writeJSON(w, object{"error": object{"message": s.Text}})
		return
	}
	message, finish := object{"role": "assistant", "content": s.Text}, ""
	if s.Reasoning != nil {
		message["reasoning_content"] = *s.Reasoning
	}
	var calls []object
	for i, use := range s.Uses {
		calls = append(calls, object{"index": i, "id": fmt.Sprintf("call-%d-%d", serial, i), "type": "function",
			"function": object{"name": use.Tool, "arguments": use.Args}})
		message["tool_calls"], finish = calls, "tool_calls"
	}
	if s.CutOff {
		finish = "length"
	}
	finish = cmp.Or(finish, "stop")
	usage := object{"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": object{"cached_tokens": 40}}
	if !stream {
		writeJSON(w, object{"choices": []object{{"message": message, "finish_reason": finish}}, "usage": usage})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"choices": []object{{"delta": message}}},
		{"choices": []object{{"delta": object{}, "finish_reason": finish}}},
		{"choices": []object{}, "usage": usage},
	} {
		_, _ = io.WriteString(w, "data: ")
		_ = json.NewEncoder(w).Encode(event)
		_, _ = io.WriteString(w, "\n")
	}
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}
