package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
	"reins/internal/store"
)

// crowdedBot runs with 100,000 schedules of all kinds in 5,000 chats, none due for a day.
func crowdedBot(b *testing.B) (*site, *process) {
	s := startSite(b, echoes, standin.Passes)
	s.exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
		INSERT INTO schedules SELECT i, CASE i % 10 WHEN 0 THEN 'job' WHEN 5 THEN 'watch' ELSE 'reminder' END, 'active', 'slack:C0' || (i % 5000), FALSE, '',
			'U' || (i % 20000), 'name', 'en', 0, '0 9 * * *', 'Asia/Shanghai', $1 + i * 1000, '', 'reminder number ' || i, '', '{}', '{}' FROM n`,
		store.Time{Time: time.Now().Add(24 * time.Hour)})
	s.exec(`UPDATE numbers SET last = 100000`)
	bot := s.run()
	s.mention("warm up")
	s.settled()
	return s, bot
}

// BenchmarkSchedulesIdle reports the whole process's share of a core, from the kernel's count.
func BenchmarkSchedulesIdle(b *testing.B) {
	s, bot := crowdedBot(b)
	used := func() (total time.Duration) {
		threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", bot.Process.Pid))
		if err != nil {
			b.Skip("this needs Linux's /proc: ", err)
		}
		for _, thread := range threads {
			stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/schedstat", bot.Process.Pid, thread.Name()))
			s.must(err)
			nanos, err := strconv.ParseInt(strings.Fields(string(stat))[0], 10, 64)
			s.must(err)
			total += time.Duration(nanos)
		}
		return total
	}
	before := used()
	for b.Loop() {
		time.Sleep(30 * time.Second)
	}
	b.ReportMetric(100*float64(used()-before)/float64(b.Elapsed()), "%core")
}

// BenchmarkSchedulesDue reports how long after its time a reminder has reached Slack.
func BenchmarkSchedulesDue(b *testing.B) {
	s, _ := crowdedBot(b)
	var total, worst time.Duration
	for i := 0; b.Loop(); i++ {
		due := time.Now().Add(400*time.Millisecond + time.Duration(i*37%200)*time.Millisecond)
		s.exec(`UPDATE schedules SET due_at = $1 WHERE id = $2`, store.Time{Time: due}, 10*i+1)
		s.slack.Posts(i + 2)
		total, worst = total+time.Since(due), max(worst, time.Since(due))
	}
	b.ReportMetric(float64(total.Milliseconds())/float64(b.N), "ms-late")
	b.ReportMetric(float64(worst.Milliseconds()), "ms-late-worst")
}
