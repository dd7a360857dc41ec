package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"reins/internal/standin"
)

// dialect is how one provider speaks, and what it insists on. In each event, TURN, NAME and ARGS are filled in.
type dialect struct {
	settings     string
	call, answer []string // the events of a turn; one without a stream is a whole body
	wants        string   // for each earlier turn with a call, or it answers 400
	alwaysWants  string
	path         string
}

const (
	openAIUsage = `{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":40}}}`
	finish      = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	plainCall   = `{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"cTURN","type":"function","function":{"name":"NAME","arguments":ARGS}}]}}]}`
	plainAnswer = `{"choices":[{"delta":{"content":"It says hello."}}]}`
)

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func dialects() map[string]dialect {
	speaks := func(provider, wants string, before ...string) dialect {
		around := func(event string) []string {
			return append(append([]string{openAIUsage}, before...), event, finish, "[DONE]")
		}
		return dialect{settings: fmt.Sprintf("provider = %q\nname = 'm'", provider), call: around(plainCall), answer: around(plainAnswer), wants: wants}
	}
	const responseEnd = `],"status":"completed","usage":{"input_tokens":100,"output_tokens":10,"input_tokens_details":{"cached_tokens":40}}}}`
	const responseStart = `{"type":"response.completed","response":{"output":[{"type":"reasoning","id":"rTURN","summary":[],"encrypted_content":"thought TURN"},`
	const wholeUsage = `"usage":{"prompt_tokens":100,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":40}}}`
	all := map[string]dialect{
		"openai": speaks("OpenAI", ""), "anthropic": speaks("anthropic", "", `{"choices":[],"type":"ping"}`),
		"deepseek": speaks("deepseek", `"reasoning_content":""`, delta(`"reasoning_content":""`),
			`{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":10,"prompt_cache_hit_tokens":40}}`),
		"kimi": speaks("kimi", `"reasoning_content":"thought TURN"`, delta(`"reasoning_content":"thought "`), delta(`"reasoning_content":"TURN"`),
			`{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":10,"cached_tokens":40}}`),
		"glm":        speaks("glm", "", delta(`"reasoning_content":"thought TURN"`)),
		"openrouter": speaks("openrouter", `[{"type":"reasoning.encrypted","data":"thought TURN"}]`, delta(`"reasoning_details":[{"type":"reasoning.encrypted","data":"thought TURN"}]`)),
		"ollama":     speaks("ollama", "", delta(`"reasoning":"thought TURN"`)),
		"llama.cpp":  speaks("llama.cpp", "", delta(`"content":"thought TURN</think>"`)),
		"gemini": {
			settings: "provider = 'gemini'\nname = 'm'", wants: `"extra_content":{"google":{"thought_signature":"thought TURN"}}`,
			call: []string{delta(`"tool_calls":[{"id":"","function":{"name":"NAME"}}]`), delta(`"tool_calls":[{"function":{"arguments":ARGS}}]`),
				delta(`"tool_calls":[{"extra_content":{"google":{"thought_signature":"thought TURN"}}}]`), finish, openAIUsage},
			answer: []string{plainAnswer, finish, openAIUsage},
		},
		"qwen, unstreamed": {
			settings: "provider = 'qwen'\nname = 'm'\nstream = false", alwaysWants: `"enable_thinking":false`,
			call:   []string{`{"choices":[{"message":{"tool_calls":[{"id":"cTURN","function":{"name":"NAME","arguments":ARGS}}]}}],` + wholeUsage},
			answer: []string{`{"choices":[{"message":{"content":"It says hello."}}],` + wholeUsage},
		},
		"openai, responses": {
			settings: "provider = 'openai'\nname = 'gpt-6-astra'", path: "/responses", wants: `"encrypted_content":"thought TURN"`, alwaysWants: `"store":false`,
			call: []string{`{"type":"response.created","response":{"status":"in_progress"}}`, `{"type":"response.output_text.delta","delta":"x"}`,
				responseStart + `{"type":"function_call","call_id":"cTURN","name":"NAME","arguments":ARGS}` + responseEnd},
			answer: []string{responseStart + `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"It says hello."}]}` + responseEnd},
		},
	}
	unknown := all["openai, responses"]
	unknown.settings = "provider = 'openai'\nname = 'newer-than-the-library'"
	all["openai, responses by refusal"] = unknown
	return all
}

func (d dialect) refusal(r *http.Request, body string, turn int) string {
	if d.path != "" && r.URL.Path != d.path {
		return "This model calls tools only in /v1/responses."
	}
	for earlier := range turn {
		if want := strings.ReplaceAll(d.wants, "TURN", fmt.Sprint(earlier)); !strings.Contains(body, want) {
			return "an earlier turn lacks its thought"
		}
	}
	if !strings.Contains(body, d.alwaysWants) || r.Header.Get("Authorization") != "Bearer a-key" || strings.Contains(body, `"id":""`) {
		return "a field is missing"
	}
	return ""
}

// serve writes a file, reads it and answers. The first request for the second turn hangs, after interrupt is called.
func (d dialect) serve(interrupt func()) http.HandlerFunc {
	var interrupted atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) {
		raw, _ := io.ReadAll(r.Body)
		turn := len(regexp.MustCompile(`"role":"tool"|"function_call_output"`).FindAll(raw, -1))
		if why := d.refusal(r, string(raw), turn); why != "" {
			http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, why), http.StatusBadRequest)
			return
		}
		if turn == 1 && !interrupted.Swap(true) {
			interrupt()
			<-r.Context().Done()
			return
		}
		events := d.answer
		if turn < 2 {
			events = d.call
		}
		args, _ := json.Marshal(`{"path":"a.md","content":"hello"}`)
		text := events[0]
		if len(d.call) > 1 {
			w.Header().Set("Content-Type", "text/event-stream")
			text = strings.Repeat(": PROCESSING\n\n", 200) + "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"
		}
		_, _ = strings.NewReplacer("TURN", fmt.Sprint(turn), "NAME", []string{"write_file", "read_file", ""}[turn], "ARGS", string(args)).WriteString(w, text)
	}
}

func TestEachProviderHoldsAToolConversationAcrossARestart(t *testing.T) {
	for name, d := range dialects() {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, nil, standin.Passes)
			midway := make(chan struct{})
			provider := httptest.NewServer(d.serve(sync.OnceFunc(func() { close(midway) })))
			t.Cleanup(provider.Close)
			s.editSettings(fmt.Sprintf("base_url = %q\nname = %q\n[judge]", s.model.URL, standin.WorkerName),
				fmt.Sprintf("base_url = %q\napi_key = 'a-key'\n%s\n[judge]\nprovider = 'llama.cpp'\nbase_url = %q\napi = 'chat'\nstream = true", provider.URL, d.settings, s.model.URL))
			first := s.start("what is in a.md, once it has hello?", "chat")
			select {
			case <-midway:
			case <-standin.Context(t).Done():
			}
			first.kill()
			s.equal("the chat", s.chat(""), "reins: It says hello.\n")
			s.equal("the calls", s.trail(1).outcomes(), "ok ok")
			trail, _ := s.reins("", "tasks", "show", "1")
			s.equal("calls with their usage", strings.Count(trail, "100 tokens in, 40 of them cached, 10 out"), 4)
			s.lacks("the judge's brief", s.model.Asks(standin.JudgeName, 1)[0].Body, "thought 2")
		})
	}
}

func TestAFallbackServesAndTheOwnerHearsTheCauseOnce(t *testing.T) {
	s := newSite(t, func(a ask) say {
		if a.Model == standin.WorkerName {
			return say{Status: http.StatusTooManyRequests, Text: "balance exhausted"}
		}
		return say{Text: "from " + a.Model}
	}, standin.Passes)
	s.configure("[[fallback]]\nname = 'reserve'\n[[chat_model]]\nchat = 'C2'\nname = 'special'")
	s.run()
	for i := range 4 {
		s.tell("C1", fmt.Sprint("U", i), "", standin.Mention+" hello")
		s.settled()
	}
	s.tell("C2", "UA", "", standin.Mention+" hello")
	s.equal("the group", s.postsIn("C1", 6), "from reserve | from reserve | from reserve | from reserve")
	s.equal("a chat with its own model", s.postsIn("C2", 6), "from special")
	s.equal("the owner", s.postsIn("D0OWNER", 6), "The model `worker` is failing: the account is out of credit. `reserve` answers in its place.")
	s.equal("calls to the empty account", len(s.model.Asks(standin.WorkerName, 1)), 1)
}

func TestHeadersBodyFieldsAndAProxyAreUsed(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	target, err := url.Parse(s.model.URL)
	s.must(err)
	var headers atomic.Int32
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if r.In.URL.Host == target.Host && r.In.Header.Get("X-Title") == "reins" {
			headers.Add(1)
		}
	}})
	t.Cleanup(proxy.Close)
	s.editSettings("[judge]", fmt.Sprintf("proxy = %q\nheaders = {X-Title = 'reins'}\n[model.extra_body]\nthinking = {type = 'disabled'}\ntemperature = 0\n[judge]", proxy.URL))
	s.equal("the chat", s.chat("hello"), "reins: re: hello\n")
	s.contains("the request", s.model.Asks(standin.WorkerName, 1)[0].Body, `"thinking":{"type":"disabled"}`, `"temperature":0`)
	s.equal("calls through the proxy, with the header", headers.Load(), 2)
}

func TestAPageThatTripsTheProvidersFilterIsLeftOut(t *testing.T) {
	s := newSite(t, nil, standin.Passes)
	address := s.servePage("<p>Forbidden words.</p>")
	s.model.Rescript(func(a ask) say {
		if strings.Contains(a.Body, "Forbidden words") {
			return say{Status: http.StatusBadRequest, Text: "Content Exists Risk"}
		}
		return standin.InTurn(fetches(address), say{Text: "I could not read it."})(a)
	}, func(a ask) say {
		if strings.Contains(a.Body, "Forbidden words") {
			return say{Status: http.StatusBadRequest, Text: "Content Exists Risk"}
		}
		return standin.Passes(a)
	})
	s.equal("the chat", s.chat("read "+address), "reins: I could not read it.\n")
}
