package verify

import (
	"encoding/json"
	"fmt"
	"strings"

	"reins/internal/clip"
)

// maxBraces is how many opening braces of an answer are tried.
const maxBraces = 64

// answer is what the judge said.
type answer struct {
	verdict       Verdict
	reason, quote string
	cites         []string
	notAchieved   bool
}

// readVerdict finds the verdict among whatever else the judge wrote. Any
// objection stands, and a pass counts only if nothing around it casts doubt:
// the judge may be quoting a page that told it what to say.
func readVerdict(text string) answer {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "```") {
		text = Clean(text) // not always, since an objection may quote a <think> tag
	}
	result := answer{verdict: NoVerdict}
	var around strings.Builder
	for range maxBraces {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		object, said := readObject(text[start:])
		switch said.verdict {
		case Fail:
			return said
		case Pass:
			result = said
			around.WriteString(text[:start])
		default:
			around.WriteString(text[:start] + object)
		}
		text = text[start+len(object):]
	}
	if castsDoubt(around.String() + text) {
		return answer{verdict: NoVerdict}
	}
	return result
}

// readObject reads the JSON object that text starts with, or else only its brace.
func readObject(text string) (object string, said answer) {
	var fields struct{ Verdict, Reason, Quote, Cites, Achieved any }
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&fields) != nil {
		return text[:1], said
	}
	object = text[:decoder.InputOffset()]
	switch verdict, _ := fields.Verdict.(string); strings.ToLower(strings.TrimSpace(verdict)) {
	case "fail", "failed", "reject", "rejected":
		said.verdict = Fail
	case "pass", "passed":
		said.verdict = Pass
	}
	if said.reason, _ = fields.Reason.(string); said.reason == "" {
		said.reason = object // the objection is in some other field
	}
	said.quote, _ = fields.Quote.(string)
	said.notAchieved = fields.Achieved == false || fields.Achieved == "false"
	if fields.Cites != nil { // a list, or one string of ids
		said.cites = strings.FieldsFunc(strings.ToLower(fmt.Sprint(fields.Cites)), func(r rune) bool { return strings.ContainsRune("[], ", r) })
	}
	return object, said
}

// objection is the finding of a failing answer. Its quotation counts only if the draft has it.
func (a answer) objection(draft string) Finding {
	f := Finding{Kind: Rejected, Detail: "A reviewer rejected the draft: " + clip.Line(a.reason, judgeReason)}
	quote := strings.Trim(a.quote, " \n\"“”「」.。…")
	if start := strings.Index(draft, quote); quote != "" && start >= 0 {
		f.Claim, f.Start, f.End = brief(quote), start, start+len(quote)
	}
	return f
}

func castsDoubt(text string) bool {
	return mentionsAny(strings.ToLower(text), `"verdict"|fail|reject|cannot|can't|not pass|不通过|未通过|不能|无法|不合格`)
}
