package proposal

import (
	"testing"

	"reins/internal/rule"
)

func TestARewordingKeepsALengthOnlyIfItHasThatNumber(t *testing.T) {
	for text, want := range map[string]int{"Be brief: 300 characters.": 300, "尽量简短，３００字以内": 300, "Be brief: 3000 characters.": 0, "At most 200 characters": 200} {
		if got := (Proposal{Gate: rule.Check{MaxChars: 300}}).Reworded(text, nil).Gate.MaxChars; got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
