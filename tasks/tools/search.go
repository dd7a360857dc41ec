package tools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"reins/internal/clip"
	"reins/internal/toolcall"
)

const (
	searchTimeout    = 15 * time.Second
	maxSearchResults = 6
	maxSnippetChars  = 300
)

// SearchEngine finds pages, best first. The text of its errors goes to the
// model, so it holds neither a key nor the engine's address.
type SearchEngine interface {
	Search(ctx context.Context, query string) ([]SearchResult, error)
}

// SearchResult is one page that an engine found.
type SearchResult struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"content"`
}

type searchArgs struct {
	Query string `json:"query"`
}

func (a searchArgs) subject() string { return a.Query }

// WebSearch returns the web_search tool.
func WebSearch(engine SearchEngine) Tool {
	return New("web_search", "Search the web.", toolcall.Search, func(ctx context.Context, _ Scope, args searchArgs) (string, error) {
		query := strings.TrimSpace(args.Query)
		if query == "" {
			return "", Fail(toolcall.BadArguments, "the query is empty")
		}
		ctx, cancel := context.WithTimeout(ctx, searchTimeout)
		defer cancel()
		results, err := engine.Search(ctx, query)
		if err != nil {
			return "", err
		}
		return listSearchResults(results), nil
	})
}

func listSearchResults(results []SearchResult) string {
	var entries []string
	listed := map[string]bool{}
	for _, result := range results {
		if result.URL == "" || listed[result.URL] {
			continue
		}
		listed[result.URL] = true
		entry := fmt.Sprintf("%d. %s\n%s\n%s", len(entries)+1,
			clip.Line(result.Title, maxTitleChars), clip.Line(result.URL, maxURLChars), clip.Line(result.Snippet, maxSnippetChars))
		if entries = append(entries, strings.TrimSpace(entry)); len(entries) == maxSearchResults {
			break
		}
	}
	if len(entries) == 0 {
		return toolcall.NoResults
	}
	return strings.Join(entries, "\n\n")
}
