package main

import (
	"fmt"
	"strings"
	"testing"

	"reins/internal/standin"
)

// These time a real process against stand-ins that answer at once, so they
// show what reins itself adds: storing, queueing, checking and delivering.

const noLimits = "[limits]\nmember_tasks_per_hour = 1_000_000_000\ndaily_tokens = 1_000_000_000_000"

func warmBot(b *testing.B) *site {
	s := startSite(b, standin.Always("The answer is 4."), standin.Passes)
	s.configure(noLimits)
	s.run()
	s.mention("warm up")
	s.slack.Posts(1)
	return s
}

// askInNewChannel stays clear of Slack's pace for one channel.
func (s *site) askInNewChannel(n int) {
	s.slack.Say(said{Channel: fmt.Sprint("C0", n), User: "UA", Text: standin.Mention + " what is 2+2?"})
}

func BenchmarkSlackReply(b *testing.B) {
	s, asked := warmBot(b), 1
	for b.Loop() {
		asked++
		s.askInNewChannel(asked)
		s.slack.Posts(asked)
	}
}

func BenchmarkSlackBurst(b *testing.B) {
	s, asked := warmBot(b), 1
	for b.Loop() {
		for range 1000 {
			asked++
			s.askInNewChannel(asked)
		}
		s.slack.Posts(asked)
	}
	b.ReportMetric(float64(asked-1)/b.Elapsed().Seconds(), "answers/s")
}

// BenchmarkChat includes starting and ending the process.
func BenchmarkChat(b *testing.B) {
	for _, lines := range []int{1, 1000} {
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			s := startSite(b, standin.Always("The answer is 4."), standin.Passes)
			s.configure(noLimits)
			for b.Loop() {
				s.equal("answers", strings.Count(s.chat(strings.Repeat("what is 2+2?\n", lines)), "is 4"), lines)
			}
		})
	}
}

// BenchmarkStop times from sending `stop` until the model's caller has hung up
// and the ledger is posted, with every worker busy.
func BenchmarkStop(b *testing.B) {
	const workers = 64
	hungUp := make(chan struct{}, workers)
	s := startSite(b, func(a ask) say {
		defer func() { hungUp <- struct{}{} }()
		return a.Hang()
	}, standin.Passes)
	s.configure(noLimits)
	s.run()
	for n := range workers - 1 {
		s.askInNewChannel(n)
	}
	for stopped := 0; b.Loop(); stopped++ {
		b.StopTimer()
		s.askInNewChannel(workers + stopped)
		s.model.Asks(standin.WorkerName, workers+stopped)
		b.StartTimer()
		s.slack.Say(said{Channel: fmt.Sprint("C0", workers+stopped), User: "UA", Text: standin.Mention + " stop"})
		<-hungUp
		s.slack.Posts(stopped + 1)
	}
}
