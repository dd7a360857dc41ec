package search

import (
	"testing"
	"time"
)

func TestPeriodsAsPeopleWriteThem(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-10-14 2026-10-15": {"today", "今天", "这周三"},
		"2026-10-13 2026-10-14": {"Yesterday", "昨天", "昨晚", "last tuesday"},
		"2026-10-12 2026-10-13": {"前天", "two days ago", "两天前", "on Monday"},
		"2026-10-07 2026-10-08": {"上周三", "last wednesday"},
		"2026-10-11 2026-10-12": {"上周日", "3天前"},
		"2026-10-05 2026-10-12": {"last week", "上周", "上个星期", "a week ago"},
		"2026-10-11 2026-10-15": {"past 3 days", "最近三天"},
		"2026-09-01 2026-10-01": {"last month", "上个月", "9月", "九月", "September", "sep 2026", "2026-09", "2026年9月"},
		"2026-09-17 2026-09-18": {"9月17日", "９月１７号", "九月十七日", "2026-09-17", "2026/9/17", "17.09.2026", "17th September", "Sept. 17, 2026"},
		"2025-12-01 2026-01-01": {"December", "十二月", "去年12月"},
		"2025-01-01 2026-01-01": {"last year", "去年", "2025", "2025年"},
		"":                      {"", "2月30日", "13月", "soon", "2026-09-17 14:30", "tea today"},
	} {
		for _, text := range spellings {
			got := ""
			if from, to, ok := Period(text, noon()); ok {
				got = from.Format(time.DateOnly) + " " + to.Format(time.DateOnly)
			}
			if got != want {
				t.Errorf("%q is %q, want %q", text, got, want)
			}
		}
	}
}
