package llm

import (
	"net/url"
	"slices"
	"strings"
)

// Provider is what sets one provider apart. The zero value is any OpenAI-compatible endpoint.
type Provider struct {
	Name     string
	BaseURL  string
	Local    bool  // it needs no key
	Window   int64 // if its default context is small, and it cuts a longer one without a word
	NoImages bool

	otherNames, otherHosts string
	wantsReasoning         bool   // on each turn that has calls, even one that another model made
	blankSignature         string // for such a turn's first call
	unstreamedBody         string // fields that a request needs when it is not a stream
}

// Providers lists the presets.
func Providers() []Provider {
	return []Provider{
		{Name: "openai", BaseURL: "https://api.openai.com/v1"},
		{Name: "deepseek", BaseURL: "https://api.deepseek.com/v1", NoImages: true, wantsReasoning: true},
		{Name: "qwen", BaseURL: "https://dashscope.aliyuncs.com/compatible-mode/v1", otherNames: "dashscope", otherHosts: "dashscope-intl.aliyuncs.com",
			unstreamedBody: `{"enable_thinking":false}`},
		{Name: "kimi", BaseURL: "https://api.moonshot.cn/v1", otherNames: "moonshot", otherHosts: "api.moonshot.ai", wantsReasoning: true},
		{Name: "glm", BaseURL: "https://open.bigmodel.cn/api/paas/v4", otherNames: "zhipu"},
		{Name: "gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", otherNames: "google",
			blankSignature: `{"google":{"thought_signature":"skip_thought_signature_validator"}}`},
		{Name: "anthropic", BaseURL: "https://api.anthropic.com/v1", otherNames: "claude"},
		{Name: "openrouter", BaseURL: "https://openrouter.ai/api/v1"},
		{Name: "ollama", BaseURL: "http://localhost:11434/v1", Local: true, Window: 4096},
		{Name: "llama.cpp", BaseURL: "http://localhost:8080/v1", Local: true, otherNames: "llamacpp llama-cpp llama_cpp"},
	}
}

// ProviderNamed ignores letter case.
func ProviderNamed(name string) (Provider, bool) {
	return findProvider(func(p Provider) bool {
		return slices.Contains(strings.Fields(p.Name+" "+p.otherNames), strings.ToLower(name))
	})
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return strings.Replace(strings.ToLower(parsed.Host), "127.0.0.1", "localhost", 1)
	}
	return ""
}

// ProviderAt recognises a provider by its address.
func ProviderAt(baseURL string) Provider {
	p, _ := findProvider(func(p Provider) bool {
		return slices.Contains(strings.Fields(hostOf(p.BaseURL)+" "+p.otherHosts), hostOf(baseURL))
	})
	return p
}

func findProvider(fits func(Provider) bool) (Provider, bool) {
	for _, p := range Providers() {
		if fits(p) {
			return p, true
		}
	}
	return Provider{}, false
}
