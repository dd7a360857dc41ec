package verify

import (
	"strings"
	"testing"
)

func BenchmarkCheck(b *testing.B) {
	const link = "https://a.test/tides"
	page := showing(strings.Repeat("The tide turns twice a day, as the table shows. ", 170), fetched(link))
	for name, c := range map[string]struct {
		draft string
		ev    Evidence
	}{
		"english": {strings.Repeat("The moon pulls the sea towards it, so the water rises twice a day. ", 6), after("why are there tides?")},
		"chinese": {strings.Repeat("月球的引力牵动海水，所以海面每天会有两次涨落。", 8), after("为什么有潮汐")},
		"claims and a link": {
			"I read the page and saved a summary to tides.md. High tide is at 14:05. Source: " + link,
			after("save a summary of "+link, page, wrote("tides.md")),
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if found := Check(c.draft, c.ev); found != nil {
					b.Fatal(found)
				}
			}
		})
	}
}
