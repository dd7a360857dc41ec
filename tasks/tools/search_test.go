package tools

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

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
		callTool(t, WebSearch(SearXNG(engine.Client(), engine.URL+base)), searchArgs{"渡轮 & fares"}).
			gives("1. Ferry times\nhttps://news.test/a\nLeaves at dawn")
	}
}

func TestTavilyRequest(t *testing.T) {
	engine := serveLoopback(t, func(w http.ResponseWriter, r *http.Request) {
		var body json.RawMessage
		err := json.NewDecoder(r.Body).Decode(&body)
		got := fmt.Sprintf("%s %s %s %s", r.Method, r.URL, r.Header.Get("Authorization"), body)
		if err != nil || got != `POST /search Bearer test-key {"query":"ferry","max_results":6}` {
			t.Errorf("requested %s, %v", got, err)
		}
		answerWith(200, "application/json", oneResult)(w, r)
	})
	callTool(t, WebSearch(Tavily(engine.Client(), engine.URL, "test-key")), searchArgs{"ferry"}).
		gives("1. Ferry times\nhttps://news.test/a\nLeaves at dawn")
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
	search := WebSearch(SearXNG(engine.Client(), engine.URL))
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
		callTool(t, WebSearch(SearXNG(client, server.URL)), query).fails(test.reason, test.searxng).hides("127.0.0.1")
		callTool(t, WebSearch(Tavily(client, server.URL, key)), query).fails(test.reason, test.tavily).hides("127.0.0.1", key)
	}
	callTool(t, WebSearch(SearXNG(nil, "http://private host")), searchArgs{"ferry"}).
		fails(toolcall.Unreachable, "not a valid URL").hides("private host")
}
