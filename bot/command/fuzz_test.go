package command

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzCommand fails if a message breaks the transaction that would store it.
func FuzzCommand(f *testing.F) {
	for _, cmd := range commands() {
		f.Add(strings.Split(cmd.names, "|")[0] + " 12")
	}
	for _, typed := range []string{"同意一百零二", "deny 12, 13 and 14", "预算 １．５百万", "budget 7 $2.5", "report 2026-10-09", "reword 3: be brief", "mute <@U1>"} {
		f.Add(typed)
	}
	answerIn := answerers(f)
	f.Fuzz(func(t *testing.T, typed string) {
		if answer := answerIn(t, typed); utf8.ValidString(typed) && !utf8.ValidString(answer) {
			t.Errorf("a character was cut in %q", answer)
		}
	})
}
