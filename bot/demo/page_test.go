package demo

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reins/internal/standin"
)

func TestWrappingLosesNothingAndFits(t *testing.T) {
	word := rapid.SampledFrom([]string{"word ", "`cancel 2`. ", "(task 4) ", "提醒", "没做，", "「同意 7」", "（任务 4）", "08:00，北", "\n", "✓ "})
	standin.Property(t, 300, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(word).Draw(t, "words"), "")
		lines := wrap(text, 30)
		for _, line := range lines {
			if columns(strings.TrimRight(line, " ")) > 30 || strings.HasPrefix(line, "，") || strings.Count(line, "`")%2 == 1 {
				t.Fatalf("the line %q", line)
			}
		}
		bare := strings.NewReplacer(" ", "", "\n", "")
		if got := bare.Replace(strings.Join(lines, "")); got != bare.Replace(text) {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
