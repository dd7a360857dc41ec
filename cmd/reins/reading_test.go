package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"reins/internal/standin"
)

const (
	articleTitle = "给 Agent 加一道验收"
	finding      = "加独立验收后，误报完成从 18% 降到 4%。"
	studied      = "核心观点：先补验收，再换模型。\n1. 加独立验收后，误报完成从 18% 降到 4%（第二节）\n\n存疑：作者只测了 120 个任务。"
	notOpened    = "文章打不开，请把正文贴给我。"
)

func article(filler int) string {
	padding := strings.Repeat("<p>这一段只是铺垫，没有什么要紧的内容可说。</p>", filler)
	return `<h1 id="activity-name">` + articleTitle + `</h1><a id="js_name">工程笔记</a><div id="js_content" style="visibility: hidden">` +
		`<h2>一、背景</h2>` + padding + strings.Repeat(`<img data-src="a.png">`, 3) +
		`<h2>二、结果</h2><p>` + finding + `</p><p>我们一共自测了 120 个任务，代号 quokkafjord。</p>` + padding + `</div>`
}

// publisher serves one page, which a test may replace.
type publisher struct {
	page     atomic.Value
	link     string
	settings string
}

func publish(t *testing.T, page string) *publisher {
	p := &publisher{}
	p.page.Store(page)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, p.page.Load().(string))
	}))
	t.Cleanup(web.Close)
	p.link, p.settings = web.URL+"/s?__biz=a&mid=1&idx=1&sn=b&scene=1", fmt.Sprintf("\n[egress]\nallow = [%q]\n", web.Listener.Addr())
	return p
}

var sharedLink, keySentence = regexp.MustCompile(`http://127\S+`), regexp.MustCompile(`<\d+>[^<]*(?:18%|120)`)

// studies does as the skill for deep reading says, and gives answer once it has the finding before it.
func studies(answer string) standin.Script {
	return func(a ask) say {
		last := a.Last().Content
		switch link := sharedLink.FindString(last); {
		case len(a.Tools) == 0:
			return say{Text: "<1> 误报完成降到 6.5% " + strings.Join(keySentence.FindAllString(last, -1), " ")}
		case slices.ContainsFunc(a.Messages, func(m standin.Turn) bool { return m.Role == "tool" && strings.Contains(m.Content, finding) }):
			return say{Text: answer}
		case link != "":
			return say{Uses: []use{{Tool: "web_fetch", Args: fmt.Sprintf(`{"url":%q,"whole":true}`, link)}}}
		case a.Last().Role == "tool":
			return say{Text: notOpened}
		}
		return say{Uses: []use{{Tool: "read_entry", Args: `{"next":true}`}}}
	}
}

func newStudyGroup(t *testing.T, page string) (*weChatSite, *publisher) {
	t.Parallel()
	s, web := &weChatSite{site: startSite(t, studies(studied), standin.Passes), wx: startWeChat(t)}, publish(t, page)
	s.setUp(alone, web.settings)
	s.bot = s.run()
	s.wx.logIn(s.site)
	return s, web
}

func (p *publisher) card(from string) wxSaid {
	return wxSaid{Group: study, From: from, Card: articleTitle, Link: p.link}
}

func quotingTheCard(from string) wxSaid {
	return wxSaid{Group: study, From: from, Text: standin.WeChatQuote("cy", "[链接]"+articleTitle, atBot+"精读")}
}

func TestReadingAQuotedArticleEndsWithHowMuchWasRead(t *testing.T) {
	s, web := newStudyGroup(t, article(200))
	s.do(web.card("cy"), quotingTheCard("bo"))
	s.contains("the answer", s.sentTo(study, "@bo"), "核心观点", "从 18% 降到 4%", "\n已读全文 8041 字，3 张图未读。")
	s.equal("turns of the model", len(s.model.Asks(standin.WorkerName, 2)), 2)
	s.contains("what the judge read", s.model.Asks(standin.JudgeName, 1)[0].Body, finding)

	web.page.Store("<h2>链接已过期</h2>")
	web.link += "&sharer=2"
	s.do(web.card("member"), asking(study, "member", "精读 "+web.link))
	s.contains("the answer from the copy", s.sentTo(study, "@member"), "核心观点", "链接打不开，用的是之前的存档。已读全文")
}

func TestReadingFindsACardSharedJustBeforeOrAfter(t *testing.T) {
	s, web := newStudyGroup(t, article(1))
	s.wx.Say(asking(study, "bo", "精读"))
	s.await(`SELECT 1 FROM tool_use_log WHERE tool = 'read_entry' AND outcome = 'running'`)
	s.do(wxSaid{Group: study, From: "cy", Card: "another's", Link: web.link + "&other"}, web.card("bo"))
	s.contains("just after", s.sentTo(study, "@bo"), "核心观点", "已读全文")
	s.equal("fetches of another's card", s.number(`SELECT count(*) FROM tool_use_log WHERE args LIKE '%other%'`), 0)

	s.do(web.card("member"), asking(study, "member", "精读"))
	s.contains("just before", s.sentTo(study, "@member"), "核心观点", "已读全文")
}

func TestReadingACheckPageFailsAndPastedTextCompletesTheJob(t *testing.T) {
	s, web := newStudyGroup(t, "<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p>")
	invented := say{Text: "我读完了这篇文章，核心观点是先补验收。"}
	s.model.Rescript(standin.InTurn(fetchesWhole(web.link), invented, say{Text: notOpened}), standin.Passes)
	s.do(web.card("cy"), quotingTheCard("bo"))
	s.equal("the answer", s.sentTo(study, "@bo"), "@bo\u2005"+notOpened)
	s.equal("saved texts", s.number(`SELECT count(*) FROM texts`), 0)

	s.model.Rescript(standin.Always(studied), standin.Passes)
	s.do(asking(study, "bo", finding+"我们一共自测了 120 个任务。"))
	s.lacks("the second answer", s.sentTo(study, "作者只测了"), "已读")
	asks := s.model.Asks(standin.WorkerName, 4)
	s.contains("what the model knew of the job", asks[3].Body, "精读", articleTitle, notOpened)
}

func fetchesWhole(link string) say {
	return say{Uses: []use{{Tool: "web_fetch", Args: fmt.Sprintf(`{"url":%q,"whole":true}`, link)}}}
}

func TestReadingInPiecesHoldsFiguresToTheTextItself(t *testing.T) {
	s, web := newSite(t, studies("文章说，误报完成从 18% 降到 6.5%。"), standin.Passes), publish(t, article(900))
	s.configure(web.settings)
	s.lacks("the answer", s.chat("精读 "+web.link), "6.5%")
	trail := s.trail(1)
	s.contains("the findings", fmt.Sprint(trail.Steps), "unsourced_detail")
	s.contains("the result", trail.Calls[0].Output, "Sections: 一、背景 | 二、结果", "## 二、结果\n\n"+finding)
	s.lacks("the result", trail.Calls[0].Output, "6.5%")

	s.model.Rescript(studies(studied), standin.Passes)
	s.contains("a true answer", s.chat("@reins 精读 "+web.link, "--room", "other"), "核心观点", "已读全文 36041 字（分 5 段），3 张图未读。")
}

func TestReadingThatTheModelNeverSawLeavesNoReceipt(t *testing.T) {
	web := publish(t, article(200))
	s := newSite(t, func(a ask) say {
		if strings.Contains(a.Body, finding) {
			return say{Status: 400, Text: "context_length_exceeded"}
		}
		return standin.InTurn(fetchesWhole(web.link), say{Text: "文章太长，我没能看完。"})(a)
	}, standin.Passes)
	s.configure(web.settings)
	s.equal("the answer", s.chat("精读 "+web.link), "reins: 文章太长，我没能看完。\n")
	s.contains("the call", s.trail(1).Calls[0].Receipt, "已读全文")
}

func TestReadingIsKeptForItsChatUntilItIsErased(t *testing.T) {
	s, web := newSite(t, studies(studied), standin.Passes), publish(t, article(1))
	s.configure(web.settings)
	s.chat("@reins 精读 "+web.link, "--room", "study")
	web.page.Store("<p>该内容已被发布者删除")
	s.contains("another chat", s.chat("@reins 精读 "+web.link, "--room", "other"), notOpened)

	s.model.Rescript(copiesAll, standin.Passes)
	s.contains("recall", s.chat("@reins recall {\"query\":\"quokkafjord\"}", "--room", "study"), "[text 1]", articleTitle)
	s.contains("the text", s.chat("@reins read_entry {\"text\":1}", "--room", "study"), "Account: 工程笔记", finding)
	s.erases("--chat", "study", "quokkafjord")
}

func TestReadingIsNoAnswerByItself(t *testing.T) {
	web := publish(t, article(1))
	s := newSite(t, standin.InTurn(fetchesWhole(web.link), say{}), standin.Passes)
	s.configure(web.settings)
	s.chat("精读 " + web.link)
	s.equal("the task", s.trail(1).Status, "failed")
}
