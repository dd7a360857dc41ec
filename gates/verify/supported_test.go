package verify

import (
	"slices"
	"strings"
	"testing"
)

func TestTheSupportedPartIsWellFormed(t *testing.T) {
	for draft, want := range map[string]string{
		"High tide is at 14:05. I sent it to the team. Bring boots.":        "High tide is at 14:05. Bring boots.",
		"两点涨潮。我已经发给组长了。记得带雨靴。":                                              "两点涨潮。记得带雨靴。",
		"**I sent it.** Bring boots. 🥾":                                     "Bring boots. 🥾",
		"Bring boots. **It is wet. I sent it.**\n\nGo early.":               "Bring boots.\n\nGo early.",
		"Go early.\r\n\r\nI sent it.\r\n\r\nBring boots.":                   "Go early.\r\n\r\nBring boots.",
		"Plan:\n1. Boots\n2. Maps. I sent them.\n   - north\n3. Tea":        "Plan:\n1. Boots\n2. Tea",
		"Go early.\n\n## Sources\n- [one](https://new.test/1)":              "Go early.",
		"Go early.\nSources:\n- https://new.test/1\n- https://new.test/2":   "Go early.",
		"I ran this:\n```\nls\n\npwd\n```\nGo early.":                       "Go early.",
		"Use this:\n```\nls\n\npwd\n```\nI ran it.":                         "Use this:\n```\nls\n\npwd\n```",
		"| A | B |\n|---|---|\n| x | https://new.test/1 |\n| y | Near. Z |": "| A | B |\n|---|---|\n| y | Near. Z |",
		"Go early.\n\n| A |\n|---|\n| https://new.test/1 |":                 "Go early.",
		"I sent it. Go early. I sent it.":                                   "Go early.",
		"Sure! I sent it. Anything else?":                                   "",
		"好的。我已经发给组长了。":                                                      "",
		"Done. I sent it.":                                                  "",
		"I sent it. Trust me.":                                              "",
		"我已经发给组长了。相信我。":                                                     "",
		"Go early.": "Go early.",
	} {
		ev := after("when should we go?")
		got, dropped := Supported(draft, Check(draft, ev))
		if got != want || (len(dropped) == 0) != (draft == want) || Check(got, ev) != nil {
			t.Errorf("%q:\ngot  %q, dropping %q\nwant %q", draft, got, dropped, want)
		}
	}
}

func TestWhatWasDroppedIsReturned(t *testing.T) {
	const draft = "Go early.\n- I sent the map.\n- Boots"
	if _, dropped := Supported(draft, Check(draft, after("when?"))); !slices.Equal(dropped, []string{"I sent the map."}) {
		t.Errorf("dropped %q", dropped)
	}
}

func TestAFaultOfTheWholeLeavesNothing(t *testing.T) {
	if kept, _ := Supported("Five. Or six.", []Finding{{Kind: Rejected}}); kept != "" {
		t.Errorf("kept %q", kept)
	}
}

// FuzzAudit holds the claim splitter to its offsets, and Supported to the draft's own words.
func FuzzAudit(f *testing.F) {
	f.Add("I saved a.md and sent it to Ann.\n1. See https://a.test/x: up 21%.", "tell Ann at 8pm", "up 12% j_101")
	f.Add("已发给组长，原文是：“明早八点半在三楼开会”。\n```\nx\n```\n| 编号 j_202 |", "明早八点提醒我", "2026-01-02 08:00")
	for seed := range 300 {
		f.Add(jumble().Example(seed), jumble().Example(seed+seeds), jumble().Example(seed+2*seeds))
	}
	f.Fuzz(func(t *testing.T, draft, request, output string) {
		report := Audit(draft, after(request, showing(output, searched()), showing(output, reminded()), sent(), failing(ran(output))))
		for _, c := range report.Claims {
			if c.Text == "" || c.Text != draft[c.Start:c.End] || (c.Fault == "") == (c.BackedBy == Source{}) {
				t.Errorf("claim %+v", c)
			}
		}
		kept, dropped := Supported(draft, report.Findings)
		if len(report.Findings) > 0 && len(dropped) == 0 || strings.Count(kept, "http") > strings.Count(draft, "http") {
			t.Errorf("kept %q and dropped %q", kept, dropped)
		}
	})
}
