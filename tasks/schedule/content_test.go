package schedule

import (
	"context"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"reins/configs"
	"reins/internal/chat"
)

func english() *configs.Phrases { return configs.PhrasesIn(chat.English) }

func contentOf(t *testing.T, body string) content {
	k := Keeper{Mask: func(text string) string { return text }, Fetch: func(context.Context, string) ([]byte, func() (string, error), error) {
		return []byte(body), func() (string, error) { return body, nil }, nil
	}}
	c, err := k.look(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestOnlyARealChangeCounts(t *testing.T) {
	rss := func(built, items string) string {
		return `<rss version="2.0"><channel><lastBuildDate>` + built + `</lastBuildDate>` + items + `</channel></rss>`
	}
	const a, b = `<item><guid>a</guid><title>A</title></item>`, `<item><guid>b</guid><title>新版 & more</title><link>https://a.test/b</link></item>`
	inGBK, _ := simplifiedchinese.GBK.NewEncoder().String(`<?xml version="1.0" encoding="GBK"?>` + rss("1", a+b))
	const atom, newB = `<feed xmlns="http://www.w3.org/2005/Atom">`, "New item: 新版 & more | https://a.test/b | |\n"
	for _, c := range [][3]string{
		{"the first story\nthe second story\n", "the second story\r\n\r\n  the first  story", ""},
		{"posted 3 minutes ago [x](/a?sid=1)\n更新于5分钟前的文章\nat 2027-01-04 10:00:01", "posted an hour ago [x](/a?sid=2)\n更新于刚刚的文章\nat 2027-01-05 11:07:09", ""},
		{"price 10\nit opens at 09:00", "price 12\nit opens at 09:30", "Added: price 12\nAdded: it opens at 09:30\nRemoved: price 10\nRemoved: it opens at 09:00\n"},
		{"the public API\nup\nthe web console\ndown", "the public API\ndown\nthe web console\nup",
			"Added: the public API › down\nAdded: the web console › up\nRemoved: the public API › up\nRemoved: the web console › down\n"},
		{`{"version":1,"name":"a tool"}`, `{"version": 2, "name": "a tool"}`, "Added: \"version\": 2,\nRemoved: \"version\": 1,\n"},
		{rss("1", a+b), rss("2", b), ""},
		{rss("1", a), "\ufeff\r\n" + rss("2", b+a), newB},
		{rss("1", a), inGBK, newB},
		{atom + `</feed>`, atom + `<entry><id>1</id><title>v2</title><summary>Faster</summary></entry></feed>`, "New item: v2 | | | Faster\n"},
	} {
		if got := contentOf(t, c[1]).changeFrom(contentOf(t, c[0]).after(nil)); got != c[2] {
			t.Errorf("from %q to %q: %q, want %q", c[0], c[1], got, c[2])
		}
	}
	seen := contentOf(t, rss("2", b)).after(contentOf(t, rss("1", a)).after(nil))
	if got := contentOf(t, rss("3", a+b)).changeFrom(seen); got != "" {
		t.Errorf("an item that came back is news: %s", got)
	}
}
