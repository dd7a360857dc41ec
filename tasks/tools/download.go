package tools

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"reins/internal/toolcall"
)

const userAgent = "Mozilla/5.0 (compatible; reins)"

// download sends req to peer and returns the response with its body, which is
// at most limit bytes after decompression. accept may turn the response down
// before its body is read.
func download(client *http.Client, req *http.Request, peer string, limit int64, accept func(*http.Response) error) (*http.Response, []byte, error) {
	req.Header.Set("User-Agent", userAgent)
	resp, err := client.Do(req)
	if err != nil {
		return nil, nil, networkFailure(req.Context(), peer, err)
	}
	defer func() { _ = resp.Body.Close() }() // only read from
	if err := accept(resp); err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, limit+1))
	if err != nil {
		return nil, nil, networkFailure(req.Context(), peer, err)
	}
	if int64(len(body)) > limit {
		return nil, nil, Fail(toolcall.TooLarge, "%s sent more than %d MB", peer, limit>>20)
	}
	return resp, body, nil
}

// statusLine uses the standard phrase, not the one that the server chose.
func statusLine(code int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
}
