package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"reins/internal/toolcall"
)

const maxSearchBytes = 2 << 20

// SearXNG returns the engine for the instance at baseURL. The operator chose
// that address and it is often private, so client should be an ordinary one.
func SearXNG(client *http.Client, baseURL string) SearchEngine {
	return searchAPI{
		name: "SearXNG", client: client,
		hints: map[int]string{http.StatusForbidden: "the owner must enable the json format under search.formats in its settings.yml"},
		request: func(ctx context.Context, query string) (*http.Request, error) {
			params := url.Values{"q": {query}, "format": {"json"}}
			return http.NewRequestWithContext(ctx, http.MethodGet, searchEndpoint(baseURL)+"?"+params.Encode(), nil)
		},
	}
}

// Tavily returns the engine for Tavily's API. An empty baseURL means Tavily's own.
func Tavily(client *http.Client, baseURL, apiKey string) SearchEngine {
	return searchAPI{
		name: "Tavily", client: client,
		hints: map[int]string{http.StatusUnauthorized: "the owner must check the API key"},
		request: func(ctx context.Context, query string) (*http.Request, error) {
			body, err := json.Marshal(tavilyQuery{Query: query, MaxResults: maxSearchResults})
			if err != nil {
				return nil, err
			}
			endpoint := searchEndpoint(cmp.Or(baseURL, "https://api.tavily.com"))
			req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
			if err != nil {
				return nil, err
			}
			req.Header.Set("Content-Type", "application/json")
			req.Header.Set("Authorization", "Bearer "+apiKey)
			return req, nil
		},
	}
}

type tavilyQuery struct {
	Query      string `json:"query"`
	MaxResults int    `json:"max_results"`
}

// searchEndpoint also accepts a base URL that is already the endpoint.
func searchEndpoint(baseURL string) string {
	return strings.TrimSuffix(strings.TrimRight(baseURL, "/"), "/search") + "/search"
}

// searchAPI is an engine that answers with {"results": [...]}. It never quotes
// an answer in an error, since that may repeat the key.
type searchAPI struct {
	name    string
	client  *http.Client
	request func(ctx context.Context, query string) (*http.Request, error)
	hints   map[int]string // by status
}

func (s searchAPI) Search(ctx context.Context, query string) ([]SearchResult, error) {
	req, err := s.request(ctx, query)
	if err != nil {
		return nil, failConcealing(toolcall.Unreachable, err, s.name+"'s configured address is not a valid URL")
	}
	_, body, err := download(s.client, req, s.name, maxSearchBytes, s.accept) //nolint:bodyclose // download closes it
	if err != nil {
		return nil, err
	}
	var answer struct {
		Results []SearchResult `json:"results"`
	}
	if err := json.Unmarshal(body, &answer); err != nil || answer.Results == nil {
		return nil, failConcealing(toolcall.Unreadable, err, s.name+"'s answer was not a list of results")
	}
	return answer.Results, nil
}

func (s searchAPI) accept(resp *http.Response) error {
	if resp.StatusCode == http.StatusOK {
		return nil
	}
	status := statusLine(resp.StatusCode)
	if hint, ok := s.hints[resp.StatusCode]; ok {
		status += ": " + hint
	}
	return Fail(toolcall.Refused, "%s answered %s", s.name, status)
}
