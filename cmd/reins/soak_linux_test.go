package main

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"reins/internal/standin"
)

var soakTasks = flag.Int("soak.tasks", 100_000, "how many requests the soak makes")

const soakRound, soakChats = 1000, 250

// gauge is a figure of /metrics that must stay flat.
type gauge struct {
	metric, unit string
	scale, slack float64 // the slack is in the unit
}

var soakGauges = []gauge{
	{"go_memstats_heap_alloc_bytes", "heap-MB", 1 << 20, 4},
	{"process_resident_memory_anon_bytes", "private-MB", 1 << 20, 8},
	{"go_goroutines", "goroutines", 1, 10},
	{"process_open_fds", "files", 1, 5},
}

// BenchmarkSoak keeps meeting new chats, threads and senders, so that whatever is kept for each would show.
func BenchmarkSoak(b *testing.B) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<html><title>A page</title><p>", strings.Repeat("Some words on "+r.URL.Path+". ", 40))
	}))
	b.Cleanup(page.Close)
	requests := []string{
		"hello N", "你好 N", "status of N?", "and N?", "do the tests of N pass?",
		`web_fetch {"url":"` + page.URL + `/N"}`, `write_file {"path":"notes.md","content":"N"}`,
		`remember {"text":"the code is N"}`, `recall {"query":"hello code"}`, `read_chat {}`,
	}
	s := startSite(b, runsErrands, standin.Passes)
	s.configure(fmt.Sprintf("%s\n[egress]\nallow = [%q]", noLimits, page.Listener.Addr()))
	bot, samples := s.startUntil(b.Context(), "", "run"), map[string][]float64{}
	for round := 0; b.Loop(); {
		for end := round + *soakTasks/soakRound; round < end; round++ {
			s.soak(round, requests)
			// The stand-ins have hung up, so the pools of idle connections, which fill by chance, do not count.
			s.sample(s.probe(bot, "/metrics"), samples)
		}
	}
	s.lacks("the log", bot.log.String(), "level=ERROR", "task failed")
	for _, g := range soakGauges {
		all := samples[g.metric]
		fifth := len(all) / 5 // the first fills the caches
		early, late := slices.Min(all[fifth:2*fifth]), slices.Min(all[len(all)-fifth:])
		b.Logf("%s: %.0f", g.unit, all)
		b.ReportMetric(early, "early-"+g.unit)
		if b.ReportMetric(late, "late-"+g.unit); late > early+g.slack {
			b.Errorf("%s grew from %.1f to %.1f", g.unit, early, late)
		}
	}
}

// soak makes a round of requests. In each chat some begin threads, and then others follow in them.
func (s *site) soak(round int, requests []string) {
	threads := make([]string, soakRound/2)
	for i := range soakRound {
		n, thread := round*soakRound+i, &threads[i%len(threads)]
		if i == len(threads) {
			s.slack.Posts(i)
		}
		text := strings.ReplaceAll(requests[(n+n/soakChats)%len(requests)], "N", strconv.Itoa(n))
		event := s.slack.Say(said{Channel: fmt.Sprint("C0", round*soakChats+i%soakChats), User: fmt.Sprint("U", n), Thread: *thread, Text: standin.Mention + " " + text})
		*thread = event.TS
	}
	s.slack.Posts(soakRound)
	s.settled()
	s.slack.Forget()
	s.model.Forget()
}

func (s *site) sample(metrics string, samples map[string][]float64) {
	for _, g := range soakGauges {
		match := regexp.MustCompile(`(?m)^` + g.metric + ` (\S+)`).FindStringSubmatch(metrics)
		if match == nil {
			s.Fatalf("no %s in:\n%s", g.metric, metrics)
		}
		value, err := strconv.ParseFloat(match[1], 64)
		s.must(err)
		samples[g.metric] = append(samples[g.metric], value/g.scale)
	}
}
