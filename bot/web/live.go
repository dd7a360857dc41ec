package web

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/internal/sleep"
	"reins/internal/store"
)

const (
	longestPoll = 25 * time.Second       // less than a proxy's patience
	livePause   = 200 * time.Millisecond // so that a busy bot does not redraw a page at each commit
)

// Live serves a part of a page that keeps itself up to date; see LivePart. The
// browser says what it has, and is answered when that has changed. Before each
// drawing, outside its transaction, prepare is called unless it is nil.
func (c *Console) Live(path string, prepare func(context.Context), build func(*Visit, *store.Tx) (g.Node, error)) {
	c.private("GET "+path, func(v *Visit) error {
		ctx, cancel := context.WithTimeout(v.Context(), longestPoll)
		defer cancel()
		defer context.AfterFunc(c.Life, cancel)()
		for {
			if prepare != nil {
				prepare(ctx)
			}
			html, err := c.nextDrawing(ctx, v, build)
			if ctx.Err() != nil {
				v.w.WriteHeader(http.StatusNoContent)
				return nil
			}
			if html != "" && err == nil {
				v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
				v.w.Header().Set("Reins-Seen", markOf(html))
				_, _ = io.WriteString(v.w, html) // the visitor may have gone
			}
			if html != "" || err != nil {
				return err
			}
			sleep.For(ctx, livePause)
		}
	})
}

// nextDrawing gives the part if the browser lacks it. Otherwise it gives nothing, after the next commit.
func (c *Console) nextDrawing(ctx context.Context, v *Visit, build func(*Visit, *store.Tx) (g.Node, error)) (html string, err error) {
	drawn := false
	err = c.DB.Await(ctx, func(tx *store.Tx) (bool, error) {
		if drawn {
			return true, nil
		}
		part, err := build(v, tx)
		if drawn = true; err != nil {
			return false, err
		}
		if now := drawing(part); markOf(now) != v.Header.Get("Reins-Seen") {
			html = now
		}
		return html != "", nil
	})
	return html, err
}

// LivePart shows part, and then whatever Live serves at address.
func LivePart(address string, part g.Node) g.Node {
	html := drawing(part)
	return h.Div(h.Data("live", address), h.Data("seen", markOf(html)), h.TabIndex("-1"), g.Raw(html))
}

// drawing is never empty.
func drawing(part g.Node) string {
	var html strings.Builder
	_ = h.Div(part).Render(&html) // a Builder does not fail
	return html.String()
}

func markOf(html string) string { return digest("drawing", html)[:16] }
