package page

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

const (
	newPost = `<title></title><meta name="author" content="编辑部"><meta property="og:title" content="验收">
		<script>data.nickname = '广告'; var item_show_type = "0"; var ct = "1791562800";</script>
		<h1 id="activity-name"> 验收 </h1><a id="js_name"> 工程笔记 </a><div id="js_content" style="visibility: hidden; display: none">BODY</div>扫一扫`
	oldPost = `<title>旧文</title><em id="post-date">2018-03-01</em><a id="post-user">老号</a>
		<div id="js_content"><p>正文</p></div><script>var msg_title = "旧&amp;文";</script>`
	picturePost = `<meta property="og:title" content="三张图"><meta name="description" content="第一行\x0a见\x26lt;a\x26gt;图1\x26lt;/a\x26gt;，1 \x26amp;lt; 2">
		<script>window.item_show_type = '8' || ''; data = {nick_name: JsDecode('画\'册'),
		picture_page_info_list: [{cdn_url: 'a}]', cover: {cdn_url: 'b'}}, {tags: [{}]}, {}], other: [{}]}</script>`
)

func postWith(body string) string { return strings.Replace(newPost, "BODY", body, 1) }

func readPost(t testing.TB, source string) (Page, error) {
	return extract(t.Context(), source, &url.URL{Scheme: "https", Host: "mirror.test"})
}

func TestPostsAreKnownByTheirMarkup(t *testing.T) {
	article := func(text string, unread Unread) Page {
		return Page{Title: "验收", Account: "工程笔记", Author: "编辑部", Date: "2026-10-10", Text: text, Unread: unread, IsPost: true}
	}
	repost := article("", Unread{})
	repost.Original = "https://mirror.test/s?a=1&b=2"
	for source, want := range map[string]Page{
		postWith(`<section><span>误报 18%</span><img alt="图片" data-src="a"><img data-src="b" data-w="20"><mpvoice></mpvoice></section><p style="display:none">藏`): article("误报 18%", Unread{Images: 1, Recordings: 1}),
		postWith(`10<sup>3</sup> <span data-formula="x^2"><svg><path/></svg></span>`):                                                                           article("10^3 $x^2$", Unread{}),
		postWith("该内容已被发布者删除"):                                                                 article("该内容已被发布者删除", Unread{}),
		postWith(`试读<script>var is_pay_subscribe = "1" * 1;</script>`):                         article("试读", Unread{Paywalled: true}),
		postWith("") + `<a id="js_share_source" data-url="https://mirror.test/s?a=1&amp;b=2">`: repost,

		oldPost:     {Title: "旧&文", Account: "老号", Date: "2018-03-01", Text: "正文", IsPost: true},
		picturePost: {Title: "三张图", Account: "画'册", Text: "第一行\n\n见图1，1 < 2", Unread: Unread{Images: 3}, IsPost: true},

		`<p>a blog</p><div id="js_content">var item_show_type = "8"</div>`: {Text: "a blog\n\nvar item_show_type = \"8\""},
	} {
		got, err := readPost(t, source)
		if diff := cmp.Diff(want, got); err != nil || got.Wall() != nil || diff != "" {
			t.Errorf("%v, %v\n%s", err, got.Wall(), diff)
		}
	}
}

func TestAPostWithoutTextIsAFailedRead(t *testing.T) {
	for source, want := range map[string]error{
		postWith(`<p><img data-src="a"></p><hr>`):                     ErrOnlyPictures,
		`<meta name="description" content="a teaser">` + postWith(""): ErrNoText,
		postWith("") + "<p>该内容已被发布者删除":                                ErrGone,
		postWith("") + "<p>当前环境异常，完成验证后即可继续访问。":                       ErrCheck,
	} {
		if got, err := readPost(t, source); !errors.Is(err, want) {
			t.Errorf("got %+v, %v; want %v", got, err, want)
		}
	}
}

func FuzzPost(f *testing.F) {
	for _, seed := range []string{postWith("<p>正文<img src=a>"), oldPost, picturePost, `<script>item_show_type='8';picture_page_info_list=['\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		got, err := readPost(t, strings.ToValidUTF8(source, "?"))
		if err == nil && (got.Text == "") == (got.Original == "") || !utf8.ValidString(got.Text+got.Title+got.Account) {
			t.Errorf("got %+v", got)
		}
	})
}

// BenchmarkPost has the proportions of a real one: 2.9 MB, nearly all of it script.
func BenchmarkPost(b *testing.B) {
	script := "<script>" + strings.Repeat("function select(a){return a.ct<1?'<b>':a.object}\n", 1100) + "</script>"
	source := strings.Repeat(script, 52) + postWith(strings.Repeat(`<section style="margin: 0"><p><span>加独立验收后，误报完成从 18% 降到 4%。</span></p></section>`, 900))
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		if got, err := readPost(b, source); err != nil || !got.IsPost {
			b.Fatal(err)
		}
	}
}
