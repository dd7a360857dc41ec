package render

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"pgregory.net/rapid"

	"reins/internal/standin"
)

const answer = "### 要点\n\n**结论**：见[原文](https://a.example/x_y)，或 https://b.example/1。\n\n" +
	"|名称|价格|备注|\n|-|-|-|\n|甲|1|*好*|\n\n- 一\n  - `a ** b`\n\n```py\nx = a ** b\n```"

func TestPlainTextHasNoStrayMarks(t *testing.T) {
	for markdown, want := range map[string]string{
		answer: "【要点】\n\n结论：见原文 https://a.example/x_y ，或 https://b.example/1 。\n\n名称 | 价格 | 备注\n甲 | 1 | 好\n\n" +
			"• 一\n    ◦ a ** b\n\n───\nx = a ** b\n───",
		"**注意：**明天**“交”**作业":                             "注意：明天“交”作业",
		"## Summary\n2*3*4 & a<b in __init__":            "Summary\n\n2*3*4 & a<b in __init__",
		"见<https://a.example>和![图](https://b.example/1)": "见 https://a.example 和图 https://b.example/1",
		"@小缰\u2005你好":                                    "@小缰 你好",
		"```\n───\n```":                                  "────\n───\n────",
	} {
		if got := strings.Join(Plain(markdown, Limit{2048, Bytes}), "|"); got != want {
			t.Errorf("%q:\n got %q\nwant %q", markdown, got, want)
		}
	}
}

func html(t interface{ Fatal(...any) }, markdown string) string {
	var out strings.Builder
	if err := goldmark.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(out.String(), wordBreak, "")
}

func TestMarkdownKeepsItsStylesForAStrictReader(t *testing.T) {
	got := html(t, Markdown("**注意：**明天交**“作业”**吧\n\n"+answer+"\n\n````\n```\nvec![1]\n````", Limit{4000, Characters})[0])
	for _, want := range []string{
		"<strong>注意：</strong>明天交<strong>“作业”</strong>吧", "<code>a ** b</code>", "<code>x = a ** b\n</code>", "<code>```\nvec![1]\n</code>", "https://a.example/x_y ",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

// jumble draws Markdown and pings with numbered words among them.
func jumble(r *rapid.T) (text string, words []string) {
	pieces := []string{
		"WORD", "WORD", "\n", "\n\n", " ", "    ", "\r", "*", "**", "_", "~~", "`", "\n```\n", "\n````````````\n", "~~~", "\\", "# ", "> ", "- ", "1. ",
		"[", "!", "![", "]", "](", ")", "](https://a.example/", "![x](https://a.example/i)", "]: ", "|", "\n|a|b|\n|-|-|\n",
		"<", "&lt;", "&#33;", "@all", "@", "<@boss>", "<img src=x>", "注意：", "。", "👩‍👩‍👧", "\xff", strings.Repeat("字", 90),
	}
	for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 5, 60).Draw(r, "pieces") {
		if piece == "WORD" {
			words = append(words, fmt.Sprintf("w%dw", len(words)))
			piece = " x " + words[len(words)-1] + " x " // the first word after a fence is its language
		}
		text += piece
	}
	return text, words
}

func TestAnyTextFitsKeepsItsWordsAndCannotPing(t *testing.T) {
	standin.Property(t, 2000, func(r *rapid.T) {
		text, words := jumble(r)
		limit := Limit{rapid.IntRange(150, 900).Draw(r, "limit"), rapid.SampledFrom([]Unit{Bytes, Characters}).Draw(r, "unit")}
		safe := Markdown(text, limit)
		for _, parts := range [][]string{Plain(text, limit), safe} {
			for _, part := range parts {
				if strings.TrimSpace(part) == "" || !utf8.ValidString(part) || limit.Unit.Length(part) > limit.Most {
					r.Fatalf("a part is blank, broken or too long: %q", part)
				}
			}
			wantWords(r, strings.Join(parts, ""), words)
		}
		for _, part := range safe {
			if shown := html(r, part); strings.Contains(part, "<@") || strings.Contains(shown, "<img") || strings.Contains(shown, "raw HTML") {
				r.Fatalf("active markup in %q", part)
			}
		}
	})
}

func wantWords(r *rapid.T, text string, words []string) {
	for _, word := range words {
		if !strings.Contains(text, word) {
			r.Fatalf("%s is lost from %q", word, text)
		}
	}
}

func TestALongAnswerIsFewNumberedPartsCutBetweenParagraphs(t *testing.T) {
	paragraph := strings.Repeat("这是一句话👩‍👩‍👧。", 10) + "见 https://a.example/long/path"
	parts := Plain(strings.Repeat(paragraph+"\n\n", 35)+"```\ncode\n```", Limit{2048, Bytes})
	if len(parts) != 7 {
		t.Errorf("%d parts", len(parts))
	}
	whole := regexp.MustCompile(`^(` + regexp.QuoteMeta(paragraph) + `\n+)+(───\ncode\n───\n)?\((\d)/7\)$`)
	for i, part := range parts {
		if match := whole.FindStringSubmatch(part); match == nil || match[3] != fmt.Sprint(i+1) {
			t.Errorf("part %d is %q", i+1, part)
		}
	}
}

func TestBriefCutsWhereBothSidesStillRead(t *testing.T) {
	filler := strings.Repeat("字", 14)
	many := func(line string) string { return strings.Repeat(line+"\n", 9) }
	for markdown, want := range map[string][2]string{
		filler + filler:                         {filler + filler, ""},
		strings.Repeat("word ", 12):             {strings.Repeat("word ", 12), ""},
		filler + "\n\n## 标题\n\n" + many(filler): {filler, "## 标题"},
		many("1. 六个字的一项"):                       {"1. 六个字的一项\n1. 六个字的一项", "1. 六个字"},
		"```go\n" + many("one(line)+2"):         {"```go\none(line)+2\none(line)+2\n```", "```go\none("},
		"|a|b|\n|-|-|\n" + many("|一二三|四|"):      {"|a|b|\n|-|-|\n|一二三|四|\n|一二三|四|", "|a|b|\n|-|-|\n|一"},
		"一二三四五六七八九十。**加粗。还在加粗里面的话**" + filler + filler: {"一二三四五六七八九十。", "**加粗"},
	} {
		if head, rest := Brief(markdown, 20); head != want[0] || !strings.HasPrefix(rest, want[1]) || (rest == "") != (want[1] == "") {
			t.Errorf("%q: got %q and %q", markdown, head, rest)
		}
	}
}

func TestBriefLosesNothing(t *testing.T) {
	standin.Property(t, 2000, func(r *rapid.T) {
		text, words := jumble(r)
		head, rest := Brief(text, rapid.IntRange(20, 200).Draw(r, "n"))
		if wantWords(r, head+rest, words); rest != "" && (!utf8.ValidString(head) || !utf8.ValidString(rest)) {
			r.Fatalf("a character was cut: %q, %q", head, rest)
		}
	})
}
