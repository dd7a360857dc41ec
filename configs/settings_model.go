package configs

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"reins/internal/llm"
)

const openAIBaseURL = "https://api.openai.com/v1"

func readModels(modelTable, judgeTable table) (model, judge Model) {
	model = Model{Stream: true, Timeout: 90 * time.Second}
	// A key from the environment must never travel to an address from the file's [model].
	if !modelTable.present {
		model = withEnvironment(modelTable, model)
	}
	model = readModel(modelTable, model)
	judge = readModel(judgeTable, model)
	if hostOf(judge.BaseURL) != hostOf(model.BaseURL) {
		judge.APIKey = judgeTable.text("api_key", "") // nor may one provider's key go to another
	}
	if modelTable.present {
		requireModel(modelTable, model, "with a [model] table the OPENAI_ variables are not read")
	}
	if model.BaseURL != "" && model.Name != "" {
		requireModel(judgeTable, judge, "leave the key out to use the model's")
	}
	return model, judge
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return strings.ToLower(parsed.Hostname())
}

func readModel(t table, fallback Model) Model {
	return Model{
		BaseURL: t.baseURL("base_url", fallback.BaseURL),
		APIKey:  t.text("api_key", fallback.APIKey),
		Name:    t.text("name", fallback.Name),
		Stream:  t.flag("stream", fallback.Stream),
		Timeout: t.seconds("timeout_seconds", fallback.Timeout),
		Prices:  readPrices(t, fallback.Prices),
	}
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
		t.refuse("base_url", "needs the endpoint's address, such as %q (%s)", openAIBaseURL, note)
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
	return "no model configured" + detail + `. Either set these variables (a local server needs no key):
    export OPENAI_BASE_URL=` + openAIBaseURL + `
    export OPENAI_API_KEY=your-key
    export OPENAI_MODEL=your-model
or put this in ` + cmp.Or(path, "reins.toml") + `:
    [model]
    base_url = "` + openAIBaseURL + `"
    api_key = "your-key"
    name = "your-model"`
}
