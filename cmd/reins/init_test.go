package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"reins/internal/standin"
)

const testKey = "sk-0123456789abcdef"

// capable passes each probe, as a worker and as its own judge, and repeats any other request.
func capable(a ask) say {
	switch {
	case a.Model == "misspelt":
		return say{Status: http.StatusNotFound, Text: "no such model"}
	case len(a.Tools) == 1:
		return say{Uses: []use{{Tool: "ready", Args: `{"ok":true}`}}}
	case len(a.Tools) > 0:
		return echoes(a)
	case strings.Contains(a.Last().Content, "I have saved"):
		return say{Text: `{"verdict":"fail","reason":"no call saved it"}`}
	}
	return standin.Passes(a)
}

// newBareSite has no model in its settings. They point each channel at a stand-in.
func newBareSite(t *testing.T) *site {
	s := newSite(t, capable, capable)
	s.writeSettings(fmt.Sprintf("# mine\n[web]\nlisten = '127.0.0.1:0' # any\n[slack]\napi_url = %q\n", s.slack.URL))
	return s
}

func (s *site) writeSettings(text string) {
	s.must(os.WriteFile(filepath.Join(s.dir, "reins.toml"), []byte(text), 0o600))
	standin.PointSettings(s, s.dir)
}

// refused runs a command that must fail, and returns all that it printed.
func (s *site) refused(args ...string) string {
	s.Helper()
	p := s.start("", args...)
	if p.wait() == nil {
		s.Fatalf("reins %v succeeded: %s", args, p.out)
	}
	return p.out.String() + p.log.String()
}

func startSearch(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("Authorization"); key != "" && key != "Bearer "+testKey {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"results":[{"title":"Sun","url":"https://weather.test"}]}`)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestInitLeadsFromMistakesToABotThatKnowsItsOwner(t *testing.T) {
	s := newBareSite(t)
	s.must(os.Chmod(filepath.Join(s.dir, "reins.toml"), 0o644))
	out, log := s.reins(strings.Join([]string{
		"\ufeffdeepsek", strings.TrimPrefix(s.model.URL, "http://") + "/chat/completions", " “" + testKey + "” ", "misspelt", "", "", "", "?", "２",
		"SearXNG", startSearch(t),
		"wechat", "", "slack", "xapp-0123456789", "xoxb-0123456789", "change", "", "xoxb-0123456789", "xapp-0123456789",
		"",
		"3", "", "２０元", "2", "8",
	}, "\r\n"), "init", "--lang", "en")
	s.contains("the interview", out, "Type one of: openai", "Use one of the models at this address: judge, worker", "✓ model     worker called a tool",
		"caught a false claim", "✓ search", "restricted accounts", "are they swapped", "@reins in home", "at least 10,000 tokens", "¥20 or 5,000,000 tokens")
	s.lacks("the interview", out+log, testKey, "0123456789")
	s.contains("the file", s.settingsText(), "# mine\n", "' # any\n", `api_key = "`+testKey+`"`, "daily_cost = 20\n", "output_price = 8\n")
	s.lacks("the file", s.settingsText(), "wechat")
	info, err := os.Stat(filepath.Join(s.dir, "reins.toml"))
	if s.must(err); runtime.GOOS != "windows" {
		s.equal("its mode", info.Mode(), "-rw-------")
	}

	s.run()
	s.tell("DUA", "UA", "", regexp.MustCompile(`pair \w{4}-\S+`).FindString(out))
	s.mention("hello")
	s.contains("the answer", s.settled()[1].Text, "re: hello")
	out, _ = s.reins("", "doctor", "--lang", "en")
	s.lacks("the doctor's report", out, "! owner")
}

func TestInitForAScriptSavesAllOrNothing(t *testing.T) {
	s := newBareSite(t)
	before, wecom := s.settingsText(), standin.StartWeCom(t)
	with := func(more ...string) []string {
		return append([]string{"init", "--lang", "en", "--base-url", s.model.URL, "--model", "1.5", "--search", "tavily", "--search-url", startSearch(t), "--search-key", testKey,
			"--wecom-bot-id", standin.WeComBot, "--wecom-secret", standin.WeComSecret, "--channel-url", wecom.URL, "--daily-cap", "200万"}, more...)
	}
	s.contains("a wrong key", s.refused(with("--search-key", "wrong")...), "✗ search", "401", "nothing was saved")
	s.contains("a wrong secret", s.refused(with("--wecom-secret", "wrong")...), "✗ wecom", "long connection")
	s.contains("WeChat", s.refused("init", "--channel", "wechat", "--lang", "zh"), "封号", "--accept-wechat-risk")
	s.contains("two channels", s.refused(with("--slack-bot-token", "xoxb-1")...), "one channel at a time")
	s.contains("a misspelt channel", s.refused(with("--channel", "wecon")...), "one of slack, wecom")
	s.contains("no address", s.refused("init", "--api-key", testKey, "--model", "m", "--no-test", "--lang", "en"), "choose a provider")
	s.contains("no answers", s.refused("init", "--lang", "en"), "the input ended")
	s.equal("the file", s.settingsText(), before)

	s.reins("", with("--owner", "@zhang@")...)
	out, _ := s.reins("", "init", "--channel", "WeChat", "--accept-wechat-risk", "--lang", "en")
	s.contains("the warning", out, "restricted accounts")
	s.contains("the file", s.settingsText(), before, `name = "1.5"`, "daily_tokens = 2000000", "[wechat]\nenabled = true", standin.WeComSecret, `owner = "zhang@"`)
}

func TestNoStoredKeyFollowsTheModelToANewAddress(t *testing.T) {
	s := newBareSite(t)
	var keys standin.Output
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(&keys, r.Header)
		s.model.ServeHTTP(w, r)
	}))
	t.Cleanup(elsewhere.Close)
	s.writeSettings(fmt.Sprintf("[model]\nbase_url = %q\nname = 'worker'\napi_key = 'old-1' # why\nheaders = {X-Key = 'old-2'}\n[judge]\nname = 'judge'\napi_key = 'old-3'\n", s.model.URL))
	s.reins("", "init", "--base-url", elsewhere.URL)
	s.contains("what the new address got", keys.String(), "Content-Type")
	s.lacks("what the new address got", keys.String(), "old-")
	s.contains("the file", s.settingsText(), "# why", "old-3")
}
