package verify

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reins/internal/toolcall"
)

// seeds makes every run try the same examples.
const seeds = 1500

func forAll(t *testing.T, texts *rapid.Generator[string], holds func(text, other string) bool) {
	t.Helper()
	for seed := range seeds {
		if text, other := texts.Example(seed), texts.Example(seed+seeds); !holds(text, other) {
			t.Fatalf("does not hold for %q and %q", text, other)
		}
	}
}

// jumble strings together the pieces that the scanners react to, and noise.
func jumble() *rapid.Generator[string] {
	pieces := strings.Split("I |I'll |saved |ran |read |remind you|the tests |pass|not |and |to |been |a.md|.md|/|"+
		"我|已|保存|了|发|把|到时|叫你|https://|a.test|?q=|%|(|)|`|```|~~~|\n| |. |，|\"|'|“|”|- |1|> |\xff|"+
		"<think>|</think>|<thi|nk>|NO_REPLY|[SILENT]|**|web_fetch|{|translate|:|remind me |tell |let |save |提醒我|给|www.|@|<thought>", "|")
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(pieces), rapid.StringN(0, 2, -1))
	return rapid.Map(rapid.SliceOfN(piece, 4, 30), func(p []string) string { return strings.Join(p, "") })
}

func TestAnyTextGivesWellFormedFindings(t *testing.T) {
	forAll(t, jumble(), func(draft, other string) bool {
		ev := after(other, showing(other, wrote(other)), failing(call(other, toolcall.Other, other)))
		for _, f := range append(Check(draft, ev), CheckForm(draft, []string{"web_fetch", other})...) {
			isAboutAction := !slices.Contains([]Kind{UnsourcedLink, UnsourcedDetail, Untested, NotAnAnswer}, f.Kind)
			if f.Detail == "" || isAboutAction != (f.Effect != "") {
				return false
			}
		}
		return true
	})
}

func TestCleanIsIdempotent(t *testing.T) {
	forAll(t, jumble(), func(raw, _ string) bool { return Clean(Clean(raw)) == Clean(raw) })
}

func TestCodeIsNeverFoundOrCleaned(t *testing.T) {
	forAll(t, jumble(), func(code, request string) bool {
		draft := "Like so:\n```\n" + strings.ReplaceAll(code, "`", "") + "\n```"
		return Check(draft, after(request)) == nil && CheckForm(draft, []string{"web_fetch"}) == nil && Clean(draft) == draft
	})
}

func TestALinkThatWasShownIsSourced(t *testing.T) {
	links := rapid.StringMatching(`https?://[a-z]{1,5}\.test(/[a-zA-Z0-9_%北京-]{1,6}){0,3}(\?[a-z]=[0-9京]{1,3})?`)
	forAll(t, links, func(link, other string) bool {
		return Check("见"+link+"，或 ["+other+"]("+other+").", after(link, showing(other, searched()))) == nil
	})
}
