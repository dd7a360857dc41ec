package verify

import (
	"fmt"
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

// BenchmarkLongLog makes every kind of search, and none of them ends early.
func BenchmarkLongLog(b *testing.B) {
	const line = "Ferry F1042 left at 08:15 with 312 people, up 12%: https://a.test/f/1042. 渡轮准时出发。\n"
	const draft = `I read the page and sent it to Ann. Up 77.7%, on F9999. She said "no boat has ever left late". https://b.test/x`
	for _, size := range []int{100_000, 1_000_000, 10_000_000} {
		for _, calls := range []int{1, size / 10_000} {
			ev := after("tell Ann the news")
			for range calls {
				ev.Calls = append(ev.Calls, showing(strings.Repeat(line, size/calls/len(line)), fetched("https://a.test/f")))
			}
			b.Run(fmt.Sprintf("%dKB in %d calls", size/1000, calls), func(b *testing.B) {
				b.SetBytes(int64(size))
				b.ReportAllocs()
				for b.Loop() {
					if found := Check(draft, ev); len(found) < 4 {
						b.Fatal(found)
					}
				}
			})
		}
	}
}
