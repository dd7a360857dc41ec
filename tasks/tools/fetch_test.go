package tools

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"reins/gates/egress"
	"reins/internal/toolcall"
)

func TestFetchReadsText(t *testing.T) {
	const helloGBK = "\xc4\xe3\xba\xc3"
	lateUTF8 := `{"a":"` + strings.Repeat("x", 2000) + `你好"}`
	for _, test := range []struct{ contentType, body, want string }{
		{"text/html; charset=GBK", "<p>" + helloGBK, "你好"},
		{"text/html", `<meta charset="gb2312"><p>` + helloGBK, "你好"},
		{"text/html", "<!--" + strings.Repeat("x", 2000) + "--><p>你好", "你好"},
		{"text/plain; charset=iso-8859-1", "caf\xe9", "café"},
		{"Text/Plain", "\ufeff<b>你好</b>", "<b>你好</b>"},
		{"application/json", lateUTF8, lateUTF8},
		{"application/atom+xml", "<feed/>", "<feed/>"},
		{"text/markdown", "# a_b", "# a_b"},
		{"application/octet-stream", "# notes", "# notes"},
		{"", "<html><p>hello", "hello"},
	} {
		site := serveLoopback(t, answerWith(200, test.contentType, test.body))
		callTool(t, WebFetch(site.Client()), fetchArgs{URL: site.URL}).gives("URL: " + site.URL + "\n\n" + test.want)
	}
}

func TestFetchFailures(t *testing.T) {
	for _, test := range []struct {
		site   http.HandlerFunc
		reason toolcall.Reason
		words  string
	}{
		{answerWith(404, "text/html", "sorry"), toolcall.NotFound, "404"},
		{answerWith(410, "text/html", "sorry"), toolcall.NotFound, "410"},
		{answerWith(403, "text/html", "sorry"), toolcall.Refused, "403 Forbidden"},
		{answerWith(503, "text/html", "sorry"), toolcall.Refused, "503"},
		{answerWith(200, "application/pdf", "%PDF-1.7"), toolcall.Unreadable, "PDF is damaged"},
		{answerWith(200, "application/octet-stream", "%PDF-1.7"), toolcall.Unreadable, "PDF is damaged"},
		{answerWith(200, "image/png", "x"), toolcall.Unreadable, "image/png"},
		{answerWith(200, "text/html", "<p>当前环境异常，完成验证后即可继续访问。"), toolcall.Unreadable, "ask the member to paste it"},
		{answerWith(200, "text/plain", "This page has been deleted."), toolcall.Unreadable, "deleted or has expired"},
		{func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/" {
				http.Redirect(w, r, "/mp/wappoc_appmsgcaptcha", http.StatusFound)
			}
			_, _ = io.WriteString(w, "one moment")
		}, toolcall.Unreadable, "a check for humans"},
		{answerWith(200, "text/plain", " \n"), toolcall.Unreadable, "empty"},
		{answerWith(200, "text/html", "<script>go()</script>"), toolcall.Unreadable, "no readable text"},
		{answerWith(200, "text/html", strings.Repeat("<div>", 1000)), toolcall.Unreadable, "too complex"},
		{answerWith(200, "text/plain", strings.Repeat("x", maxFetchBytes+1)), toolcall.TooLarge, "10 MB"},
		{func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			_, _ = packer.Write(make([]byte, 2*maxFetchBytes)) // the client hangs up
			_ = packer.Close()
		}, toolcall.TooLarge, "10 MB"},
		{func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "br")
			answerWith(200, "text/html", "packed")(w, r)
		}, toolcall.Unreadable, "compressed as br"},
		{func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "100")
			answerWith(200, "text/plain", "cut short")(w, r)
		}, toolcall.Unreachable, "connection"},
	} {
		site := serveLoopback(t, test.site)
		callTool(t, WebFetch(site.Client()), fetchArgs{URL: site.URL}).fails(test.reason, test.words)
	}
}

func TestFetchFollowsRedirectsAndPages(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/old", http.RedirectHandler("/docs/new", http.StatusFound))
	routes.Handle("/docs/new", answerWith(200, "text/html", `<title> New
		page </title><a href="next">Next</a>`))
	routes.Handle("/long", answerWith(200, "text/plain", strings.Repeat("学", 12_000)+"end"))
	site := serveLoopback(t, routes.ServeHTTP)
	fetch := WebFetch(site.Client())

	callTool(t, fetch, fetchArgs{URL: site.URL + "/old"}).
		gives(fmt.Sprintf("Title: New page\nURL: %s/docs/new\n\n[Next](%[1]s/docs/next)", site.URL))
	callTool(t, fetch, fetchArgs{URL: site.URL + "/long", portion: portion{Offset: 12_000}}).
		gives("URL: " + site.URL + "/long\n\nend\n[characters 12000-12003 of 12003; this is the end]")
	for _, offset := range []int{-1, 12_003} {
		callTool(t, fetch, fetchArgs{URL: site.URL + "/long", portion: portion{Offset: offset}}).fails(toolcall.BadArguments, "12003 characters")
	}
}

func TestFetchTakesURLsAsPeopleWriteThem(t *testing.T) {
	fetch := WebFetch(&http.Client{Transport: offlineTransport(func(req *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Request: req, Body: io.NopCloser(strings.NewReader("hi"))}, nil
	})})
	for given, want := range map[string]string{
		"news.test":                     "https://news.test",
		"wiki:8443/a":                   "https://wiki:8443/a",
		"//news.test/a":                 "https://news.test/a",
		"news.test/?to=http://b.test":   "https://news.test/?to=http://b.test",
		" <HTTP://news.test/> ":         "http://news.test/",
		"https://news.test/学?q=学 a%20b": "https://news.test/%E5%AD%A6?q=%E5%AD%A6%20a%20b",
	} {
		callTool(t, fetch, fetchArgs{URL: given}).gives("URL: " + want + "\n\nhi")
	}
	for _, given := range []string{"", "two words", "https://", "http://:80"} {
		callTool(t, fetch, fetchArgs{URL: given}).fails(toolcall.BadArguments, "not a valid URL")
	}
	for _, given := range []string{"file:///notes.txt", "ftp://news.test", "mailto:desk@news.test"} {
		callTool(t, fetch, fetchArgs{URL: given}).fails(toolcall.NotAllowed, "only http")
	}
}

func TestFetchExplainsNetworkErrors(t *testing.T) {
	for cause, reason := range map[error]toolcall.Reason{
		egress.ErrRefused:                       toolcall.NotAllowed,
		egress.ErrTooManyRedirects:              toolcall.Refused,
		&net.DNSError{Server: "10.0.0.2:53"}:    toolcall.Unreachable,
		errors.New("read tcp 10.0.0.2: broken"): toolcall.Unreachable,
	} {
		client := &http.Client{Transport: offlineTransport(func(*http.Request) (*http.Response, error) { return nil, cause })}
		callTool(t, WebFetch(client), fetchArgs{URL: "news.test"}).fails(reason, "").hides("10.0.0.2")
	}
}

func TestWebToolsEndOnTimeoutAndOnCancellation(t *testing.T) {
	silent := &http.Client{Transport: offlineTransport(func(req *http.Request) (*http.Response, error) {
		<-req.Context().Done()
		return nil, context.Cause(req.Context())
	})}
	const args = `{"url":"news.test","query":"news"}`
	synctest.Test(t, func(t *testing.T) {
		for _, tool := range []Tool{WebFetch(silent), WebSearch(searchAt(silent, "searxng", "http://search.test", ""))} {
			callTool(t, tool, json.RawMessage(args)).fails(toolcall.TimedOut, "timed out")

			ctx, cancel := context.WithCancelCause(t.Context())
			cancel(errors.New("shutting down"))
			if _, err := tool.run(ctx, Scope{}, args); !errors.Is(err, context.Canceled) {
				t.Errorf("%s: %v, want a cancellation", tool.Name, err)
			}
		}
	})
}
