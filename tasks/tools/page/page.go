// Package page turns a web page or a PDF into text for a model. Anyone can write a
// page, and the libraries that read one are slow on some shapes and cannot be
// interrupted. So a page is measured before they see it, and one that would
// cost too much is read as plain text.
package page

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"codeberg.org/readeck/go-readability/v2/render"
	"golang.org/x/net/html"

	"reins/tasks/tools/page/pdftext"
)

const (
	// maxAtOnce bounds the memory that the trees of large pages take together.
	maxAtOnce = 4
	// An article must have this much text, and this share of the page's.
	// Otherwise readability has picked a scrap from a list or a tiny page.
	minArticleBytes   = 400
	minArticlePercent = 20
)

var (
	// ErrNoText means that the page shows no text without running scripts.
	ErrNoText = errors.New("the page has no readable text; it may need JavaScript or a login")
	// ErrTooComplex means that the page has too many tags, or nests them too deeply.
	ErrTooComplex = errors.New("the page's HTML is too complex to read")
)

// Page is what a reader would see.
type Page struct {
	Title, Account, Author, Date string // each may be empty

	Text   string `json:"-"` // Markdown, with absolute links
	Unread Unread

	IsPost   bool   // it is a WeChat post, whose link may not last
	Original string // if set, the page has no text, and only reposts this address
}

// Reader reads pages, a few at a time. It is safe for concurrent use.
type Reader struct{ slots chan struct{} }

// NewReader returns a Reader.
func NewReader() Reader { return Reader{slots: make(chan struct{}, maxAtOnce)} }

// Read extracts the article from the HTML found at location, or all the text
// if there is no article. It returns as soon as ctx ends; a library call that
// is under way then finishes in the background, and keeps its slot till then.
func (r Reader) Read(ctx context.Context, source string, location *url.URL) (Page, error) {
	select {
	case r.slots <- struct{}{}:
	case <-ctx.Done():
		return Page{}, ctx.Err()
	}
	var page Page
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil { // a stranger's page must not end the process
				err = fmt.Errorf("%w: %v", ErrTooComplex, cause)
			}
			<-r.slots
			done <- err
		}()
		page, err = extract(ctx, source, location)
	}()
	select {
	case err := <-done:
		return page, err
	case <-ctx.Done():
		return Page{}, ctx.Err()
	}
}

// ReadPDF extracts a PDF's text. The program must have called pdftext.Enter.
func (r Reader) ReadPDF(ctx context.Context, data []byte) (Page, error) {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return Page{}, ctx.Err()
	}
	doc, err := pdftext.Read(ctx, data)
	return Page{Title: doc.Title, Text: doc.Text, Unread: Unread{Images: doc.Images, Pages: doc.UnreadPages}}, err
}

func extract(ctx context.Context, source string, location *url.URL) (Page, error) {
	doc, err := parse(ctx, source)
	if err != nil {
		return Page{}, err
	}
	if p, isPost := asPost(doc); isPost {
		return p.read(ctx, location)
	}
	removeUnseen(doc)
	page := Page{Title: title(doc)}
	body := find(doc, "body")
	if body == nil || textBytes(body) == 0 {
		return Page{}, ErrNoText
	}
	if affordable(doc) && resolveLinks(doc, location) {
		content := mainContent(doc, body)
		page.Unread.Images = images(content)
		if page.Text, err = markdown(content); err != nil {
			return Page{}, err
		}
	} else {
		page.Text, page.Unread.Images = render.InnerText(body), images(body)
	}
	if page.Text = strings.TrimSpace(page.Text); page.Text == "" {
		return Page{}, ErrNoText
	}
	return page, nil
}

func mainContent(doc, body *html.Node) *html.Node {
	total := textBytes(body, "nav", "aside")
	if total < minArticleBytes {
		return body
	}
	parser := readability.NewParser()
	parser.Logger = slog.New(slog.DiscardHandler) // the default formats what it discards
	parser.KeepClasses = true                     // they name a code block's language
	parser.CharThresholds = 1                     // its retries would only repeat our fallback, slowly
	article, err := parser.ParseDocument(doc, nil)
	if err != nil || article.Node == nil || textBytes(article.Node) < max(minArticleBytes, total*minArticlePercent/100) {
		return body
	}
	if byline := article.Byline(); byline != "" { // readability takes it out of the text
		line := &html.Node{Type: html.ElementNode, Data: "p"}
		line.AppendChild(&html.Node{Type: html.TextNode, Data: byline})
		article.Node.InsertBefore(line, article.Node.FirstChild)
	}
	return article.Node
}

func title(doc *html.Node) string {
	for _, tag := range []string{"title", "h1"} {
		if node := find(doc, tag); node != nil && textBytes(node) > 0 {
			return render.InnerText(node)
		}
	}
	return ""
}
