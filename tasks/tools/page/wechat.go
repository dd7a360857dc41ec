package page

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"codeberg.org/readeck/go-readability/v2/render"
	"golang.org/x/net/html"
)

// ErrOnlyPictures means that a post holds pictures or recordings, and no text.
var ErrOnlyPictures = errors.New("the post has only images or recordings, and no text")

// The values of item_show_type.
const showsArticle, showsVideo, showsAudio, showsPictures = "0", "5", "7", "8"

const chinaOffset = 8 * 60 * 60 // WeChat dates a post in Beijing time

// post is a page of a WeChat official account. Its body is in the markup, and
// the rest mostly in variables that a script would have filled in.
type post struct {
	doc     *html.Node
	scripts scripts
	byID    map[string]*html.Node
	meta    map[string]string
	kind    string
}

// asPost goes by the markup, so that a mirror is read as the original is.
func asPost(doc *html.Node) (_ post, isPost bool) {
	p := post{doc: doc, byID: map[string]*html.Node{}, meta: map[string]string{}}
	for node := range doc.Descendants() {
		switch id := attribute(node, "id"); {
		case is(node, "script") && node.FirstChild != nil:
			p.scripts = append(p.scripts, node.FirstChild.Data)
		case is(node, "meta"):
			p.meta[cmp.Or(attribute(node, "property"), attribute(node, "name"))] = attribute(node, "content")
		case id != "" && p.byID[id] == nil:
			p.byID[id] = node
		}
	}
	p.kind = p.scripts.value("item_show_type")
	hasBody := p.byID["js_content"] != nil || p.byID["js_share_source"] != nil
	return p, p.kind != "" || hasBody && (p.byID["activity-name"] != nil || p.byID["js_name"] != nil || p.scripts.value("msg_title") != "")
}

func (p post) read(ctx context.Context, location *url.URL) (page Page, err error) {
	page = Page{
		Title:   cmp.Or(p.textOf("activity-name"), unescapeScript(p.meta["og:title"]), html.UnescapeString(p.scripts.value("msg_title"))),
		Account: cmp.Or(p.textOf("js_name"), p.textOf("post-user"), p.textOf("js_wx_follow_nickname"), html.UnescapeString(p.scripts.value("nick_name"))),
		Author:  p.meta["author"], Date: p.date(), IsPost: true,
		Unread: Unread{Paywalled: p.scripts.value("is_pay_subscribe") == "1"},
	}
	body := p.byID["js_content"]
	if p.kind != "" && p.kind != showsArticle && (body == nil || textBytes(body, "script", "style") == 0) {
		if body, err = p.caption(ctx, &page.Unread); err != nil {
			return Page{}, err
		}
	}
	if body != nil {
		page.Unread.Recordings += recordings(body)
		writeFormulas(body)
		removeUnseen(body) // which spares the body itself: it is hidden until a script has run
		page.Unread.Images += images(body)
		if page.Text, err = postText(body, location); err != nil {
			return Page{}, err
		}
	}
	if source := p.byID["js_share_source"]; page.Text == "" && source != nil {
		page.Original = attribute(source, "data-url")
	}
	switch {
	case page.Text != "" || page.Original != "":
		return page, nil
	case page.Unread.Images+page.Unread.Recordings > 0:
		return Page{}, ErrOnlyPictures
	}
	removeUnseen(p.doc)
	return Page{}, cmp.Or(Page{Text: render.InnerText(p.doc)}.Wall(), ErrNoText)
}

// caption is the text of a post that is no article. An article's description is only its teaser.
func (p post) caption(ctx context.Context, unread *Unread) (*html.Node, error) {
	switch p.kind {
	case showsPictures:
		unread.Images = max(1, p.scripts.length("picture_page_info_list"))
	case showsVideo, showsAudio:
		unread.Recordings = 1
	}
	described := html.UnescapeString(unescapeScript(cmp.Or(p.meta["description"], p.meta["og:description"])))
	markup := cmp.Or(p.scripts.value("content_noencode"), described)
	return parse(ctx, "<p>"+strings.ReplaceAll(markup, "\n", "<p>"))
}

func (p post) textOf(id string) string {
	if node := p.byID[id]; node != nil {
		return strings.Join(strings.Fields(render.InnerText(node)), " ")
	}
	return ""
}

func (p post) date() string {
	seconds, err := strconv.ParseInt(p.scripts.value("ct"), 10, 64)
	if err != nil {
		return cmp.Or(p.textOf("publish_time"), p.textOf("post-date"))
	}
	return time.Unix(seconds, 0).In(time.FixedZone("", chinaOffset)).Format(time.DateOnly)
}

// writeFormulas puts a formula's TeX in place of the drawing that editors make of it.
func writeFormulas(parent *html.Node) {
	for node := range parent.ChildNodes() {
		if formula := attribute(node, "data-formula"); formula != "" {
			node.FirstChild, node.LastChild = nil, nil
			node.AppendChild(&html.Node{Type: html.TextNode, Data: "$" + formula + "$"})
		} else {
			writeFormulas(node)
		}
	}
}

// postText leaves out the images' descriptions, which WeChat's editor fills with one stock word.
func postText(body *html.Node, location *url.URL) (text string, err error) {
	for node := range body.Descendants() {
		if is(node, "img") {
			node.Attr = nil
		}
	}
	body.Attr = nil
	if affordable(body) && resolveLinks(body, location) {
		text, err = markdown(body)
	} else {
		text = render.InnerText(body)
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
		return "", err
	}
	return strings.TrimSpace(text), err
}
