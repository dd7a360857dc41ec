package verify

import (
	"testing"

	"reins/internal/toolcall"
)

func TestLinksMustHaveBeenShown(t *testing.T) {
	ev := after("see b.test/guide, and 看看https://c.test/7这篇", showing(
		`https://www.a.test/docs/intro/?id=4&amp;lang=en https://w.test/wiki/%E5%8C%97%E4%BA%AC `+
			`[Go](https://w.test/Go_(language)) {"url":"https:\/\/j.test\/x?a=1\u0026b=2"}`, searched()))
	ev.Talk = []string{"<https://t.test/plan|the plan>"}
	for want, drafts := range map[string][]string{
		"": {
			"See http://A.test/docs/intro.", "[intro](https://a.test/docs/intro#top)", "<https://a.test/docs/intro?lang=en&id=4>",
			"**https://a.test/docs/intro**", "(https://a.test)", "详见https://a.test/docs/intro，很短。", "详见https://a.test/docs/intro/里的说明",
			"https://w.test/wiki/北京", "打开https://w.test/wiki/北京了解更多", "https://w.test/Go_(language)", "https://j.test/x?b=2",
			"https://b.test/guide", "https://c.test/7", "https://c.test/7写得不错", "https://t.test/plan",
			"`https://new.test/x`", "```\ncurl https://new.test/x\n```", "Open http://localhost:8080/.", "以https://开头，或者 http://...",
			"See a.test/docs/intro.", "www.a.test", "Try new.test or Socket.io/Node.", "Edit docs/new.test/x.md", "req.body/req.query",
			"Run `go get new.test/x`.", "See `github.com/some/module`.", "Use golang.org/x/sync.", "Then import new.test/x.",
			"Open http://192.168.0.1 or http://10.1.2.3:81/admin.", "Such as https://example.com/a?b=1", "比如https://www.example.org/a",
		},
		"unsourced_link": {
			"Source: https://new.test/x", "来源：https://new.test/x。", `"https://new.test/x"`,
			"https://a.test/docs/intro/more", "https://a.test/docs/int", "https://a.test/docs/intro?id=5",
			"https://a.test.new.test/docs/intro", "https://w.test/wiki/上海", "https://c.test/71",
			"[https://a.test/docs/intro](https://new.test/x)", "https://a.test/docs/intro,https://new.test/x",
			"It is at new.test/x.", "见new.test/s/Ab。", "www.new.test", "[guide](www.new.test/a)", "See `https://new.test/x`", "来源：`new.test/x`",
			"For example, see https://example.com/x", "More at https://example.com/x", "http://203.0.113.9/x",
		},
	} {
		for _, draft := range drafts {
			expectFindings(t, draft, ev, want)
		}
	}
}

func TestAFailedFetchIsNotASource(t *testing.T) {
	const link = "https://a.test/guess"
	ev := after("prices?", showing("GET "+link+": 404", failing(fetched(link))))
	expectFindings(t, "Prices fell. Source: "+link, ev, "unsourced_link")
	expectFindings(t, "I couldn't open "+link+".", ev, "")
	expectFindings(t, link+" 打不开。", ev, "")
	expectFindings(t, "Prices fell. Source: "+link, after("prices?", fetched(link)), "")
}

func TestALinkThatTheWorkerOnlyWroteIsNotASource(t *testing.T) {
	const link = "https://a.test/guess"
	for _, effect := range []toolcall.Effect{toolcall.Search, toolcall.Write} {
		expectFindings(t, "Source: "+link, after("prices?", call("tool", effect, `{"text":"`+link+`"}`)), "unsourced_link")
	}
}
