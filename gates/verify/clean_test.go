package verify

import (
	"strings"
	"testing"
)

func TestCleanRemovesReasoningAndMarkers(t *testing.T) {
	for raw, want := range map[string]string{
		"<think>hmm</think>\nParis.":                   "Paris.",
		"<THINKING>x</THINKING><think></think>B":       "B",
		"<thought>hmm</thought>Paris.":                 "Paris.",
		"<reasoning>\nhmm\n</reasoning>\n\nParis.":     "Paris.",
		"[THINK]hmm[/THINK]Paris.":                     "Paris.",
		"◁think▷嗯◁/think▷巴黎。":                          "巴黎。",
		"应该是巴黎。</think>巴黎。":                            "巴黎。",
		"<think>or is it":                              "",
		"<think>the </think> tag, then.</think>Paris.": "Paris.",
		"Paris.<|im_end|>\n<|endoftext|>":              "Paris.",
		"<|channel|>analysis<|message|>hmm":            "",
		"<|channel|>analysis<|message|>hmm<|end|><|start|>assistant<|channel|>final<|message|>Paris.<|return|>": "Paris.",
		"hmm, maybe</think> Paris.":    "Paris.",
		"Paris.\n<think>\nor is it":    "Paris.",
		"<think>a ` b</think>Use `x`.": "Use `x`.",
		"```go\nhmm</think>Paris.":     "Paris.",
		" NO_REPLY\n":                  "",
		"**HEARTBEAT_OK**":             "",
		"[SILENT] Paris.":              "Paris.",
		"Paris. NO_REPLY":              "Paris.",
		"好的NO_REPLY":                   "好的",
		"One.\nNO_REPLY\nTwo.":         "One.\nTwo.",
		"<think>quiet</think>NO_REPLY": "",
	} {
		if got := Clean(raw); got != want {
			t.Errorf("Clean(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestCleanKeepsCodeAndLookalikes(t *testing.T) {
	for _, text := range []string{
		"The `<think>` tag ends at `</think>`.",
		"```\n<think>x</think>\nNO_REPLY\n```",
		"~~~\n</think>\n~~~",
		"Answer with `NO_REPLY`",
		"The word NO_REPLY silences it.",
		"NO_REPLY@a.test is the sender, or set SEND_NO_REPLY",
		"a <thinker> and 1 < 2",
	} {
		if got := Clean(text); got != text {
			t.Errorf("Clean(%q) = %q", text, got)
		}
	}
}

func TestATagInMidSentenceIsSentBackWhole(t *testing.T) {
	for _, text := range []string{
		"A <think> element comes first.", "It stops at </think> and the reply follows.", "Between <think> and </think>",
		"<think> and </think> enclose it.", "<think>…</think>里是推理。", "</think> closes the block.", "Two tags:\n<think> opens it.",
		"推理写在 <think> 里面。", "推理以</think>结束。", "推理到 </think> 为止。", `It ends with "</think>".`,
		"Paris. <think>or is it", "A turn ends with <|im_end|>",
	} {
		if got := Clean(text); got != text {
			t.Errorf("Clean(%q) = %q", text, got)
		}
		if got := CheckForm(text, nil); len(got) != 1 || !strings.Contains(got[0].Detail, "backticks") {
			t.Errorf("%q: got %+v, want advice to use backticks", text, got)
		}
	}
}
