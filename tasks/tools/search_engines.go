package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"reins/configs"
	"reins/internal/toolcall"
)

const maxSearchBytes = 2 << 20

// searchService is what sets one search API apart.
type searchService struct {
	name, baseURL, path string
	keyHeader           string                    // by default the key is a bearer token
	params              func(q string) url.Values // for a GET
	body                func(q string) any        // or for a POST
	forbidden           string                    // what a 403 means, if not a bad key
}

func searchServices() map[string]searchService {
	type fields = map[string]any
	return map[string]searchService{
		"searxng": {name: "SearXNG", path: "/search", forbidden: "the owner must enable the json format under search.formats in its settings.yml",
			params: func(q string) url.Values { return url.Values{"q": {q}, "format": {"json"}} }},
		"tavily": {name: "Tavily", baseURL: "https://api.tavily.com", path: "/search",
			body: func(q string) any { return fields{"query": q, "max_results": maxSearchResults} }},
		"brave": {name: "Brave", baseURL: "https://api.search.brave.com/res/v1", path: "/web/search", keyHeader: "X-Subscription-Token",
			params: func(q string) url.Values { return url.Values{"q": {q}, "count": {strconv.Itoa(maxSearchResults)}} }},
		"bocha": {name: "Bocha", baseURL: "https://api.bochaai.com/v1", path: "/web-search",
			body: func(q string) any {
				return fields{"query": q, "count": maxSearchResults, "summary": true, "freshness": "noLimit"}
			}},
		"zhipu": {name: "Zhipu", baseURL: "https://open.bigmodel.cn/api/paas/v4", path: "/web_search",
			body: func(q string) any {
				return fields{"search_query": q, "search_engine": "search_std", "count": maxSearchResults}
			}},
	}
}

// NewSearchEngine returns the configured service. The operator chose its
// address, which is often private, so client should be an ordinary one.
func NewSearchEngine(client *http.Client, settings configs.Search) SearchEngine {
	service := searchServices()[settings.Provider]
	service.baseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(settings.BaseURL, service.baseURL), "/"), service.path)
	return searchAPI{service, client, settings.APIKey}
}

// searchAPI never quotes an answer in an error, since that may repeat the key.
type searchAPI struct {
	searchService
	client *http.Client
	key    string
}

func (s searchAPI) request(ctx context.Context, query string) (req *http.Request, err error) {
	if s.body == nil {
		req, err = http.NewRequestWithContext(ctx, http.MethodGet, s.baseURL+s.path+"?"+s.params(query).Encode(), nil)
	} else {
		body, _ := json.Marshal(s.body(query)) // plain values
		if req, err = http.NewRequestWithContext(ctx, http.MethodPost, s.baseURL+s.path, bytes.NewReader(body)); err == nil {
			req.Header.Set("Content-Type", "application/json")
		}
	}
	switch {
	case err != nil || s.key == "":
	case s.keyHeader != "":
		req.Header.Set(s.keyHeader, s.key)
	default:
		req.Header.Set("Authorization", "Bearer "+s.key)
	}
	return req, err
}

// searchHit and searchAnswer have each service's names for the same things.
type searchHit struct{ Title, Name, URL, Link, Content, Description, Summary, Snippet string }

type searchAnswer struct {
	Results []searchHit
	Zhipu   []searchHit `json:"search_result"`
	Type    string      // Brave's, which leaves the rest out when it has found nothing
	Web     struct{ Results []searchHit }
	Data    *struct{ WebPages struct{ Value []searchHit } }
}

func (a searchAnswer) hits() ([]searchHit, bool) {
	if a.Data != nil {
		return a.Data.WebPages.Value, true
	}
	return append(append(a.Results, a.Zhipu...), a.Web.Results...), a.Results != nil || a.Zhipu != nil || a.Type == "search"
}

func (s searchAPI) Search(ctx context.Context, query string) (results []SearchResult, _ error) {
	req, err := s.request(ctx, query)
	if err != nil {
		return nil, failConcealing(toolcall.Unreachable, err, s.name+"'s configured address is not a valid URL")
	}
	_, body, err := download(s.client, req, s.name, maxSearchBytes, s.accept) //nolint:bodyclose // download closes it
	if err != nil {
		return nil, err
	}
	var answer searchAnswer
	err = json.Unmarshal(body, &answer)
	hits, isList := answer.hits()
	if err != nil || !isList {
		return nil, failConcealing(toolcall.Unreadable, err, s.name+"'s answer was not a list of results")
	}
	for _, h := range hits {
		description := html.UnescapeString(strings.NewReplacer("<strong>", "", "</strong>", "").Replace(h.Description))
		results = append(results, SearchResult{Title: cmp.Or(h.Title, h.Name), URL: cmp.Or(h.URL, h.Link), Snippet: cmp.Or(h.Content, h.Summary, h.Snippet, description)})
	}
	return results, nil
}

func (s searchAPI) accept(resp *http.Response) error {
	status := statusLine(resp.StatusCode)
	switch resp.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusForbidden:
		status += ": " + cmp.Or(s.forbidden, "the owner must check the API key and its balance")
	case http.StatusUnauthorized:
		status += ": the owner must check the API key"
	}
	return Fail(toolcall.Refused, "%s answered %s", s.name, status)
}
