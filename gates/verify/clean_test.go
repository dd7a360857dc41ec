package verify

import "testing"

func TestCleanRemovesReasoningAndMarkers(t *testing.T) {
	for raw, want := range map[string]string{
		"<think>hmm</think>\nParis.":              "Paris.",
		"A<THINKING>x</THINKING>B<think></think>": "AB",
		"hmm, maybe</think> Paris.":               "Paris.",
		"Paris. <think>or is it":                  "Paris.",
		"<think>a ` b</think>Use `x`.":            "Use `x`.",
		"```go\nhmm</think>Paris.":                "Paris.",
		" NO_REPLY\n":                             "",
		"**HEARTBEAT_OK**":                        "",
		"[SILENT] Paris.":                         "Paris.",
		"Paris. NO_REPLY":                         "Paris.",
		"好的NO_REPLY":                              "好的",
		"One.\nNO_REPLY\nTwo.":                    "One.\nTwo.",
		"<think>quiet</think>NO_REPLY":            "",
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
