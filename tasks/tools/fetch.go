package tools

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"reins/internal/clip"
	"reins/internal/toolcall"
	"reins/tasks/tools/page"
	"reins/tasks/tools/page/pdftext"
)

const (
	fetchTimeout  = 20 * time.Second
	maxFetchBytes = 10 << 20
)

type fetchArgs struct {
	URL string `json:"url"`
	portion
}

// subject is the address as typed, with the scheme that people leave out.
func (a fetchArgs) subject() string {
	address := strings.Trim(a.URL, " \t\r\n<>")
	if !hasScheme(address) {
		return "https://" + strings.TrimPrefix(address, "//")
	}
	return address
}

// WebFetch returns the web_fetch tool. The model chooses the URL, so client
// should be an egress guard's.
func WebFetch(client *http.Client) Tool {
	return New("web_fetch", "Read a web page or PDF; whole to study it.", toolcall.Fetch, fetcher{client, page.NewReader()}.fetch)
}

type fetcher struct {
	client *http.Client
	pages  page.Reader
}

func (f fetcher) fetch(ctx context.Context, scope Scope, args fetchArgs) (string, error) {
	req, err := pageRequest(ctx, args.subject())
	if err != nil {
		return "", err
	}
	d, err := f.open(ctx, req)
	if err == nil && d.Original != "" {
		d, err = f.openOriginal(ctx, d)
	}
	if err == nil {
		err = d.archive(ctx, scope, req.URL, args.portion)
	} else {
		d, err = savedCopy(ctx, scope, req.URL, err)
	}
	if err != nil {
		return "", err
	}
	return d.present(ctx, scope, args.portion)
}

func (f fetcher) open(ctx context.Context, req *http.Request) (document, error) {
	limited, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	resp, body, err := download(f.client, req.WithContext(limited), "the site", maxFetchBytes, acceptPage) //nolint:bodyclose // download closes it
	if err != nil {
		return document{}, err
	}
	content, err := f.read(limited, resp, body)
	if err == nil {
		err = content.Wall()
	}
	if errors.Is(err, page.ErrCheck) || errors.Is(err, page.ErrGone) {
		err = walled(err)
	}
	return document{Page: content, address: resp.Request.URL.Redacted()}, err
}

// openOriginal follows a repost once, as it would a redirect.
func (f fetcher) openOriginal(ctx context.Context, repost document) (d document, _ error) {
	req, err := pageRequest(ctx, repost.Original)
	if err == nil {
		d, err = f.open(ctx, req)
	}
	if req == nil || err == nil && d.Original != "" {
		err = Fail(toolcall.Unreadable, "the page is a repost, and does not lead to the original")
	}
	return d, err
}

func walled(wall error) error {
	return Fail(toolcall.Unreadable, "%w. Do not work around it, and do not guess from the title: "+
		"say that the text could not be opened, and ask the member to paste it", wall)
}

func pageRequest(ctx context.Context, address string) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	switch {
	case err == nil && req.URL.Scheme != "http" && req.URL.Scheme != "https":
		return nil, Fail(toolcall.NotAllowed, "only http and https URLs can be fetched")
	case err != nil || req.URL.Hostname() == "":
		return nil, Fail(toolcall.BadArguments, "not a valid URL; give one like https://example.com/page")
	}
	req.URL.RawQuery = escapeLikeABrowser(strings.ReplaceAll(req.URL.RawQuery, "&amp;", "&")) // as copied from markup
	req.Header.Set("Accept", "text/html,application/xhtml+xml,text/*;q=0.9,*/*;q=0.8")
	return req, nil
}

// hasScheme tells "mailto:x" from "example.com:8080".
func hasScheme(address string) bool {
	scheme, rest, found := strings.Cut(address, ":")
	startsWithPort := rest != "" && unicode.IsDigit(rune(rest[0]))
	return found && !startsWithPort && !strings.ContainsAny(scheme, "/.?#[")
}

// escapeLikeABrowser encodes spaces and non-ASCII text, which net/http would
// send as they are and many servers reject.
func escapeLikeABrowser(query string) string {
	var out strings.Builder
	for _, r := range query {
		if r == ' ' || r > unicode.MaxASCII {
			out.WriteString(url.PathEscape(string(r)))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func acceptPage(resp *http.Response) error {
	if resp.Request.URL.Path == "/mp/wappoc_appmsgcaptcha" { // WeChat's check, whose words may change
		return walled(page.ErrCheck)
	}
	if code := resp.StatusCode; code/100 != 2 {
		reason := toolcall.Refused
		if code == http.StatusNotFound || code == http.StatusGone {
			reason = toolcall.NotFound
		}
		return Fail(reason, "the site answered %s", statusLine(code))
	}
	// net/http asks only for gzip, and removes this header when it undoes that.
	if coding := strings.ToLower(resp.Header.Get("Content-Encoding")); slices.Contains([]string{"br", "zstd", "deflate"}, coding) {
		return Fail(toolcall.Unreadable, "cannot read content compressed as %s", coding)
	}
	if declared := declaredType(resp); declared != "" && !strings.HasSuffix(declared, "pdf") {
		return requireText(declared)
	}
	return nil
}

// declaredType is empty if the server does not know what it serves.
func declaredType(resp *http.Response) string {
	if declared := mediaType(resp.Header.Get("Content-Type")); !strings.HasSuffix(declared, "/octet-stream") && !strings.HasSuffix(declared, "download") {
		return declared
	}
	return ""
}

func mediaType(contentType string) string {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func requireText(mediaType string) error {
	kind, subtype, _ := strings.Cut(mediaType, "/")
	format := subtype[strings.LastIndexAny(subtype, "+-")+1:] // "atom+xml" is XML, "x-yaml" is YAML
	textFormats := []string{"json", "ndjson", "xml", "yaml", "toml", "markdown", "javascript", "sh"}
	if kind == "text" || kind == "application" && slices.Contains(textFormats, format) {
		return nil
	}
	return Fail(toolcall.Unreadable, "cannot read %s; only web pages, PDFs and text", clip.Line(mediaType, 100))
}

func (f fetcher) read(ctx context.Context, resp *http.Response, body []byte) (page.Page, error) {
	kind := cmp.Or(declaredType(resp), mediaType(http.DetectContentType(body)))
	if pdftext.Is(body) || strings.HasSuffix(kind, "pdf") {
		content, err := f.pages.ReadPDF(ctx, body)
		return content, unreadable(ctx, err)
	}
	if err := requireText(kind); err != nil {
		return page.Page{}, err
	}
	text, err := decodeBody(body, resp.Header.Get("Content-Type"))
	switch {
	case err != nil:
		return page.Page{}, Fail(toolcall.Unreadable, "cannot decode the text: %w", err)
	case strings.TrimSpace(text) == "":
		return page.Page{}, Fail(toolcall.Unreadable, "the page is empty")
	case kind != "text/html" && kind != "application/xhtml+xml":
		return page.Page{Text: text}, nil
	}
	content, err := f.pages.Read(ctx, text, resp.Request.URL)
	return content, unreadable(ctx, err)
}

func unreadable(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(contextFailure(ctx), Fail(toolcall.Unreadable, "%w", err))
}
