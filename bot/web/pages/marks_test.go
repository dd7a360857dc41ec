package pages

import (
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"reins/gates/verify"
	"reins/internal/standin"
)

func TestAFaultShowsThroughTheClaimThatItIsIn(t *testing.T) {
	const draft = "I read <it>: 见 http://x. Bye"
	link := strings.Index(draft, "http")
	report := verify.Report{
		Claims:   []verify.Claim{{Text: draft[:link+9], End: link + 9}},
		Findings: []verify.Finding{{Kind: verify.UnsourcedLink, Claim: "http://x", Start: link, End: link + 8}, {Kind: verify.Rejected}},
	}
	want := `<mark class="good">I read &lt;it&gt;: 见 </mark><mark class="bad">http://x</mark><span class="numeral bad">1</span>` +
		`<mark class="good">.</mark><span class="numeral good">2</span> Bye`
	if got := marked(draft, pointsOf(draft, report)).String(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// Erasing rewrites a draft and leaves its report, so any offsets can come.
func TestMarksLoseNoWordAndNoFindingWhateverTheOffsets(t *testing.T) {
	ours := regexp.MustCompile(`</?mark[^>]*>|<span class="numeral \w+">\d+</span>`)
	standin.Property(t, 300, func(t *rapid.T) {
		draft, offset := rapid.StringOf(rapid.RuneFrom([]rune("a <&\"中\n"))).Draw(t, "draft"), rapid.IntRange(-1, 30)
		var report verify.Report
		for range rapid.IntRange(0, 4).Draw(t, "points") {
			report.Claims = append(report.Claims, verify.Claim{Start: offset.Draw(t, "start"), End: offset.Draw(t, "end")})
			report.Findings = append(report.Findings, verify.Finding{Kind: verify.NoCall, Start: offset.Draw(t, "start"), End: offset.Draw(t, "end")})
		}
		points := pointsOf(draft, report)
		page := marked(draft, points).String()
		text := ours.ReplaceAllString(page, "")
		if html.UnescapeString(text) != draft || strings.Contains(text, "<") || !utf8.ValidString(page) || len(points) < len(report.Findings) {
			t.Fatalf("%q became %q, with %d points", draft, page, len(points))
		}
	})
}
