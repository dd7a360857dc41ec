package erase

import (
	"encoding/json"
	"slices"
	"strings"

	"reins/internal/literal"
)

// redact puts a Mark in place of each passage. JSON stays JSON, laid out as it
// was, and is looked into however deeply it is nested or escaped.
func (p passages) redact(text string) string {
	if len(p.set) == 0 {
		return text
	}
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") || !json.Valid([]byte(text)) {
		return p.redactPlain(text)
	}
	return p.redactAtoms(text, func(atom) bool { return false })
}

// redactRecord is for JSON that reins reads back into its own types. Their
// keys, numbers and names stay, and the texts in them are redacted.
func (p passages) redactRecord(record string) string {
	if len(p.set) == 0 {
		return record
	}
	return p.redactAtoms(record, func(a atom) bool {
		return a.isKey || a.isNumber || slices.Contains([]string{"id", "call_id", "role", "tool", "effect", "kind", "verdict"}, a.key)
	})
}

// An atom is a key, a string or a number in JSON.
type atom struct {
	text            string
	key             string // of which it is the value, if any
	isKey, isNumber bool
}

func (p passages) redactAtoms(text string, stays func(atom) bool) string {
	var clean strings.Builder
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for key, from := "", 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return clean.String() + p.redactPlain(text[from:])
		}
		to, a := int(decoder.InputOffset()), atom{key: key}
		switch token := token.(type) {
		case string:
			a.text, a.isKey = token, strings.HasPrefix(strings.TrimLeft(text[to:], " \t\r\n"), ":")
		case json.Number:
			a.text, a.isNumber = string(token), true
		}
		written, redacted := text[from:to], a.text
		if !stays(a) {
			redacted = p.redact(a.text)
		}
		if redacted != a.text {
			written = strings.TrimSuffix(written, strings.TrimLeft(written, " \t\r\n,:")) + literal.JSON(redacted)
		}
		clean.WriteString(written)
		if key, from = "", to; a.isKey {
			key = a.text
		}
	}
}

func (p passages) redactPlain(text string) string {
	var clean strings.Builder
	done := -1 // where the last passage ended
	words := p.words(text)
	for run, hash := range runs(words) {
		if _, erased := p.set[hash]; !erased {
			continue
		}
		if run[0].from > done {
			clean.WriteString(text[max(done, 0):run[0].from] + Mark)
		}
		done = max(done, run[len(run)-1].to)
	}
	return clean.String() + text[max(done, 0):]
}
