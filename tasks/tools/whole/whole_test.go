package whole

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"reins/internal/llm"
	"reins/internal/standin"
)

func replying(reply func(piece string) string) Model {
	return func(_ context.Context, req llm.Request) (llm.Reply, error) {
		return llm.Reply{Message: llm.Message{Content: reply(req.Messages[1].Content)}}, nil
	}
}

func report(sections int) string {
	var text strings.Builder
	for section := range sections {
		fmt.Fprintf(&text, "## 第 %d 节\n\n", section+1)
		for n := range 100 {
			fmt.Fprintf(&text, "这是第 %d 节里的第 %d 句话，它只是用来占地方的。", section+1, n+1)
		}
		text.WriteString("\n\n")
	}
	return text.String()
}

func TestPiecesHoldAllOfAnyTextAndExtractsNothingElse(t *testing.T) {
	part := rapid.SampledFrom([]string{"一句话。", "3.14", "A sentence. ", "\n", "\n\n", "\n# Head\n", "\n[page 2]\n", "，", "\n```\n", "🐎", "\ufffd", " "})
	standin.Property(t, 60, func(t *rapid.T) {
		text := "x" + strings.Repeat(strings.Join(rapid.SliceOfN(part, 1, 12).Draw(t, "parts"), ""), rapid.IntRange(1, 3000).Draw(t, "times"))
		reply := rapid.SampledFrom([]string{"1-999999", "<1> it fell to 77%", "2, 1"}).Draw(t, "reply")
		pieces, err := Read(context.Background(), replying(func(string) string { return reply }), text)
		var joined strings.Builder
		for _, p := range pieces {
			if p.From != utf8.RuneCountInString(joined.String()) || !utf8.ValidString(p.Text) || len(p.Text) > largestPiece+longestSentence && !strings.Contains(text, "\n") {
				t.Fatalf("a piece from %d of %d bytes", p.From, len(p.Text))
			}
			joined.WriteString(p.Text)
			for line := range strings.Lines(strings.ReplaceAll(p.Extract, strings.TrimSpace(leftOut), "\n")) {
				if !strings.Contains(text, strings.TrimSpace(line)) {
					t.Fatalf("%q is not in the text", line)
				}
			}
		}
		if err != nil || joined.String() != text {
			t.Fatalf("%v; the pieces have %d of %d bytes", err, joined.Len(), len(text))
		}
	})
}

func TestPiecesAreReadSideBySideUnderTheirHeadings(t *testing.T) {
	var all sync.WaitGroup
	all.Add(2)
	pieces, err := Read(t.Context(), replying(func(piece string) string {
		all.Done()
		all.Wait()
		if strings.Contains(piece, "## 第 1 节") {
			return "I cannot help with these 3 things."
		}
		return "2, 4"
	}), report(7))
	if err != nil || len(pieces) != 2 || pieces[0].Err == nil || pieces[1].Err != nil {
		t.Fatalf("%d pieces, %v", len(pieces), err)
	}
	if got := pieces[1].Extract; !strings.HasPrefix(got, "## 第 4 节\n这是第 4 节里") || strings.Count(got, "。") != 2 || strings.Count(got, leftOut) != 1 {
		t.Errorf("got %q", got)
	}
}

func TestNumbersAreReadAsModelsWriteThem(t *testing.T) {
	for reply, want := range map[string]string{
		"3, 7-9": "[3 7 8 9]", "３，７、９。": "[3 7 9]", "[2, 5]": "[2 5]", "- 4\n- 6": "[4 6]", "Key sentences: 1, 2.": "[1 2]", "<2>-<4>": "[2 3 4]",
		"```\n1, 3\n```": "[1 3]", "<5> it fell from 18% to 4%": "[5]", "0, 21, 99999999999999999999": "[]", "It fell from 18 to 4": "[]",
	} {
		if got := fmt.Sprint(numbersIn(reply, 20)); got != want {
			t.Errorf("%q: got %s, want %s", reply, got, want)
		}
	}
}

func TestSectionsAndWords(t *testing.T) {
	const text = "# Title\n[page 1]\n一、背景\n**方法**\n**这是强调，不是标题**\n```\n# a comment\n```\n第 2 节讲了别的。\nChapter 3 Results\n"
	if got, want := Sections(text), []string{"Title", "一、背景", "方法", "Chapter 3 Results"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Words("[page 1]\n## 加 **Agent** 验收。\n- [it's 3.5%](https://a.test/b)"); got != 7 {
		t.Errorf("got %d words", got)
	}
}

func BenchmarkLongestText(b *testing.B) {
	text := report(110)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if pieces, err := Read(b.Context(), replying(func(string) string { return "1-20" }), text); err != nil || pieces[0].Extract == "" {
			b.Fatal(err)
		}
	}
}
