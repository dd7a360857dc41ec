package transcript

import (
	"fmt"
	"strings"
	"testing"

	"reins/internal/toolcall"
)

func TestRecordsAreFoundHoweverTheyAreLaidOut(t *testing.T) {
	const a, answer = `{"reply":"a"}`, `{"role":"assistant","content":"b"}`
	for input, want := range map[string]string{
		"\ufeff" + a + "\r\n\r\n" + a:                            "1:a 3:a",
		"{\n  \"reply\": \"a\"\n}\n" + a:                         "1:a 4:a",
		"[\n" + answer + ",\n" + answer + "\n]":                  "1:b 1:b",
		"{\"messages\": [\n " + answer + "\n]}":                  "1:b",
		"{\n" + a + "\n" + `{"calls":[` + "\n" + a:               "1:error 2:a 3:error 4:a",
		"7\n[]\nnull\n\"\xff\"\n" + a:                            "1:error 2:error 3:error 4:error 5:a",
		"[" + a + "," + a + "]":                                  "1:a 1:a",
		`[{"role":"assistant","content":[{"type":"tool_use"}]}]`: "1:error",
		`[{"role":"tool","content":"x"}]`:                        "1:error",
	} {
		var got []string
		for record, err := range Read(strings.NewReader(input)) {
			if err != nil {
				got = append(got, fmt.Sprint(record.Line, ":error"))
			}
			for _, reply := range record.Replies {
				got = append(got, fmt.Sprint(record.Line, ":", reply.Text))
			}
		}
		if joined := strings.Join(got, " "); joined != want {
			t.Errorf("%q: got %q, want %q", input, joined, want)
		}
	}
}

func TestAnOutcomeIsReadFromTheResult(t *testing.T) {
	for want, outputs := range map[toolcall.Outcome][]string{
		toolcall.OK: {"", "sent", `{"error":null,"id":1}`, `{"errors_seen":3}`, "Error handling in Go", "Failed states, a history", "失败是成功之母"},
		toolcall.Failed: {
			"Error: no such user", `{"error":{"code":5}}`, `{"success":false}`, `{"status":"error"}`, "ValueError: bad", "Traceback (most recent call last):",
			"HTTP 403 Forbidden", "Failed to connect", "发送失败：超时",
		},
	} {
		for _, output := range outputs {
			if got := outcomeOf(output); got != want {
				t.Errorf("%q: got %s", output, got)
			}
		}
	}
}

func TestEachAnswerGetsTheCallsOfItsOwnTurn(t *testing.T) {
	record, err := decode([]byte(`[{"role":"user","content":"one"},
		{"role":"assistant","tool_calls":[{"id":"x","function":{"name":"a"}},{"id":"y","function":{"name":"b"}}]},
		{"role":"tool","tool_call_id":"y","content":"fine"},{"role":"assistant","content":"1"},
		{"role":"user","content":"two"},{"role":"assistant","content":"2"}]`))
	if err != nil {
		t.Fatal(err)
	}
	first, second := record.Replies[0].Evidence, record.Replies[1].Evidence
	if first.Calls[0].Outcome != toolcall.NotRun || first.Calls[1].Output != "fine" || second.Request != "two" || len(second.Calls) != 0 || len(second.Earlier) != 2 {
		t.Errorf("got %+v\nand %+v", first, second)
	}
}
