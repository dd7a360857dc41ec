package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory"
	"reins/tasks/tools/whole"
)

// archiveKey is the same for each sharing of one page. A WeChat card's link
// names its article in four parameters, and its sharer in the rest.
func archiveKey(address *url.URL) string {
	query := address.RawQuery
	if values := address.Query(); values.Has("__biz") && values.Has("sn") {
		query = strings.Join([]string{values.Get("__biz"), values.Get("mid"), values.Get("idx"), values.Get("sn")}, "&")
	}
	// A digest, since a link may be too long for an index, and its path need not be UTF-8.
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.ToLower(address.Host)+strings.TrimSuffix(address.Path, "/")+"?"+query)))
}

// archive keeps a page that is being studied, or whose link is of a kind that expires.
func (d document) archive(ctx context.Context, scope Scope, asked *url.URL, part portion) error {
	if part.Offset != 0 || !part.Whole && !d.IsPost || len(d.Text) > whole.Limit {
		return nil
	}
	details, err := store.ToJSON(d.Page)
	if err != nil {
		return err
	}
	return scope.Write(ctx, func(tx *store.Tx) error {
		return memory.SaveText(tx, memory.Text{
			Chat: scope.Chat, Key: archiveKey(asked), Address: asked.Redacted(), Title: d.Title, Body: d.Text, Details: details.(string),
			Task: scope.Task, Request: scope.Message,
		})
	})
}

// savedCopy stands in for a page that the site no longer gives. Without one, it returns the failure.
func savedCopy(ctx context.Context, scope Scope, asked *url.URL, failure error) (document, error) {
	bySite := []toolcall.Reason{toolcall.NotFound, toolcall.Refused, toolcall.Unreadable, toolcall.Unreachable, toolcall.TimedOut}
	if f, ok := errors.AsType[*Failure](failure); !ok || !slices.Contains(bySite, f.Reason) || ctx.Err() != nil {
		return document{}, failure
	}
	var saved memory.Text
	var found bool
	err := scope.Write(ctx, func(tx *store.Tx) (err error) {
		saved, found, err = memory.TextAt(tx, scope.Chat, archiveKey(asked))
		return err
	})
	if !found || err != nil {
		return document{}, cmp.Or(err, failure)
	}
	d, err := reopen(saved)
	d.savedAt = saved.SavedAt.Time
	return d, err
}

func reopen(saved memory.Text) (document, error) {
	d := document{address: saved.Address}
	d.Text = saved.Body
	return d, store.FromJSON(saved.Details, &d.Page)
}

// SavedText is the part of an archived page that starts offset characters in, under its heading.
func SavedText(saved memory.Text, offset int) (string, error) {
	d, err := reopen(saved)
	text, outside := Excerpt(d.Text, offset)
	return d.heading(portion{}) + "\n" + text, cmp.Or(err, outside)
}
