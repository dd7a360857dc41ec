package tools

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"reins/internal/toolcall"
	"reins/tasks/tools/page"
)

// Source fetches an address under web_fetch's limits. asPage reads the body as
// that tool would, but whole. Errors are Failures.
type Source func(ctx context.Context, address string) (body []byte, asPage func() (string, error), err error)

// NewSource returns a Source. client should be an egress guard's.
func NewSource(client *http.Client) Source {
	f := fetcher{client: client, pages: page.NewReader()}
	return func(ctx context.Context, address string) ([]byte, func() (string, error), error) {
		limited, cancel := context.WithTimeout(ctx, fetchTimeout)
		defer cancel()
		req, err := pageRequest(limited, address)
		if err != nil {
			return nil, nil, err
		}
		resp, body, err := download(f.client, req, "the site", maxFetchBytes, acceptPage) //nolint:bodyclose // download closes it
		return body, func() (string, error) {
			limited, cancel := context.WithTimeout(ctx, fetchTimeout)
			defer cancel()
			content, err := f.read(limited, resp, body)
			if err = cmp.Or(err, content.Wall()); errors.Is(err, page.ErrCheck) || errors.Is(err, page.ErrGone) {
				err = Fail(toolcall.Unreadable, "%w", err)
			}
			return content.Text, err
		}, err
	}
}

// Address is a typed address as web_fetch takes it.
func Address(typed string) string { return fetchArgs{URL: typed}.subject() }
