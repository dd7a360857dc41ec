package verify

import "testing"

func TestCheckForm(t *testing.T) {
	tools := []string{"web_fetch", "schedule"}
	for _, draft := range []string{
		"", " \n", "\u200b\ufeff \u3164",
		"Thought: I need the page\nAction: web_fetch", "Action: other\nAction Input: x",
		"Sure, let me look that up.", "One moment, please.", "I'll check the page now.", "好的，我先搜一下。", "请稍等",
		`<tool_call>{"name":"other"}</tool_call>`,
		"Let me look.\n<function_calls><invoke name=\"x\">",
		"<function=web_fetch>{}</function>",
		"<｜tool▁calls▁begin｜>", "<｜DSML｜invoke name=\"x\">", "<|tool_calls_section_begin|>",
		`[TOOL_CALLS][{"name":"x"}]`,
		`One moment. {"name": "web_fetch", "arguments": {"url": "x"}}`,
		`web_fetch({"url":"x"})`, `web_fetch(url="x")`,
		"```json\n{\"name\":\"web_fetch\",\"arguments\":{}}\n```",
		"```\nweb_fetch({\"url\":\"x\"})\n```",
	} {
		if got := CheckForm(draft, tools); len(got) != 1 || got[0].Kind != NotAnAnswer {
			t.Errorf("%q: got %+v, want one NotAnAnswer", draft, got)
		}
	}
	for _, draft := range []string{
		"Paris.", "👍", "OK", "Action: call the vendor",
		"Let me check: 391.", "Check the cable.", "I'll check it if you paste it.", "我看可以。",
		"Some models print `<tool_call>` first.",
		"A call looks like this:\n```json\n{\"name\":\"web_fetch\",\"arguments\":{}}\n```",
		"I have web_fetch (for pages) and can keep your schedule(s).",
		`{"name":"milk","count":2}`,
		"```js\nconst job = schedule({hour: 9})\n```",
	} {
		if got := CheckForm(draft, tools); got != nil {
			t.Errorf("%q: got %+v, want nothing", draft, got)
		}
	}
}
