package verify

import (
	"encoding/json"
	"strings"
)

// maxBraces is how many opening braces of an answer are tried.
const maxBraces = 64

// readVerdict finds the verdict among whatever else the judge wrote. Any
// objection stands, and a pass counts only if nothing around it casts doubt:
// the judge may be quoting a page that told it what to say.
func readVerdict(answer string) (verdict Verdict, reason string) {
	if answer = strings.TrimSpace(answer); !strings.HasPrefix(answer, "{") && !strings.HasPrefix(answer, "```") {
		answer = Clean(answer) // not always, since an objection may quote a <think> tag
	}
	verdict = NoVerdict
	var around strings.Builder
	for range maxBraces {
		start := strings.IndexByte(answer, '{')
		if start < 0 {
			break
		}
		object, said, reason := readObject(answer[start:])
		switch said {
		case "fail", "failed", "reject", "rejected":
			return Fail, reason
		case "pass", "passed":
			verdict = Pass
			around.WriteString(answer[:start])
		default:
			around.WriteString(answer[:start] + object)
		}
		answer = answer[start+len(object):]
	}
	if castsDoubt(around.String() + answer) {
		return NoVerdict, ""
	}
	return verdict, ""
}

// readObject reads the JSON object that text starts with, or else only its brace.
func readObject(text string) (object, verdict, reason string) {
	var said struct{ Verdict, Reason any }
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&said) != nil {
		return text[:1], "", ""
	}
	object = text[:decoder.InputOffset()]
	verdict, _ = said.Verdict.(string)
	if reason, _ = said.Reason.(string); reason == "" {
		reason = object // the objection is in some other field
	}
	return object, strings.ToLower(strings.TrimSpace(verdict)), reason
}

func castsDoubt(text string) bool {
	return mentionsAny(strings.ToLower(text), `"verdict"|fail|reject|cannot|can't|not pass|不通过|未通过|不能|无法|不合格`)
}
