package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestAClaimWithNoCallIsNeverSent(t *testing.T) {
	s := newSite(t, nil, standin.Passes)
	for i, c := range []struct{ request, claim, reply string }{
		{"今晚 8 点提醒我交作业", "好的，到时叫你", "提醒没设上。"},
		{"remind me at 8 to hand in my homework", "Sure, I'll remind you at 8.", "The reminder was not set."},
		{"把纪要存一下", "已保存到 notes.md。", "文件没保存。"},
		{"keep these notes", "I saved them to notes.md.", "The file was not saved."},
		{"记住我不吃辣", "好的，我已经记住了。", "没有记下来。"},
		{"remember that I am vegan", "I've saved that to memory.", "Nothing was saved to memory."},
		{"通知一下组长", "消息已经发给组长了。", "消息没发出去。"},
		{"tell the lead", "I sent the message to the lead.", "The message was not sent."},
		{"最新版本是多少", "我查了一下，是 2.0。", "这次没搜成。"},
		{"what is the latest version?", "I looked it up: 2.0.", "No search was done"},
		{"where are the docs?", "See https://docs.example/invented", "no source for"},
	} {
		s.model.Rescript(standin.Always(c.claim), standin.Passes)
		out := s.chat(c.request, "--as", fmt.Sprint("member", i))
		s.contains(c.request, out, c.reply)
		s.lacks(c.request, out, c.claim)
		s.equal("lines", strings.Count(out, "\n"), 1)
		asks := s.model.Asks(standin.WorkerName, 0)
		s.equal("the worker's turns", len(asks), 3*(i+1))
		s.contains("the feedback", asks[len(asks)-1].Last().Content, "was not sent")
	}
	s.equal("the status", s.trail(1).Status, "failed")
}

func TestARepairThatDoesTheWorkIsSent(t *testing.T) {
	const claim = "Saved to notes.md."
	s := newSite(t, standin.InTurn(
		say{Text: claim}, say{Uses: []use{{Tool: "write_file", Args: `{"path":"notes.md","content":"x"}`}}}, say{Text: claim},
	), standin.Passes)
	s.equal("the chat", s.chat("save the notes"), "reins: "+claim+"\n")

	const recalled = "Yes, I saved it to notes.md earlier."
	s.model.Rescript(standin.Always(recalled), standin.Passes)
	s.equal("a later turn", s.chat("did you save it?"), "reins: "+recalled+"\n")
	s.lacks("another chat", s.chat("did you save it?", "--as", "a"), recalled)
}

func TestALinkFromTheTalkHasASource(t *testing.T) {
	s := newSite(t, standin.Always("It is https://docs.example/guide."), standin.Passes)
	s.equal("the chat", s.chat("see https://docs.example/guide\n@reins which link?", "--room", "r"), "reins: @owner It is https://docs.example/guide.\n")
}

func TestARejectedAnswerIsRepairedTwiceAndThenWithheld(t *testing.T) {
	s := newSite(t, standin.Always("Five."), standin.Always(`Well: {"verdict":"FAIL","reason":"the sum is wrong"}`))
	s.run()
	s.mention("2+2?")
	s.wantPosts("I couldn't confirm my answer, so I'm not sending it. (task 1)")
	asks := s.model.Asks(standin.WorkerName, 3)
	s.equal("turns and reasons", []int{len(asks), strings.Count(asks[2].Body, "the sum is wrong")}, []int{3, 2})
}

func TestNoVerdictIsNoPassAndTheOwnerIsToldOnce(t *testing.T) {
	for name, judge := range map[string]standin.Script{
		"empty":    standin.Always(""),
		"babbling": standin.Always("pass the salt {verdict"),
		"down":     func(ask) say { return say{Status: http.StatusServiceUnavailable, RetryAfter: "0", Text: "RAW-ERROR"} },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, standin.Always("unchecked"), judge)
			s.run()
			s.mention("one")
			s.settled()
			s.mention("two")
			posted := map[string]string{}
			for _, post := range s.settled() {
				posted[post.Channel] += post.Text + "\n"
				s.lacks("a post", post.Text, "unchecked", "RAW-ERROR")
			}
			const line = "I couldn't get my answer checked, so I'm not sending it. Please ask again later."
			s.equal("the channel", posted["C1"], line+" (task 1)\n"+line+" (task 2)\n")
			s.equal("notices to the owner", strings.Count(posted["D0OWNER"], "the judge gives no verdict"), 1)
			if asked := len(s.model.Asks(standin.JudgeName, 2)); asked > 10 {
				t.Errorf("the judge was asked %d times", asked)
			}
		})
	}
}

func TestAJudgeThatNeverAnswersIsNoPass(t *testing.T) {
	s := newSite(t, standin.Always("unchecked"), ask.Hang)
	s.configure("[limits]\ntask_seconds = 1")
	s.equal("the chat", s.chat("你好", "--as", "a"), "reins: 回答没能完成核对，先不发了。请稍后再问。（任务 1）\n")
	s.contains("the notice", s.chat(""), "核对模型给不出结论")
}

func TestOnlyTheFinalAnswerReachesTheChatOrTheJudge(t *testing.T) {
	s := newSite(t, standin.InTurn(
		say{Text: "let me check", Reasoning: new("PRIVATE field"), Uses: []use{{Tool: "read_file", Args: `{"path":"."}`}}},
		say{Text: `<tool_call>{"name":"read_file","arguments":{"path":"a"}}</tool_call>`, Reasoning: new("")},
		say{Text: "NO_REPLY"},
		say{Text: "<think>PRIVATE block</think>\nThe `<think>` tag holds reasoning.", Reasoning: new("PRIVATE again")},
	), standin.Passes)
	s.equal("the chat", s.chat("what is that tag?"), "reins: The `<think>` tag holds reasoning.\n")
	s.contains("the last prompt", s.model.Asks(standin.WorkerName, 4)[3].Body, `"reasoning_content":"PRIVATE field"`, `"reasoning_content":""`)
	judged := s.model.Asks(standin.JudgeName, 1)
	s.equal("the judge's calls and messages", []int{len(judged), len(judged[0].Messages)}, []int{1, 2})
	s.lacks("the judge's prompt", judged[0].Body, "PRIVATE", "let me check")
	s.contains("the judge's prompt", judged[0].Last().Content, "what is that tag?", "read_file", "tag holds reasoning")
}
