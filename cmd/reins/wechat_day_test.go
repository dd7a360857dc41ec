package main

import (
	"fmt"
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestCorrectionsOnWeChatBecomeARuleInWordsFitForAPhone(t *testing.T) {
	const rule = "引用数字时写明出处和样本"
	s := newWeChatSite(t, alone, byNight(standin.Always("**更正：**这是作者自测的。"), func(b brief) string {
		return fmt.Sprintf(`{"groups":[{"lessons":[%s],"text":%q}]}`, b.lessonIDs(), rule)
	}))
	earlier := len(s.wx.Sent(0))
	s.do(wxSaid{From: "owner", Text: "状态"})
	for _, member := range []string{"bo", "cy"} {
		s.do(asking(study, member, "这个数字哪来的"))
		s.do(wxSaid{Group: study, From: member, Text: standin.WeChatQuote(standin.WeChatBot, "更正：这是作者自测的。", "不对，你写得像通用结论")})
	}
	s.sentTo(study, "这条教训已记下")
	s.reflect()
	n := s.proposed(s.sentTo("owner", "规则提议"))
	s.do(wxSaid{Group: study, From: "owner", Text: standin.WeChatQuote("bo", "同意"+n, atBot)}, wxSaid{From: "owner", Card: "同意" + n, Link: "https://a.test/"})
	s.equal("rules that a quote or a card approved", s.number(`SELECT count(*) FROM bot_rules`), 0)

	s.do(wxSaid{From: "owner", Text: "教训"}, wxSaid{From: "owner", Text: "同意" + n})
	s.contains("the answer", s.sentTo("owner", "已生效"), "仅用于 学习群 (#1)", rule)
	var all strings.Builder
	for _, sent := range s.wx.Sent(0)[earlier:] {
		if all.WriteString(sent.Text + "\n"); sent.To == study {
			s.lacks("the group", sent.Text, rule)
		}
	}
	s.lacks("what was sent", all.String(), "*", "`", "wechat:", "[forwarded")
}

func TestAReminderWaitsForItsGroupToBeReattached(t *testing.T) {
	s := newWeChatSite(t, withSlack, planner(echoes))
	s.do(asking(study, "bo", "提醒我 "+reminder("2099-01-05 20:00", "准备共读")))
	s.sentTo(study, "已设")
	s.logInAfresh()
	notice := s.toldOnSlack("afresh")
	s.makeDue()
	s.await(`SELECT 1 FROM outbox WHERE status = 'held' AND text LIKE '%准备共读%'`)
	earlier := len(s.wx.Sent(0))
	s.do(wxSaid{From: "owner", Text: codePattern.FindString(notice)})
	s.contains("what was sent", fmt.Sprint(s.wx.Sent(earlier + 2)[earlier:]), "{study @bo\u2005提醒：准备共读}")
}
