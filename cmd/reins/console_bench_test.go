package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
)

// BenchmarkMillion times every page and listing over a million tasks, at 10,000 a day in 500 chats. It needs 1 GB of disk.
func BenchmarkMillion(b *testing.B) {
	s := startSite(b, echoes, standin.Passes)
	s.configure("[memory]\ntrail_days = 365")
	s.plantHistory(1_000_000, 100, 500)
	s.chat("rule all: Name the right file.\n" + strings.Repeat("rule: Be brief.\n", 3))
	s.exec(`UPDATE bot_rules SET topic = 'wrong_target' WHERE chat = ''`)
	s.reins("", "memory", "search", "--chat", "slack:C7", "chapter")
	timeEach := func(do func(string), all ...string) {
		for _, one := range all {
			b.Run(strings.ReplaceAll(one, "/", "|"), func(b *testing.B) {
				var slowest time.Duration // which is the first, if that has a cache to fill
				for b.Loop() {
					began := time.Now()
					do(one)
					slowest = max(slowest, time.Since(began))
				}
				b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
			})
		}
	}
	timeEach(func(line string) { s.reins("", strings.Fields(line)...) }, "version", "tasks list", "tasks list --status failed", "tasks list --status cancelled",
		"tasks list --status waiting", "tasks list --json --last 100", "tasks show 500000", "lessons list", "rules list", "schedules list", "skills list", "stats", "stats --json",
		"report yesterday", "memory search --chat slack:C7 chapter 12")
	v := s.visit(s.run())
	timeEach(func(path string) { v.get(path) }, append(sections(), "/tasks?show=open", "/tasks?show=caught", "/tasks?show=failed", "/tasks?show=cancelled",
		"/tasks?before=500000", "/tasks/500000", fmt.Sprint("/rules/", s.number(`SELECT id FROM bot_rules WHERE chat = ''`)),
		"/memory?chat=slack:C7&q=chapter+12", "/reports?day=yesterday", "/chats/one?chat=slack:C7")...)
}
