package worker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"reins/configs"
	"reins/internal/toolcall"
)

const (
	accountLines  = 5
	longestTarget = 60
)

// account lists what the log shows, one line for each distinct thing and those
// with an effect first. It is empty if nothing was called.
func account(p configs.Phrases, calls []toolcall.Record, said []string) string {
	var lines []string
	times := map[string]int{}
	for _, looks := range []bool{false, true} {
		for _, call := range calls {
			if call.Effect.OnlyLooks() != looks {
				continue
			}
			line := describe(p, call, said)
			if times[line]++; times[line] == 1 {
				lines = append(lines, line)
			}
		}
	}
	if extra := len(lines) - accountLines; extra > 1 {
		lines = slices.Replace(lines, accountLines, len(lines), fmt.Sprintf(p.More, extra))
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("\n- " + line)
		if times[line] > 1 {
			fmt.Fprintf(&text, p.Times, times[line])
		}
	}
	return text.String()
}

func describe(p configs.Phrases, call toolcall.Record, said []string) string {
	verbs, because := p.Deeds, ""
	if call.Outcome != toolcall.OK {
		verbs, because = p.Attempts, fmt.Sprintf(p.Because, cmp.Or(p.Reasons[call.Reason], p.Outcomes[call.Outcome]))
	}
	return fmt.Sprintf(cmp.Or(verbs[call.Effect], verbs[toolcall.Other]), target(call, said)) + because
}

// target names a call's file or site. Arguments are the model's unchecked
// text, so a name is shown only if it proved real, or was said in the chat.
func target(call toolcall.Record, said []string) string {
	var name string
	switch args := argumentsOf(call); call.Effect {
	case toolcall.Read, toolcall.Write:
		name = args.Path
	case toolcall.Fetch:
		if link, err := url.Parse(args.URL); err == nil {
			name = link.Hostname()
		}
	}
	known := call.Outcome == toolcall.OK || slices.ContainsFunc(said, func(text string) bool { return strings.Contains(text, name) })
	unusual := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	}
	if !known || len(path.Ext(name)) < 2 || utf8.RuneCountInString(name) > longestTarget || strings.ContainsFunc(name, unusual) {
		return ""
	}
	return " `" + name + "`"
}

type arguments struct{ Path, URL string }

func argumentsOf(call toolcall.Record) (args arguments) {
	_ = json.Unmarshal([]byte(call.Args), &args) // a malformed call names nothing
	return args
}
