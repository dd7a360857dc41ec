package gates

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"reins/internal/lazy"
	"reins/internal/rule"
	"reins/internal/toolcall"
)

// NotForbidden is the gate for rules that forbid a tool.
func NotForbidden(req Request) Decision {
	if slices.Contains(req.Forbidden, req.Tool) {
		return Decision{Why: "a rule of this chat forbids this tool; do not look for another way"}
	}
	return Decision{Verdict: Allow}
}

var namesASource = lazy.Regexp(`(?i)https?://|\w\.(?:com|org|net|io|dev|cn|gov|edu)\b|《|\bsources?\b|according to|\bsection \d|来源|出处|出自|原文|根据|第 ?\d+ ?[节章页]`)

// Breach says how a reply breaks a check, for the worker to repair. It is empty if the reply does not.
func Breach(c rule.Check, request, reply string, calls []toolcall.Record) string {
	applies := c.When == "" || holdsPhrase(request, c.When)
	// A try is enough, or an outage would silence the bot. The verifier sees to it that the reply owns up.
	tried := slices.ContainsFunc(calls, func(call toolcall.Record) bool { return call.Effect == c.Needs })
	drewOnTheWeb := slices.ContainsFunc(calls, func(call toolcall.Record) bool {
		return (call.Effect == toolcall.Fetch || call.Effect == toolcall.Search) && call.Outcome == toolcall.OK && call.Output != toolcall.NoResults
	})
	switch length := utf8.RuneCountInString(reply); {
	case c.NeverPhrase != "" && holdsPhrase(reply, c.NeverPhrase):
		return fmt.Sprintf("It says %q.", c.NeverPhrase)
	case c.MaxChars > 0 && length > c.MaxChars:
		return fmt.Sprintf("It has %d characters, and may have %d.", length, c.MaxChars)
	case applies && c.Needs != "" && !tried:
		return fmt.Sprintf("No %s call came before it.", c.Needs)
	case applies && c.Cite && (drewOnTheWeb || strings.ContainsAny(reply, "%％")) && !namesASource().MatchString(reply):
		return "It names no source. Give the link or the title."
	}
	return ""
}

// holdsPhrase ignores case, width, spacing and emphasis, and takes no part of a Latin word for the word.
func holdsPhrase(text, phrase string) bool {
	plain := func(text string) string {
		var words strings.Builder
		inWord := false
		for _, r := range strings.ToLower(norm.NFKC.String(text)) {
			if unicode.Is(unicode.Cf, r) || strings.ContainsRune("*_`", r) {
				continue
			}
			isLatin := r <= unicode.MaxLatin1 && (unicode.IsLetter(r) || unicode.IsDigit(r))
			if inWord && !isLatin {
				words.WriteByte('>')
			} else if isLatin && !inWord {
				words.WriteByte('<')
			}
			if inWord = isLatin; !unicode.IsSpace(r) {
				words.WriteRune(r)
			}
		}
		return words.String()
	}
	needle := plain(phrase + " ")
	if needle == "" { // the phrase is itself markup
		return strings.Contains(text, phrase)
	}
	return strings.Contains(plain(text+" "), needle)
}
