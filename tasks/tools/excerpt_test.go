package tools

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"reins/internal/clip"
	"reins/internal/standin"
)

func TestExcerptsAddUpToTheText(t *testing.T) {
	standin.Property(t, 100, func(t *rapid.T) {
		unit := rapid.StringOfN(rapid.RuneFrom([]rune("a学🙂 \n")), 1, 9, -1).Draw(t, "unit")
		total := excerptChars + rapid.IntRange(1, 3*excerptChars).Draw(t, "extra")
		text := clip.First(strings.Repeat(unit, total), total)
		var read string
		for offset := 0; offset < total; {
			output := must(Excerpt(text, offset))
			cut := strings.LastIndex(output, "\n")
			read += output[:cut]
			next := utf8.RuneCountInString(read)
			want := fmt.Sprintf("[characters %d-%d of %d; for more, call again with offset=%[2]d]", offset, next, total)
			if next == total {
				want = fmt.Sprintf("[characters %d-%d of %[2]d; this is the end]", offset, total)
			}
			if output[cut+1:] != want || next <= offset || next-offset > excerptChars {
				t.Fatalf("last line %q, want %q", output[cut+1:], want)
			}
			offset = next
		}
		if read != text {
			t.Fatal("the parts differ from the text")
		}
	})
}

func TestAnExcerptDoesNotCutALink(t *testing.T) {
	output := must(Excerpt(strings.Repeat("学", excerptChars-10)+" https://news.test/story", 0))
	if strings.Contains(output, "https") {
		t.Errorf("ends in %q", output[len(output)-100:])
	}
}
