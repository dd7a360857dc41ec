package configs

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"reins/internal/llm"
)

const (
	openAIBaseURL = "https://api.openai.com/v1"
	usualWindow   = 128_000
)

// ErrNoModel means that the settings lack nothing but a model.
var ErrNoModel = errors.New("no model configured")

type noModelError struct{ error }

func (noModelError) Is(target error) bool { return target == ErrNoModel }

// Model is one model behind an OpenAI-compatible endpoint.
type Model = llm.Endpoint

// ChatModel is the worker's model for one chat.
type ChatModel struct {
	Chat string
	Model
}

// Models is the model for each role.
type Models struct {
	Model, Judge, Reflection Model
	JudgeOff                 bool
	Fallbacks                []Model
	ChatModels               []ChatModel
	Transcription            Model // it has no name unless it is configured
}

// HasModel reports whether there is a model to work with.
func (m Models) HasModel() bool { return m.Model.BaseURL != "" && m.Model.Name != "" }

func (m Models) all() []Model {
	all := append([]Model{m.Model, m.Judge, m.Reflection, m.Transcription}, m.Fallbacks...)
	for _, forChat := range m.ChatModels {
		all = append(all, forChat.Model)
	}
	return all
}

func readModels(r *reader, needed bool) (m Models) {
	main := r.table("model", needed)
	m.Model = Model{Stream: true, Timeout: 90 * time.Second, Window: usualWindow}
	// A key from the environment must never travel to an address from the file's [model].
	if !main.present {
		m.Model = withEnvironment(main, m.Model)
	}
	if m.Model = readModel(main, m.Model); main.present {
		requireModel(main, m.Model, "with a [model] table the OPENAI_ variables are not read")
	}
	beside := func(t table, base Model) Model {
		other := readModel(t, base)
		if t.filled && m.Model.BaseURL != "" && m.Model.Name != "" {
			requireModel(t, other, "at the same host, a key that is left out is the model's")
		}
		return other
	}
	judge := r.table("judge", needed)
	m.Judge, m.JudgeOff = beside(judge, m.Model), !judge.flag("enabled", true)
	m.Reflection = beside(r.table("reflection", needed), m.Model)
	m.Fallbacks = readEach(r, "fallback", needed, func(t table) Model { return beside(t, m.Model) })
	m.ChatModels = readEach(r, "chat_model", needed, func(t table) ChatModel { return ChatModel{t.text("chat", ""), beside(t, m.Model)} })
	unnamed := m.Model
	unnamed.Name = ""
	m.Transcription = beside(r.table("transcription", needed), unnamed)
	return m
}

// originOf has the scheme, so that no key is inherited into plain HTTP. On this machine, each port is another program's.
func originOf(address string) string {
	parsed, err := url.Parse(strings.ToLower(address))
	switch {
	case err != nil:
		return address
	case slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, parsed.Hostname()):
		return parsed.Scheme + parsed.Host
	}
	return parsed.Scheme + parsed.Hostname()
}

// readModel takes what a table leaves out from base, unless that is at another host:
// one provider's key, headers and names are not for another.
func readModel(t table, base Model) Model {
	provider, named := llm.ProviderNamed(t.text("provider", ""))
	if !named && t.text("provider", "") != "" {
		var names []string
		for _, p := range llm.Providers() {
			names = append(names, p.Name)
		}
		t.refuse("provider", "unknown provider; write one of %s, or leave it out and give base_url", strings.Join(names, ", "))
	}
	if named && provider.Name != base.Provider {
		base.BaseURL, base.Name = "", ""
	}
	address := t.baseURL("base_url", cmp.Or(base.BaseURL, provider.BaseURL))
	if !named {
		provider = llm.ProviderAt(address)
	}
	if originOf(address) != originOf(base.BaseURL) {
		base = Model{Name: base.Name, Stream: base.Stream, Timeout: base.Timeout, Prices: base.Prices}
	}
	if named || address != base.BaseURL || base.Provider == "" && provider.Name != "" {
		base.Provider, base.Window, base.NoImages = provider.Name, cmp.Or(provider.Window, usualWindow), provider.NoImages
	}
	return readModelKeys(t, address, base)
}

func readModelKeys(t table, address string, base Model) Model {
	m := Model{
		Provider: base.Provider, BaseURL: address, APIKey: t.text("api_key", base.APIKey), Name: t.text("name", base.Name),
		API: llm.API(strings.ToLower(t.text("api", string(base.API)))), Stream: t.flag("stream", base.Stream),
		Timeout: t.seconds("timeout_seconds", base.Timeout), Window: t.positive("context_tokens", cmp.Or(base.Window, usualWindow), math.MaxInt32),
		NoImages: !t.flag("images", !base.NoImages), Prices: readPrices(t, base.Prices),
		Headers: readHeaders(t, base.Headers), ExtraBody: base.ExtraBody, Proxy: t.text("proxy", base.Proxy),
	}
	if !slices.Contains([]llm.API{"", llm.ChatCompletions, llm.Responses}, m.API) {
		t.refuse("api", `must be "chat" or "responses"`)
	}
	if proxy, err := url.Parse(m.Proxy); m.Proxy != "" && (err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme)) {
		t.refuse("proxy", "must be an address that starts with http://, https:// or socks5://")
	}
	if fields, given := lookup[map[string]any](t, "extra_body", "a table, as in {temperature = 0.3}"); given {
		body, err := json.Marshal(fields)
		isOurs := func(name string) bool { return fields[name] != nil }
		if m.ExtraBody = string(body); err != nil || slices.ContainsFunc([]string{"model", "messages", "input", "tools", "stream"}, isOurs) {
			t.refuse("extra_body", "must be plain JSON values, and may not set model, messages, input, tools or stream")
		}
	}
	return m
}

func readHeaders(t table, fallback map[string]string) map[string]string {
	const wanted = `a table of texts, as in {X-Title = "reins"}`
	given, ok := lookup[map[string]any](t, "headers", wanted)
	if !ok {
		return fallback
	}
	headers := map[string]string{}
	for name, value := range given {
		text, isText := value.(string)
		if headers[name] = t.expand("headers", text); !isText || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(headers[name]) {
			t.refuse("headers", "must be %s, each on one line", wanted)
		}
	}
	return headers
}

func readPrices(t table, fallback llm.Prices) llm.Prices {
	p := llm.Prices{Input: t.amount("input_price", fallback.Input), Output: t.amount("output_price", fallback.Output)}
	if p.Input != fallback.Input { // without a price of its own, cached input costs what other input does
		fallback.Cached = p.Input
	}
	p.Cached = t.amount("cached_price", fallback.Cached)
	return p
}

func requireModel(t table, m Model, note string) {
	if t.needed && m.BaseURL == "" {
		t.refuse("base_url", "needs the endpoint's address, such as %q, unless provider is set (%s)", openAIBaseURL, note)
	}
	if provider, _ := llm.ProviderNamed(m.Provider); t.needed && m.APIKey == "" && m.Headers == nil && !provider.Local && m.BaseURL == provider.BaseURL && m.BaseURL != "" {
		t.refuse("api_key", "%s needs a key (%s)", provider.Name, note)
	}
	if t.needed && m.Name == "" {
		t.refuse("name", "needs the model's name as its provider spells it (%s)", note)
	}
}

// withEnvironment fills in m from the OPENAI_ variables.
func withEnvironment(t table, m Model) Model {
	env := func(name string) string {
		value, _ := t.reader.lookupEnv(name)
		return strings.TrimSpace(value)
	}
	m.APIKey, m.Name = env("OPENAI_API_KEY"), env("OPENAI_MODEL")
	address := env("OPENAI_BASE_URL")
	if address == "" && m.APIKey != "" {
		address = openAIBaseURL
	}
	var err error
	m.BaseURL, err = cleanBaseURL(address)

	whole := key{topLevel, t.name}
	switch {
	case !t.needed:
	case err != nil:
		t.reader.refuse(whole, "OPENAI_BASE_URL "+err.Error())
	case m.BaseURL == "" || m.Name == "":
		t.reader.modelless = m.Name == "" && env("OPENAI_BASE_URL") == "" // a key alone is often there for another program
		t.reader.refuse(whole, noModelAdvice(m, t.reader.doc.path))
	}
	return m
}

func noModelAdvice(partial Model, path string) string {
	var detail string
	if partial.BaseURL != "" {
		detail = ": OPENAI_MODEL is not set"
	} else if partial.Name != "" {
		detail = ": neither OPENAI_API_KEY nor OPENAI_BASE_URL is set"
	}
	return "no model configured" + detail + `. Run ` + "`reins init`" + `, or set these variables (a local server needs no key):
    export OPENAI_BASE_URL=` + openAIBaseURL + `
    export OPENAI_API_KEY=your-key
    export OPENAI_MODEL=your-model
or put this in ` + cmp.Or(path, "reins.toml") + `:
    [model]
    base_url = "` + openAIBaseURL + `"
    api_key = "your-key"
    name = "your-model"`
}
