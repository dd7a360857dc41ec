package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
)

// These time a real process against stand-ins that answer at once, so they
// show what reins itself adds: storing, queueing, checking and delivering.

const noLimits = "[limits]\nmember_tasks_per_hour = 1_000_000_000\ndaily_tokens = 1_000_000_000_000"

func warmBot(b *testing.B) (*site, *process) {
	s := startSite(b, standin.Always("The answer is 4."), standin.Passes)
	s.configure(noLimits)
	bot := s.run()
	s.mention("warm up")
	s.slack.Posts(1)
	return s, bot
}

// askInNewChannel stays clear of Slack's pace for one channel.
func (s *site) askInNewChannel(n int) {
	s.slack.Say(said{Channel: fmt.Sprint("C0", n), User: "UA", Text: standin.Mention + " what is 2+2?"})
}

// askAtOnce waits for the answers to n more mentions, and returns how many have been asked.
func (s *site) askAtOnce(asked, n int) int {
	for range n {
		asked++
		s.askInNewChannel(asked)
	}
	s.slack.Posts(asked)
	return asked
}

func BenchmarkSlackReply(b *testing.B) {
	s, _ := warmBot(b)
	asked := 1
	for b.Loop() {
		asked = s.askAtOnce(asked, 1)
	}
}

func BenchmarkSlackBurst(b *testing.B) {
	s, _ := warmBot(b)
	asked := 1
	for b.Loop() {
		asked = s.askAtOnce(asked, 1000)
	}
	b.ReportMetric(float64(asked-1)/b.Elapsed().Seconds(), "answers/s")
}

// BenchmarkRestart times from the launch that follows a kill until a waiting mention is answered.
func BenchmarkRestart(b *testing.B) {
	s, bot := warmBot(b)
	for asked := 1; b.Loop(); {
		b.StopTimer()
		s.settled()
		bot.kill()
		b.StartTimer()
		bot = s.run()
		asked = s.askAtOnce(asked, 1)
	}
}

// useBuiltBinary is for what the test's own binary would distort: it starts slower, and the test keeps its pages mapped.
func useBuiltBinary(b *testing.B) {
	bin := b.TempDir()
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", bin, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	b.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// BenchmarkIdle reports what a bot holds 5 seconds after its replies, and how long the next one then takes.
func BenchmarkIdle(b *testing.B) {
	useBuiltBinary(b)
	for _, burst := range []int{1, 1000} {
		b.Run(fmt.Sprint("after ", burst), func(b *testing.B) {
			s, bot := warmBot(b)
			asked := 1
			for b.Loop() {
				asked = s.askAtOnce(asked, burst)
				time.Sleep(5 * time.Second)
				reportMemory(b, bot)
				began := time.Now()
				asked = s.askAtOnce(asked, 1)
				b.ReportMetric(time.Since(began).Seconds()*1000, "next-reply-ms")
			}
		})
	}
}

func reportMemory(b *testing.B, bot *process) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", bot.Process.Pid))
	if err != nil {
		b.Skip("this needs Linux's /proc: ", err)
	}
	for _, kind := range []string{"Anon", "File"} {
		_, figure, _ := strings.Cut(string(status), "Rss"+kind+":")
		var kB float64
		if _, err := fmt.Sscan(figure, &kB); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(kB/1024, kind+"-MB")
	}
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
