package llm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reins/internal/llm"
	"reins/internal/standin"
)

func TestEachProvidersWordingIsClassed(t *testing.T) {
	for want, bodies := range map[llm.Kind][]string{
		llm.Overflow: {
			`400 {"error":{"message":"too much","code":"context_length_exceeded"}}`, `400 {"error":{"message":"This model's maximum context length is 65536 tokens"}}`,
			`400 {"error":{"message":"Range of input length should be [1, 30720]"}}`, `400 {"error":{"message":"Your request exceeded model token limit: 8192"}}`,
			`400 {"error":{"code":"1261","message":"Prompt 超长"}}`, `400 [{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`,
			`400 {"error":{"message":"prompt is too long: 9 tokens > 8 maximum"}}`, `500 {"error":{"message":"the request exceeds the available context size"}}`, `413 <html>`,
		},
		llm.Filtered: {
			`400 {"error":{"message":"Content Exists Risk"}}`, `400 {"error":{"code":"data_inspection_failed","message":"no"}}`,
			`400 {"error":{"message":"The request was rejected because it was considered high risk"}}`, `400 {"error":{"code":"1301","message":"敏感"}}`,
			`403 {"error":{"message":"Your input was flagged by moderation"}}`, `200 {"choices":[{"message":{"content":""},"finish_reason":"sensitive"}]}`,
		},
		llm.NoBalance: {
			`429 {"error":{"message":"no","code":"insufficient_quota"}}`, `400 {"error":{"code":"Arrearage","message":"no"}}`, `402 {}`,
			`429 {"error":{"message":"Your account is not active","type":"exceeded_current_quota_error"}}`, `200 {"error":{"code":1113,"message":"余额不足"}}`,
			`403 {"error":{"message":"用户额度不足","code":"insufficient_user_quota"}}`, `403 {"error":{"message":"Key limit exceeded","code":403}}`,
		},
		llm.Outage: {
			`200 {"error":{"message":"the load balancer timed out"}}`, `200 {"choices":[{"message":{"content":"Half of"},"finish_reason":"network_error"}]}`,
			`200 {"choices":[{"message":{"content":"Half of"},"finish_reason":"insufficient_system_resource"}]}`,
		},
		llm.RateLimit: {`429 {"error":{"message":"You have hit your token limit for this minute"}}`},
		llm.BadKey: {
			`401 {}`, `400 [{"error":{"message":"API key not valid. Please pass a valid API key."}}]`,
			`403 {"error":{"message":"Country, region, or territory not supported","code":"unsupported_country_region_territory"}}`,
		},
		llm.NoModel: {`404 {}`, `400 {"error":{"message":"Model Not Exist"}}`},
		llm.Refused: {`400 {"error":{"message":"unknown field"}}`},
	} {
		for _, body := range bodies {
			synctest.Test(t, func(t *testing.T) {
				var status int
				_, _ = fmt.Sscan(body, &status)
				_, err := complete(t, false, func(*http.Request) (*http.Response, error) { return respond(status, "application/json", body[4:]), nil })
				if got := llm.KindOf(err); got != want {
					t.Errorf("%s is %q, want %s", body, got, want)
				}
			})
		}
	}
}

// pair is a model with one fallback, each of which answers as it is told.
type pair struct {
	*llm.Client
	first  func() *http.Response
	asked  []string
	bodies []string
	told   []llm.Failover
}

func newPair(t *testing.T) *pair {
	p := &pair{}
	client := func(name string, answer func() *http.Response) *llm.Client {
		return llm.New(llm.Endpoint{BaseURL: "http://127.0.0.1", Name: name, Stream: true, Timeout: time.Minute}, &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
			body, _ := io.ReadAll(r.Body)
			p.asked, p.bodies = append(p.asked, name), append(p.bodies, string(body))
			return answer(), nil
		})}, standin.Log(t))
	}
	reserve := client("b", func() *http.Response { return stream(hello) })
	p.Client = client("a", func() *http.Response { return p.first() }).Or([]*llm.Client{reserve}, func(_ context.Context, f llm.Failover) { p.told = append(p.told, f) })
	return p
}

func (p *pair) expect(t *testing.T, want string, messages ...llm.Message) llm.Reply {
	t.Helper()
	p.asked = nil
	reply, err := p.Complete(t.Context(), llm.Request{Messages: messages})
	if got := strings.Join(p.asked, ""); got != want {
		t.Errorf("the models were asked in the order %q, want %q (%v)", got, want, err)
	}
	return reply
}

func TestAFailingModelIsRestedAndThenTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t)
		p.first = func() *http.Response { return respond(503, "", "down") }
		if reply := p.expect(t, "aab"); reply.Usage.Model != "b" || fmt.Sprint(p.told) != "[{a b outage}]" {
			t.Errorf("%+v served, and the news was %v", reply.Usage, p.told)
		}
		p.expect(t, "b")
		time.Sleep(31 * time.Second)
		p.expect(t, "aab")
		time.Sleep(31 * time.Second)
		p.expect(t, "b")
		p.first = func() *http.Response { return stream(hello) }
		time.Sleep(31 * time.Second)
		p.expect(t, "a")
		p.expect(t, "a")

		p.first = func() *http.Response { return respond(429, "", "slow down", "Retry-After", "120") }
		began := time.Now()
		if p.expect(t, "ab"); time.Since(began) > 0 {
			t.Error("a reply waited for a rate limit, with another model ready")
		}
		time.Sleep(121 * time.Second)
		p.first = func() *http.Response { return respond(402, "", "") }
		p.expect(t, "ab")
		time.Sleep(9 * time.Minute)
		p.expect(t, "b")
	})
}

func TestWhatIsTooLongOrFilteredGoesToNoOtherModel(t *testing.T) {
	p := newPair(t)
	for _, message := range []string{"maximum context length is 8", "Content Exists Risk"} {
		p.first = func() *http.Response { return respond(400, "", `{"error":{"message":"`+message+`"}}`) }
		p.expect(t, "a")
	}
}

func TestOneModelsReasoningIsNotSentToAnother(t *testing.T) {
	p := newPair(t)
	p.first = func() *http.Response {
		return stream(`{"choices":[{"delta":{"reasoning_content":"private","tool_calls":[{"id":"1","function":{"name":"f"},"extra_content":{"s":"signed"}}]},"finish_reason":"stop"}]}`)
	}
	reply := p.expect(t, "a")
	p.first = func() *http.Response { return respond(401, "", "") }
	p.expect(t, "ab", reply.Message, llm.Message{Role: llm.Tool, CallID: "1"})
	for i, want := range map[int]bool{1: true, 2: false} {
		if body := p.bodies[i]; strings.Contains(body, "private") != want || strings.Contains(body, "signed") != want {
			t.Errorf("request %d: %s", i, body)
		}
	}
}

func TestReasoningIsNotSentToANamesakeAtAnotherHost(t *testing.T) {
	var turns []llm.Message
	for i, address := range []string{"http://127.0.0.1:1", "http://127.0.0.1:2"} {
		answer := transport(func(r *http.Request) (*http.Response, error) {
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "private") {
				t.Errorf("request %d: %s", i, body)
			}
			return stream(`{"choices":[{"delta":{"reasoning_content":"private","content":"hi"},"finish_reason":"stop"}]}`), nil
		})
		client := llm.New(llm.Endpoint{BaseURL: address, Name: "same", Stream: true, Timeout: time.Minute}, &http.Client{Transport: answer}, standin.Log(t))
		reply, err := client.Complete(t.Context(), llm.Request{Messages: turns})
		if turns = append(turns, reply.Message); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnImageGoesToTheFirstModelThatTakesIt(t *testing.T) {
	p, picture := newPair(t), llm.Message{Role: llm.User, Content: "what is this?", Image: "data:image/png;base64,AA=="}
	p.first = func() *http.Response {
		return respond(400, "", `{"error":{"message":"unknown variant image_url, expected text"}}`)
	}
	p.expect(t, "ab", picture)
	p.expect(t, "b", picture)
	if len(p.told) > 0 || !strings.Contains(p.bodies[2], `"image_url":{"url":"data:image/png`) {
		t.Errorf("the news was %v, and the request %s", p.told, p.bodies[2])
	}
	blind := llm.New(llm.Endpoint{NoImages: true}, nil, nil)
	if _, err := blind.Complete(t.Context(), llm.Request{Messages: []llm.Message{picture}}); !errors.Is(err, llm.ErrNoImages) {
		t.Error(err)
	}
}

func FuzzStream(f *testing.F) {
	f.Add(hello + "\n[DONE]")
	f.Add(`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"name":"f","arguments":"{"}},{"id":"a"},{"id":"a","index":1}]},"finish_reason":"length"}]}`)
	f.Add(`{"type":"response.completed","response":{"status":"completed","output":[{"type":"function_call","name":"f"},null]}}`)
	f.Add(`{"error":{"code":429}}` + "\n" + `{"choices":[null],"usage":{"prompt_tokens":-5}}`)
	f.Fuzz(func(t *testing.T, events string) {
		for _, api := range []llm.API{llm.ChatCompletions, llm.Responses} {
			synctest.Test(t, func(t *testing.T) {
				answer := transport(func(*http.Request) (*http.Response, error) { return stream(strings.Split(events, "\n")...), nil })
				client := llm.New(llm.Endpoint{BaseURL: "http://127.0.0.1", API: api, Stream: true, Timeout: time.Minute}, &http.Client{Transport: answer}, standin.Log(t))
				reply, err := client.Complete(t.Context(), llm.Request{})
				if u := reply.Usage; err == nil && (u.Tokens() <= 0 || u.Input < 0 || u.Output < 0 || u.Cached < 0) {
					t.Errorf("the usage is %+v", u)
				}
				ids := map[string]bool{"": true}
				for _, call := range reply.Message.Calls {
					if ids[call.ID] || call.Args == "" {
						t.Errorf("a call is %+v", call)
					}
					ids[call.ID] = true
				}
			})
		}
	})
}
