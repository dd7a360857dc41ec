package page

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

const paragraph = `<p>The harbour reopened on Monday, after three weeks of repairs, and the first ferry left at dawn. ` +
	`渡轮在清晨出发，乘客不多。 See <a href="../times?day=1&amp;pier=2">the <b>timetable</b></a> for more.</p>`

func article(paragraphs int) string {
	return `<!doctype html><title>Harbour news</title><script>track()</script>` +
		`<nav><a href="/">Front page</a></nav><div><article><p class="byline">Port desk</p>` + strings.Repeat(paragraph, paragraphs) +
		`</article></div><footer>Small print</footer>`
}

func read(ctx context.Context, source string) (Page, error) {
	return NewReader().Read(ctx, source, &url.URL{Scheme: "https", Host: "news.test", Path: "/local/today/index.html"})
}

func TestAnArticleLosesItsSurroundings(t *testing.T) {
	page, err := read(t.Context(), article(5))
	if err != nil || page.Title != "Harbour news" || !strings.HasPrefix(page.Text, "Port desk\n\nThe harbour") {
		t.Fatalf("got %+v, %v", page, err)
	}
	if n := strings.Count(page.Text, "[the **timetable**](https://news.test/local/times?day=1&pier=2)"); n != 5 {
		t.Errorf("%d absolute links, want 5, in %s", n, page.Text)
	}
	for _, clutter := range []string{"Front page", "Small print", "track()"} {
		if strings.Contains(page.Text, clutter) {
			t.Errorf("kept %q", clutter)
		}
	}
}

func TestAListKeepsEveryItem(t *testing.T) {
	var source strings.Builder
	for i := range 200 {
		fmt.Fprintf(&source, `<li><a href="/%d">Release notes for version %d</a>`, i, i)
	}
	page, err := read(t.Context(), "<div><ul>"+source.String()+"</ul></div><div>"+strings.Repeat(paragraph, 3)+"</div>")
	if n := strings.Count(page.Text, "- [Release notes"); err != nil || n != 200 {
		t.Errorf("%d items, %v", n, err)
	}
}

func TestMarkdown(t *testing.T) {
	for _, test := range []struct{ source, want string }{
		{`42`, "42"},
		{`<p>a_b *c* 1 &lt; 2 &amp; &amp;lt;`, "a_b *c* 1 < 2 & &lt;"},
		{`<base href="//cdn.test/v2/"><a href="a b">x</a>`, "[x](https://cdn.test/v2/a%20b)"},
		{`<a href="#top">x</a> <a href="javascript:go()">y</a><a href="/empty"></a>`, "x y"},
		{`<A HREF=/1>one<A HREF=/2>two`, "[one](https://news.test/1)[two](https://news.test/2)"},
		{`Sales <img alt="rose" src="data:image/png;base64,AAAA"><img src="dot.gif">`, "Sales rose"},
		{`<body hidden>seen<p hidden>no<p style="DISPLAY: none">no</p><!-- no -->`, "seen"},
		{`<p><font>one<br>two</font>`, "one  \ntwo"},
		{`<s>90</s> 70`, "~~90~~ 70"},
		{"<pre><code class=language-go>if a &lt; b {\n\tf()\n}</code></pre>", "```go\nif a < b {\n\tf()\n}\n```"},
		{`<table><tr><th>Day<th>Fare<tr><td rowspan=2>Mon<td>3<tr><td>4</table>`, "| Day | Fare |\n|---|---|\n| Mon | 3 |\n|  | 4 |"},
		{`<table role=presentation><tr><td>12<td>34</table>`, "12\u00a034"},
	} {
		if page, err := read(t.Context(), test.source); err != nil || page.Text != test.want {
			t.Errorf("%s\ngot %q, %v\nwant %q", test.source, page.Text, err, test.want)
		}
	}
}

func TestPagesWithoutText(t *testing.T) {
	for _, source := range []string{
		"", "<p>&nbsp;</p>", `<img alt="logo" src="logo.png">`, `<frameset><frame src="a.html"></frameset>`,
		`<title>App</title><noscript>Enable JavaScript</noscript><div id="root"></div><script>start()</script>`,
	} {
		if page, err := read(t.Context(), source); !errors.Is(err, ErrNoText) {
			t.Errorf("%s: got %+v, %v", source, page, err)
		}
	}
}

func TestPathologicalPagesEndQuickly(t *testing.T) {
	repeat := strings.Repeat
	var unclosed strings.Builder
	for i := range 400 {
		fmt.Fprintf(&unclosed, "<b id=%d>", i)
	}
	for name, test := range map[string]struct {
		source string
		err    error
	}{
		"endless nesting":     {repeat("<div>", 100_000) + "word", ErrTooComplex},
		"endless tags":        {repeat("<br>", maxTags+1) + "word", ErrTooComplex},
		"deep nesting":        {repeat(repeat("<div>word, ", 500)+repeat("</div>", 500), 20), nil},
		"nested quotes":       {repeat("<blockquote>", 90) + repeat("word<br>", 20_000), nil},
		"nested lists":        {repeat("<ul><li>", 45) + "<pre>" + repeat("word\n", 50_000), nil},
		"nested tables":       {repeat("<table><tr><td>"+paragraph, 22), nil},
		"reopened formatting": {"<p>" + unclosed.String() + repeat("<p>word", 50_000), nil},
		"many siblings":       {repeat("<b>word</b>", 100_000), nil},
		"huge span":           {"<table><tr><td colspan=2000000000 rowspan=2000000000>word</table>", nil},
		"ragged table":        {"<table><tr>" + repeat("<td>word", 3000) + repeat("<tr><td>word", 3000), nil},
		"long title":          {"<title>" + repeat("a - ", 15_000) + "</title>" + repeat("<h2>word</h2>", 2000), nil},
		"long base":           {`<base href="/` + repeat("x", 1<<20) + `/">` + repeat("<p><a href=y>word</a>", 2000), nil},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			page, err := read(ctx, test.source)
			if !errors.Is(err, test.err) || err == nil && (page.Text == "" || len(page.Text) > 30*len(test.source)) {
				t.Errorf("got %d bytes from %d, error %v, want error %v", len(page.Text), len(test.source), err, test.err)
			}
		})
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := read(ctx, article(5)); !errors.Is(err, context.Canceled) {
		t.Errorf("Read: %v", err)
	}
	if _, err := parse(ctx, article(5)); !errors.Is(err, context.Canceled) {
		t.Errorf("parse: %v", err)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, paragraphs := range []int{1, 50, 500, 5000, 45_000} {
		source := article(paragraphs)
		b.Run(fmt.Sprintf("%dKB", len(source)>>10), func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := read(b.Context(), source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
