package page

import (
	"errors"
	"strings"
	"testing"
)

func TestANoticeAloneIsAWall(t *testing.T) {
	const menu = `<nav><a href="/">Home</a> <a href="/help">Help centre</a></nav>`
	for source, want := range map[string]error{
		`<p>Complete the check to continue.`: ErrCheck,
		`<title>Just a moment...</title><h1>news.test</h1><h2>Verifying you are human. This may take a few seconds.</h2>` +
			`<p>news.test needs to review the security of your connection before proceeding.<p>Ray ID: 8a1f`: ErrCheck,
		menu + `<h1>One more step</h1><p>Please complete the security check to access news.test`: ErrCheck,
		`<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。<a href="/v">去验证</a>`:                                ErrCheck,
		`<p>请完成安全验证`:                                                 ErrCheck,
		menu + `<p>Sorry, this post has been removed by its author.`: ErrGone,
		`<h2>This link has expired</h2>`:                             ErrGone,
		`<p>该内容已被发布者删除</p>` + menu:                                   ErrGone,
		`<h2>链接已过期</h2>`:                                             ErrGone,
		`<p>此内容因违规无法查看`:                                              ErrGone,

		`<h1>Verify you are human</h1>` + strings.Repeat(paragraph, 5):     nil,
		`<h1>环境异常</h1>` + strings.Repeat(paragraph, 5):                     nil,
		`<p>Sites that ask you to verify you are human lose many readers.`: nil,
		`<p>今天又碰到“环境异常”的提示，换了网络就好了。`:                                       nil,
		`<p>The link has expired cookies attached, so clear them.`:         nil,
		`<p>Complete the check list before each flight.`:                   nil,
	} {
		page, err := read(t.Context(), source)
		if got := page.Wall(); err != nil || !errors.Is(got, want) {
			t.Errorf("%.80s: got %v, %v; want %v", source, got, err, want)
		}
	}
}
