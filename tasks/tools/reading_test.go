package tools

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"reins/internal/chat"
	"reins/internal/llm"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks/tools/whole"
)

// study reads a text whole, with a model that fails on any piece that holds "BAD".
func study(t *testing.T, tool Tool, args map[string]any) (_ called, receipt string) {
	args["whole"] = true
	output, err := tool.run(t.Context(), Scope{
		Chat: studyRoom, Language: chat.English, Write: standin.OpenDB(t, t.TempDir()).Write,
		Receipt: func(_ *store.Tx, text string) error { receipt = text; return nil },
		Ask: func(_ context.Context, req llm.Request) (llm.Reply, error) {
			if strings.Contains(req.Messages[1].Content, "BAD") {
				return llm.Reply{}, errors.New("refused")
			}
			return llm.Reply{Message: llm.Message{Content: "1"}}, nil
		},
	}, string(must(json.Marshal(args))))
	return called{t, output, err}, receipt
}

func TestTheReceiptSaysWholeOnlyWhenItWas(t *testing.T) {
	const sentence = "Ten words stand in each one of these short sentences. "
	long := strings.Repeat(sentence, 1200)
	scanned := standin.PDF("/Subtype /Type1", "null", "BT /F 10 Tf (two words) Tj ET", "/Scan Do")
	for _, test := range []struct{ contentType, body, receipt, shows string }{
		{"text/html", "<h2>Costs</h2><p>one two <img src=a>", "Read the whole text, 3 words; 1 image not read.", "Sections: Costs."},
		{"text/plain", long, "Read the whole text, 12000 words, in 3 pieces.", "[piece from offset 4"},
		{"text/plain", long + "BAD", "Read only part of it, 8020 words; of 3 pieces, 1 could not be read.", "NOT READ"},
		{"binary/octet-stream", string(scanned), "Read only part of it, 2 words; 1 page could not be read.", "[page 1]\ntwo words"},
		{"text/plain", strings.Repeat("BAD ", 20_000), "", "failed on every piece"},
		{"text/plain", strings.Repeat("x", whole.Limit+1), "", "at most 750 KB"},
	} {
		site := serveLoopback(t, answerWith(200, test.contentType, test.body))
		got, receipt := study(t, WebFetch(site.Client()), map[string]any{"url": site.URL})
		if got.err != nil {
			got.output = got.err.Error()
		}
		if receipt != test.receipt || !strings.Contains(got.output, test.shows) {
			t.Errorf("got %q and %.600q\nwant %q and %q", receipt, got.output, test.receipt, test.shows)
		}
	}
}

func TestReadFileReadsAPDF(t *testing.T) {
	w := NewWorkspaces(t.TempDir())
	file := standin.PDF("/Subtype /Type0 /Encoding /UniGB-UCS2-H", "null", "BT /F 10 Tf <4f60597d> Tj ET")
	callTool(t, w.WriteFile(), map[string]any{"path": "a.pdf", "content": string(file)})
	callTool(t, w.WriteFile(), map[string]any{"path": "b.pdf", "content": string(file[:200])})
	callTool(t, w.ReadFile(nil), readFileArgs{Path: "a.pdf"}).gives("[page 1]\n你好")
	callTool(t, w.ReadFile(nil), readFileArgs{Path: "b.pdf"}).fails(toolcall.Unreadable, "damaged")
	if _, receipt := study(t, w.ReadFile(nil), map[string]any{"path": "a.pdf"}); receipt != "Read the whole text, 2 words." {
		t.Errorf("got %q", receipt)
	}
}

func TestARepostIsFollowedOnce(t *testing.T) {
	site := serveLoopback(t, func(w http.ResponseWriter, r *http.Request) {
		page := `<a id="js_name">号</a><div id="js_content">原文</div>`
		if to := r.URL.Query().Get("to"); to != "" {
			page = `<a id="js_name">转</a><a id="js_share_source" data-url="http://` + r.Host + to + `">`
		}
		answerWith(200, "text/html", page)(w, r)
	})
	fetch := WebFetch(site.Client())
	callTool(t, fetch, fetchArgs{URL: site.URL + "?a=1&amp;to=/first"}).gives("Account: 号\nURL: " + site.URL + "/first\n\n原文")
	callTool(t, fetch, fetchArgs{URL: site.URL + "?to=/?to=/first"}).fails(toolcall.Unreadable, "repost")
	callTool(t, fetch, fetchArgs{URL: site.URL + "?to=/mp/wappoc_appmsgcaptcha"}).fails(toolcall.Unreadable, "a check for humans")
}

func TestACharsetMayBeDeclaredLateButNotGuessed(t *testing.T) {
	const helloGBK = "\xc4\xe3\xba\xc3"
	for body, want := range map[string]string{
		"<!--" + strings.Repeat("x", 2000) + `--><meta content="text/html; charset=GB2312">` + helloGBK: "你好",
		`<?xml version="1.0" encoding="gbk"?><p>` + helloGBK:                                            "你好",
		"<p>caf\xe9": "café",
	} {
		site := serveLoopback(t, answerWith(200, "text/html", body))
		callTool(t, WebFetch(site.Client()), fetchArgs{URL: site.URL}).gives("URL: " + site.URL + "\n\n" + want)
	}
	site := serveLoopback(t, answerWith(200, "text/plain", helloGBK+helloGBK))
	callTool(t, WebFetch(site.Client()), fetchArgs{URL: site.URL}).fails(toolcall.Unreadable, "declares no known charset")
}
