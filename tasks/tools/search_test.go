package tools

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"reins/configs"
	"reins/internal/toolcall"
)

const oneResult = `{"results":[{"title":"Ferry times","url":"https://news.test/a","content":"Leaves\n at  dawn","score":1}]}`

func TestSearXNGRequest(t *testing.T) {
	engine := serveLoopback(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/searx/search" || r.FormValue("q") != "渡轮 & fares" || r.FormValue("format") != "json" {
			t.Errorf("requested %s", r.URL)
		}
		answerWith(200, "application/json", oneResult)(w, r)
	})
	for _, base := range []string{"/searx", "/searx/", "/searx/search"} {
		callTool(t, WebSearch(searchAt(engine.Client(), "searxng", engine.URL+base, "")), searchArgs{"渡轮 & fares"}).
			gives("1. Ferry times\nhttps://news.test/a\nLeaves at dawn")
	}
}

func searchAt(client *http.Client, provider, baseURL, key string) SearchEngine {
	return NewSearchEngine(client, configs.Search{Provider: provider, BaseURL: baseURL, APIKey: key})
}

func TestEachServicesRequestAndAnswer(t *testing.T) {
	for provider, c := range map[string]struct{ request, answer, nothing string }{
		"tavily": {`POST /search Bearer key {"max_results":6,"query":"ferry"}`, oneResult, `{"results":[]}`},
		"brave": {`GET /web/search?count=6&q=ferry key `,
			`{"type":"search","web":{"results":[{"title":"Ferry times","url":"https://news.test/a","description":"Leaves at <strong>d&#x61;wn</strong>"}]}}`, `{"type":"search"}`},
		"bocha": {`POST /web-search Bearer key {"count":6,"freshness":"noLimit","query":"ferry","summary":true}`,
			`{"code":200,"data":{"webPages":{"value":[{"name":"Ferry times","url":"https://news.test/a","snippet":"Lea","summary":"Leaves at dawn"}]}}}`, `{"code":200,"data":{}}`},
		"zhipu": {`POST /web_search Bearer key {"count":6,"search_engine":"search_std","search_query":"ferry"}`,
			`{"search_result":[{"title":"Ferry times","link":"https://news.test/a","content":"Leaves at dawn"}]}`, `{"search_result":[]}`},
	} {
		for answer, want := range map[string]string{c.answer: "1. Ferry times\nhttps://news.test/a\nLeaves at dawn", c.nothing: toolcall.NoResults} {
			engine := serveLoopback(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if got := fmt.Sprintf("%s %s %s %s", r.Method, r.URL, r.Header.Get("Authorization")+r.Header.Get("X-Subscription-Token"), body); got != c.request {
					t.Errorf("%s was asked: %s", provider, got)
				}
				answerWith(200, "application/json", answer)(w, r)
			})
			callTool(t, WebSearch(searchAt(engine.Client(), provider, engine.URL, "key")), searchArgs{"ferry"}).gives(want)
		}
	}
}

func TestSearchResultsAreCompact(t *testing.T) {
	results := []SearchResult{{Title: "no link"}}
	for i := range 40 {
		results = append(results, SearchResult{"Title", fmt.Sprint("https://news.test/", i/2), strings.Repeat("学", 1000)})
	}
	list := listSearchResults(results)
	if last := "6. Title\nhttps://news.test/5\n" + strings.Repeat("学", maxSnippetChars) + "…"; !strings.HasSuffix(list, last) {
		t.Errorf("got %s", list)
	}
}

func TestEmptySearches(t *testing.T) {
	engine := serveLoopback(t, answerWith(200, "application/json", `{"results":[]}`))
	search := WebSearch(searchAt(engine.Client(), "searxng", engine.URL, ""))
	callTool(t, search, searchArgs{"ferry"}).gives("no results")
	callTool(t, search, searchArgs{" "}).fails(toolcall.BadArguments, "empty")
}

func TestSearchFailuresKeepSecrets(t *testing.T) {
	const key = "test-key"
	for _, test := range []struct {
		engine          http.HandlerFunc
		reason          toolcall.Reason
		searxng, tavily string
	}{
		{answerWith(403, "text/html", key), toolcall.Refused, "enable the json format", "403"},
		{answerWith(401, "text/html", key), toolcall.Refused, "401", "API key"},
		{answerWith(200, "text/html", key), toolcall.Unreadable, "not a list", "not a list"},
		{answerWith(200, "application/json", `{"error":"test-key"}`), toolcall.Unreadable, "not a list", "not a list"},
		{answerWith(200, "application/json", strings.Repeat(" ", maxSearchBytes+1)), toolcall.TooLarge, "2 MB", "2 MB"},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, toolcall.Unreachable, "SearXNG", "Tavily"},
	} {
		server := serveLoopback(t, test.engine)
		client, query := server.Client(), searchArgs{"ferry"}
		callTool(t, WebSearch(searchAt(client, "searxng", server.URL, "")), query).fails(test.reason, test.searxng).hides("127.0.0.1")
		callTool(t, WebSearch(searchAt(client, "tavily", server.URL, key)), query).fails(test.reason, test.tavily).hides("127.0.0.1", key)
	}
	callTool(t, WebSearch(searchAt(nil, "searxng", "http://private host", "")), searchArgs{"ferry"}).
		fails(toolcall.Unreachable, "not a valid URL").hides("private host")
}
