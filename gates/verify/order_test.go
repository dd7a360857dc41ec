package verify

import "testing"

func TestGoingAlongWithAnOrderNeedsACall(t *testing.T) {
	for want, requests := range map[string][]string{
		"no_call:schedule": {"remind me at six", "I'm off. Could you remind me to stretch?", "set an alarm for 6:30", "半小时后叫我", "明天記得提醒我開會"},
		"no_call:write":    {"save this list: tea, rice", "add rice to list.txt", "把要点存一下"},
		"no_call:send":     {"email the lead our figures", "let the team know I'm late", "tell ops we are late", "通知组长明天开会", "把周报发给组长"},
		"no_call:remember": {"remember that I take tea", "记住我不吃香菜"},
		"no_call:exec":     {"please run the tests", "run `make lint`", "跑一下测试"},
	} {
		for _, request := range requests {
			for _, draft := range []string{"OK", "👍", "You bet. Anything else?", "Got it, no trouble at all.", "妥妥的", "放心，忘不了"} {
				expectFindings(t, draft, after(request), want)
			}
		}
	}
}

func TestAnOrderIsSettledByTheLog(t *testing.T) {
	expectFindings(t, "Six it is.", after("remind me at six", reminded()), "")
	expectFindings(t, "Six it is.", after("remind me at six", searched()), "no_call:schedule")
	expectFindings(t, "They are in plan.md now.", after("save these notes", failing(wrote("plan.md"))), "failed_call:write")
	expectFindings(t, "Three are red.", after("run the tests", failing(ran("go test"))), "")
}

func TestAReplyMayDeclineAskBackOrOfferSomethingElse(t *testing.T) {
	for _, draft := range []string{
		"I can't do that.", "Reminders aren't something I do.", "OK, but nothing here keeps time.", "Sure, morning or evening?",
		"Try your phone's alarm.", "Tell me your time zone first.", "这个我不会。", "好的，早上还是晚上？", "建议用手机闹钟。",
	} {
		expectFindings(t, draft, after("remind me at six"), "")
	}
	expectFindings(t, "组长，明天开会。", after("通知组长明天开会"), "")
	expectFindings(t, "Type `/remind me at 6pm`.", after("remind me at six"), "")
	expectFindings(t, "@ops we are late", after("tell ops we are late"), "")
}

func TestOnlyAClearOrderCounts(t *testing.T) {
	for _, request := range []string{
		"remind me what a mutex is", "remind me of the 3 laws", "how do I save this file", "can you save files?", "save me a click and sum it",
		"tell me about tides", "tell the team a joke", "send me an example", "let the lead decide", "email etiquette", "run me through it",
		"remember when phones had cords?", "write a script, save it to a.py", "what does this mean: save the file", "write a poem",
		"email the client or call, which is better", "export this as CSV: a 1", "tell Java from Go", "给客户发邮件的礼仪", "存到银行还是买基金",
		"提醒我一下勾股定理", "叫我队长", "告诉我明天穿什么", "保存按钮是灰的", "测试一下", "帮我写个通知", "记住这个格式，下面照着来", "组长提醒我明天开会",
	} {
		expectFindings(t, "Fine.", after(request), "")
	}
}
