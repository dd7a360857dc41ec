package schedule

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"reins/internal/clip"
	"reins/internal/lazy"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks/tools"
)

const (
	mostPieces   = 20_000
	keptOfPiece  = 160 // characters, to show what has gone
	keptOfFeed   = 5000
	longestPiece = 1500
	shortLine    = 12 // bytes
)

// piece is a line of a page, or an item of a feed.
type piece struct {
	Key  string `json:"k"`
	Text string `json:"t,omitempty"`
}

// pieces is what a watch has seen.
type pieces []piece

// Value implements driver.Valuer.
func (p pieces) Value() (driver.Value, error) { return store.ToJSON(p) }

// Scan implements sql.Scanner.
func (p *pieces) Scan(src any) error { return store.FromJSON(src, p) }

// without treats both as bags, so a line that moves is no change, and one more of the same is.
func (p pieces) without(other pieces) (rest pieces) {
	count := make(map[string]int, len(other))
	for _, one := range other {
		count[one.Key]++
	}
	for _, one := range p {
		if count[one.Key]--; count[one.Key] < 0 {
			rest = append(rest, one)
		}
	}
	return rest
}

// content is a page or a feed as it is now.
type content struct {
	pieces pieces
	isFeed bool
}

// noise is what differs from one visit to the next: ages, clocks, and the queries of links.
var noise = lazy.Regexp(`(?i)\b(?:\d+|an?) ?(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month|year|[smhd])s? ago\b|\bjust now\b|\d+ ?(?:秒|分钟|小时|天|周|个月|年)前|刚刚|` +
	`(?:\d{4}-\d\d-\d\d[T ])?\d?\d:\d\d:\d\d(?:\.\d+)?|\?[^\s()]*\)`)

func keyOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawStdEncoding.EncodeToString(sum[:9])
}

func (k *Keeper) look(ctx context.Context, address string) (c content, _ error) {
	body, asPage, err := k.Fetch(ctx, address)
	if err != nil {
		return c, err
	}
	if c, err = feedContent(body); !c.isFeed {
		var text string
		text, err = asPage()
		c = pageContent(k.Mask(text))
	}
	if len(c.pieces) > mostPieces {
		return c, tools.Fail(toolcall.TooLarge, "a watch follows up to %d lines or items", mostPieces)
	}
	return c, err
}

func pageContent(text string) (c content) {
	if spread := new(bytes.Buffer); json.Indent(spread, []byte(text), "", "") == nil {
		text = spread.String()
	}
	before := ""
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), " "); line == "" || len(c.pieces) > mostPieces {
			continue
		}
		shown := line
		if len(line) <= shortLine && before != "" { // such as "down", which means nothing without what it is about
			shown = before + " › " + line
		}
		c.pieces, before = append(c.pieces, piece{keyOf(noise().ReplaceAllString(shown, "")), shown}), line
	}
	return c
}

// changeFrom words what has changed, and is empty if nothing has. An item that leaves a feed is no news.
func (c content) changeFrom(seen pieces) string {
	var change strings.Builder
	write := func(title string, all pieces) {
		for _, one := range all {
			change.WriteString(title + clip.Line(one.Text, longestPiece) + "\n")
		}
	}
	if c.isFeed {
		write("New item: ", c.pieces.without(seen))
		return change.String()
	}
	write("Added: ", c.pieces.without(seen))
	write("Removed: ", seen.without(c.pieces))
	return change.String()
}

// after is what has been seen once c has. A feed's old items are kept, in case they come back.
func (c content) after(seen pieces) pieces {
	now := slices.Clone(c.pieces)
	for i := range now {
		if now[i].Text = clip.Line(now[i].Text, keptOfPiece); c.isFeed {
			now[i].Text = ""
		}
	}
	if old := seen.without(now); c.isFeed {
		now = append(now, old[:min(len(old), keptOfFeed)]...)
	}
	return now
}
