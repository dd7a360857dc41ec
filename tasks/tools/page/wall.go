package page

import (
	"errors"
	"strings"

	"reins/internal/lazy"
)

// A wall has at most this much text in all, and this much beside its notice.
const (
	maxWallBytes   = 4000
	maxBesideBytes = 400
	maxNoticeBytes = 300
)

// What a site may serve, with status 200, in place of the page that was asked for.
var (
	ErrCheck = errors.New("the site shows a check for humans in place of the page")
	ErrGone  = errors.New("the site says that the page was deleted or has expired")
)

// A notice starts a clause, which tells it from a sentence about one.
const (
	clauseStart = `(?i)(?:^[#*>\s]*|[.!,。！，]\s*)`

	englishChecks = `(?:please |you must |to continue,? )?(?:complete|solve|pass) (?:the|this|a) (?:\w+ )?(?:check|captcha|challenge|verification)(?: below)?(?: to | before |[.!*]*$)|` +
		`(?:please )?(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|'re|’re) (?:a human|human|not a (?:ro)?bot)|are you a (?:robot|human)\?$|` +
		`checking (?:your browser|if the site connection)|(?:please )?enable javascript and cookies|press (?:&|and) hold to confirm|` +
		`(?:our systems|we)(?: have|'ve)? detected unusual (?:traffic|activity)|(?:human|security) (?:verification|check)(?: required)?[.!*]*$`
	chineseChecks = `(?:当前|當前)?(?:网络|访问)?(?:环境异常|環境異常)(?:[，,。！]|$)|请?完成(?:以下|下方|下列)?(?:安全|人机)?(?:验证|驗證)(?:后|後|以|[。！]|$)|` +
		`请(?:按住|拖动|向右滑动)(?:下方)?滑块|请输入验证码(?:以|后)?继续|(?:您的)?访问过于频繁|(?:安全|人机)验证$`
	englishGone = `(?:this|the) (?:page|post|article|content|link|video|story|file)(?: you[\w ']{0,25})? (?:has been|was|has|is) ` +
		`(?:deleted|removed|expired|taken down|no longer available)(?: by | for |[.!*]*$|\. )|(?:link expired|(?:404 )?page not found)[.!*]*$`
	chineseGone = `(?:该|此|这篇|本)?(?:内容|文章|页面|网页|链接|帖子|分享)(?:已经?被?(?:发布者|作者)?(?:删除|过期|失效)|不存在|因违规无法查看|被多人投诉)(?:[，,。！或]|$)|` +
		`此(?:帐|账)号已(?:被屏蔽|自主注销)`
)

var (
	checkNotice  = lazy.Regexp(clauseStart + `(?:` + englishChecks + `|` + chineseChecks + `)`)
	goneNotice   = lazy.Regexp(clauseStart + `(?:` + englishGone + `|` + chineseGone + `)`)
	markdownLink = lazy.Regexp(`\[[^\]]*\]\([^)]*\)`)
)

// Wall returns ErrCheck or ErrGone if the page is little more than such a
// notice. An article that has the same words among others is no wall.
func (p Page) Wall() (wall error) {
	if p.IsPost || len(p.Text) > maxWallBytes {
		return nil
	}
	beside := 0
	for line := range strings.Lines(markdownLink().ReplaceAllString(p.Text, "")) {
		switch line = strings.TrimSpace(line); {
		case len(line) <= maxNoticeBytes && checkNotice().MatchString(line):
			wall = ErrCheck
		case len(line) <= maxNoticeBytes && goneNotice().MatchString(line):
			wall = ErrGone
		default:
			beside += len(line)
		}
	}
	if beside > maxBesideBytes {
		return nil
	}
	return wall
}
