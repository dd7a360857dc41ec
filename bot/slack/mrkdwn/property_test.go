package mrkdwn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"reins/bot/render"
	"reins/internal/clip"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// checkParts holds every message to what Render promises for any input.
func checkParts(t failer, parts []string) {
	t.Helper()
	allowed := regexp.MustCompile(`<(https?|mailto):[^<>\n]+>|&(amp|lt|gt);|(?m)^>`)
	for _, part := range parts {
		if strings.TrimSpace(part) == "" || !utf8.ValidString(part) {
			t.Fatalf("blank or broken part %q", part)
		}
		if length := len(utf16.Encode([]rune(part))); length > MaxLength {
			t.Fatalf("a part has %d characters", length)
		}
		// This covers <@, <! and <#, and links or entities that were cut in two.
		if strings.ContainsAny(allowed.ReplaceAllString(part, ""), "<>&") {
			t.Fatalf("unescaped markup in %q", part)
		}
	}
}

// forSeeds checks the same few thousand drawn texts on every run.
func forSeeds(texts *rapid.Generator[string], check func(text string)) {
	for seed := range scaled(2000) {
		check(texts.Example(seed))
	}
}

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 12, 60), func(drawn []string) string {
		return strings.Join(drawn, "")
	})
}

// markup draws a jumble of Markdown and pings, in which WORD stands for a word.
func markup() *rapid.Generator[string] {
	return joined(
		" WORD ", " WORD ", "\n", "\n\n", " ", "\t", "    ", "\r", "*", "**", "_", "~~", "`", "\n```\n", "\\", "# ", "> ", "- ", "1. ",
		"[", "![", "]", "](", ")", "](https://a.example/", "]: ", `"`, "|", "\n|a|b|\n|-|-|\n", "\n---\n",
		"<", ">", "&", "&lt;", "&#60;", "&#10;", "!channel", "@U1", "#C1", "<!here>", "<@U1>", "<https://a.example>", "<div>", "<!--",
		"注意：", "😀", "\xff", strings.Repeat("字", 1900), strings.Repeat("a&b ", 500),
	)
}

func TestAnyTextRendersSafelyAndKeepsItsWords(t *testing.T) {
	// The one word that is dropped is a fence's language.
	language := regexp.MustCompile("(```|~~~)[^\n\r]*?WORD")
	forSeeds(markup(), func(text string) {
		text = language.ReplaceAllString(text, "$0 more")
		words := strings.Count(text, "WORD")
		for i := range words {
			text = strings.Replace(text, "WORD", fmt.Sprintf("w%dw", i), 1)
		}
		parts := Render(text)
		checkParts(t, parts)
		for i := range words {
			word := fmt.Sprintf("w%dw", i)
			if !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, word) }) {
				t.Fatalf("%s is lost from %q", word, text)
			}
		}
	})
}

func TestLongCodeKeepsItsFencesAndContent(t *testing.T) {
	code := joined("\n", "  ", "**", "<@U1>", "&", "😀", strings.Repeat("x", 900), strings.Repeat("字 ", 300))
	forSeeds(code, func(code string) {
		parts := Render("```\n" + "x" + code + "\n```")
		checkParts(t, parts)
		var got strings.Builder
		for _, part := range parts {
			if !strings.HasPrefix(part, "```\n") || !strings.HasSuffix(part, "\n```") {
				t.Fatalf("unfenced part %q", part)
			}
			got.WriteString(Plain(part[len("```\n") : len(part)-len("\n```")]))
		}
		if strings.Join(strings.Fields(got.String()), "") != strings.Join(strings.Fields("x"+code), "") {
			t.Fatalf("code %q became %q", code, got.String())
		}
	})
}

func TestPlainLinesRenderAsTheParserWould(t *testing.T) {
	forSeeds(joined("a", "字", " ", "\t", "#", "-", "1.", ">", "]", "!", "(", "|", "=", "https://a.example"), func(text string) {
		wantParts(t, "a"+text, Render("\na"+text)...)
	})
}

// FuzzRender takes a text through every dialect.
func FuzzRender(f *testing.F) {
	for seed := range 8 {
		f.Add(clip.First(markup().Example(seed), 200))
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkParts(t, Render(text))
		limit := render.Limit{Most: 150, Unit: render.Bytes}
		safe := render.Markdown(text, limit)
		for _, part := range append(render.Plain(text, limit), safe...) {
			if strings.TrimSpace(part) == "" || !utf8.ValidString(part) || len(part) > limit.Most {
				t.Fatalf("a part is blank, broken or too long: %q", part)
			}
		}
		var page strings.Builder
		if err := render.HTML(text).Render(&page); err != nil || strings.Contains(page.String(), "<img") || strings.Contains(strings.Join(safe, "\n"), "<@") {
			t.Fatalf("active markup in %q or %q (%v)", page.String(), safe, err)
		}
		if head, rest := render.Brief(text, 20); utf8.ValidString(text) && (!utf8.ValidString(head) || !utf8.ValidString(rest)) {
			t.Fatalf("a character was cut: %q, %q", head, rest)
		}
	})
}
