package llm

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	maxReplyBytes = 64 << 20 // a stream spends some 300 bytes on each token
	drainPatience = 50 * time.Millisecond
)

// exchange is go-openai's HTTP client for one call. It adds to the request and
// keeps from the response what that library drops.
type exchange struct {
	model    *model
	body     []byte      // if set, it is sent in place of the library's
	watchdog *time.Timer // ends the call as stalled when it fires
	abandon  func()      // ends the call

	sent       bool
	status     int
	retryAfter string
	whole      []byte // a successful reply that did not come as a stream
}

func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	if err := x.rewrite(req); err != nil {
		return nil, err
	}
	// llama.cpp closes the connection after a stream without saying so. This
	// header is never sent; it lets net/http redial at once when that happens.
	req.Header["Idempotency-Key"] = nil
	x.sent = true
	resp, err := withHeaders{x.model}.Do(req)
	if err != nil {
		return nil, err
	}
	x.status, x.retryAfter = resp.StatusCode, resp.Header.Get("Retry-After")
	resp.Body = &watchedBody{ReadCloser: resp.Body, x: x}
	kind := resp.Header.Get("Content-Type")
	streamed := x.model.Stream && !strings.HasPrefix(kind, "application/json") && !strings.HasPrefix(kind, "text/html")
	if streamed || x.status >= http.StatusBadRequest {
		return resp, nil
	}
	whole, err := io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return nil, err
	}
	x.whole, resp.Body = whole, http.NoBody
	return resp, nil
}

func (x *exchange) rewrite(req *http.Request) (err error) {
	var needed string
	if !x.model.Stream {
		needed = x.model.provider.unstreamedBody
	}
	body := x.body
	if body == nil {
		if body, err = io.ReadAll(req.Body); err != nil {
			return err
		}
	}
	if body, err = patched(body, needed, x.model.ExtraBody); err != nil {
		return err
	}
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.ContentLength = int64(len(body))
	req.Body, err = req.GetBody()
	return err
}

// watchedBody holds off the watchdog while bytes arrive, and caps their number.
type watchedBody struct {
	io.ReadCloser
	x    *exchange
	read int
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.x.watchdog.Reset(b.x.model.Timeout)
	if b.read += n; b.read > maxReplyBytes {
		return n, errEndless
	}
	return n, err
}

// Close reads the few bytes behind a stream's last event, or the connection
// could not be used again.
func (b *watchedBody) Close() error {
	if b.x.watchdog.Stop() {
		giveUp := time.AfterFunc(drainPatience, b.x.abandon)
		defer giveUp.Stop()
		_, _ = io.CopyN(io.Discard, b.ReadCloser, 1024) // at worst the connection is lost
	}
	return b.ReadCloser.Close()
}
