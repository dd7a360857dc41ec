package tasks

import (
	"encoding/json"
	"net/url"
	"os/exec"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"reins/internal/literal"
	"reins/internal/toolcall"
)

const (
	longestTarget = 60 // characters
	outlineWords  = 4
	elided        = "…"
)

// Arguments are those by which a call names its target.
type Arguments struct{ Path, URL, Command string }

// ArgumentsOf reads a call's arguments. A malformed call names nothing.
func ArgumentsOf(call toolcall.Record) (args Arguments) {
	_ = json.Unmarshal([]byte(call.Args), &args)
	return args
}

// target names a call's file, site or command. Arguments are the model's
// unchecked text, so a name is shown only if it proved real, or was said in the chat.
func target(call toolcall.Record, said []string) string {
	var name string
	switch args := ArgumentsOf(call); call.Effect {
	case toolcall.Read, toolcall.Write:
		name = args.Path
	case toolcall.Exec:
		if name = args.Command; !isSaid(name, said) || utf8.RuneCountInString(name) > longestTarget {
			name = outline(name, said)
		}
	case toolcall.Fetch:
		if link, err := url.Parse(args.URL); err == nil {
			name = link.Hostname()
		}
	}
	shown := call.Effect == toolcall.Exec || (call.Outcome == toolcall.OK || isSaid(name, said)) && len(path.Ext(name)) >= 2 && isPlain(name)
	if !shown || name == "" || utf8.RuneCountInString(name) > longestTarget {
		return ""
	}
	return " " + literal.Span(name)
}

func isSaid(name string, said []string) bool {
	return slices.ContainsFunc(said, func(text string) bool { return strings.Contains(text, name) })
}

func isPlain(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	})
}

// outline tells one command from the next by a few of its words: installed programs, short
// numbers, and what people said. It passes over quoted text, which is where prose would be.
func outline(command string, said []string) string {
	var words []string
	kept, begins, quoted := 0, true, false
	for field := range strings.FieldsSeq(strings.ReplaceAll(command, "\n", "; ")) {
		word := strings.TrimRight(field, ";")
		isNumber := len(word) <= 6 && strings.Trim(word, "0123456789") == ""
		isKnown := kept > 0 && (isNumber || len(word) > 2 && isSaid(word, said))
		shown := kept < outlineWords && !quoted && word != "" && isPlain(word) && (isKnown || begins && isProgram(word))
		if shown {
			words, kept = append(words, word), kept+1
		}
		if !shown || word != field {
			words = append(words, elided)
		}
		quoted = quoted != ((strings.Count(field, `"`)+strings.Count(field, "'"))%2 == 1)
		begins = word != field || slices.Contains([]string{"&&", "||", "|"}, field)
	}
	if kept == 0 {
		return ""
	}
	return strings.Join(slices.CompactFunc(words, func(a, b string) bool { return a == elided && b == elided }), " ")
}

func isProgram(name string) bool {
	if strings.Contains(name, "/") { // or the reply would tell which files this machine has
		return false
	}
	_, err := exec.LookPath(name)
	return err == nil
}
