package setup

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"golang.org/x/text/width"

	"reins/configs"
	"reins/internal/checkup"
	"reins/internal/llm"
	"reins/selfmodify/settings"
)

// none is the answer that wants no search, or no channel.
const none = "none"

// clean undoes what a Chinese keyboard, or copying from a page, does to an answer.
func clean(typed string) string {
	return strings.Trim(width.Fold.String(typed), " \t\r\n\u00a0\u200b\ufeff\"'`“”‘’")
}

// withScheme completes an address as it was meant. Only this machine and its own network get plain HTTP.
func withScheme(typed string) string {
	address := clean(typed)
	parsed, err := url.Parse("//" + address)
	if address == "" || err != nil || strings.Contains(address, "://") || strings.Contains(address, "$") {
		return address
	}
	if ip, _ := netip.ParseAddr(parsed.Hostname()); ip.IsLoopback() || ip.IsPrivate() || parsed.Hostname() == "localhost" {
		return "http://" + address
	}
	return "https://" + address
}

// Model is the answer about the model.
type Model struct{ Provider, BaseURL, Key, Name string }

func (a Model) change(u Setup, now present) (change, error) {
	c := change{check: "model", needs: configs.NeedModel, reads: []string{"model", "judge"}, test: u.Models}
	provider, given, key := strings.ToLower(clean(a.Provider)), withScheme(a.BaseURL), strings.TrimPrefix(clean(a.Key), "Bearer ")
	preset, _ := llm.ProviderNamed(provider)
	address := cmp.Or(given, preset.BaseURL)
	if provider+given != "" {
		c.replace(now, "model.provider", provider)
	} else if !now.HasModel() && !now.has("model") && os.Getenv("OPENAI_BASE_URL") == "" { // or the key would go to OpenAI
		return c, errors.New(u.Setup.NoAddress)
	}
	if given != "" || now.has("model.base_url") {
		c.set("model.base_url", address)
	}
	if moves := address != "" && strings.TrimRight(address, "/") != now.Model.BaseURL; moves {
		c.replace(now, "model.api_key", key)
		c.leaveSecretsBehind(now)
	} else if key == "" && address != "" && !now.has("model") && now.Model.APIKey != "" {
		c.set("model.api_key", "${OPENAI_API_KEY}") // a first [model] table would hide it
	} else {
		c.set("model.api_key", key)
	}
	c.set("model.name", clean(a.Name))
	return c, nil
}

// leaveSecretsBehind pins each table that has a key of its own but takes its address from [model].
func (c *change) leaveSecretsBehind(now present) {
	c.edits = append(c.edits, settings.Edit{Key: "model.headers"})
	all := append(now.Roles(), configs.Role{Table: "transcription"})
	if now.JudgeOff {
		all = append(all, configs.Role{Table: "judge"})
	}
	for _, role := range all {
		has := func(key string) bool { return now.has(role.Table + "." + key) }
		if role.Table != "model" && (has("api_key") || has("headers")) && !has("base_url") && !has("provider") {
			c.set(role.Table+".base_url", now.Model.BaseURL)
		}
	}
}

// Search is the answer about web search.
type Search struct{ Provider, BaseURL, Key string }

func (a Search) change(u Setup, now present) (change, error) {
	c := change{check: "search", needs: configs.NeedSearch, reads: []string{"search"}}
	c.test = func(ctx context.Context, s configs.Settings) []checkup.Result { return u.Search(ctx, s.Search) }
	provider, address, key := cmp.Or(strings.ToLower(clean(a.Provider)), now.Search.Provider), withScheme(a.BaseURL), clean(a.Key)
	switch {
	case provider == none:
		c.replace(now, "search.provider", "")
	case provider != now.Search.Provider || address != "" && strings.TrimRight(address, "/") != now.Search.BaseURL:
		c.set("search.provider", provider)
		c.replace(now, "search.base_url", address)
		c.replace(now, "search.api_key", key)
	default:
		c.set("search.api_key", key)
	}
	return c, nil
}
