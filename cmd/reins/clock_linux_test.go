package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
)

// followsShift points the patched time package at a file. It is mapped, since the scheduler too asks for the time, and may make no call.
const followsShift = `package main

import ("os"; "syscall"; "time"; "unsafe")

func init() {
	if file, err := os.Open(os.Getenv("CLOCK_SHIFT_FILE")); err == nil {
		shared, _ := syscall.Mmap(int(file.Fd()), 0, 8, syscall.PROT_READ, syscall.MAP_SHARED)
		time.Shift = (*int64)(unsafe.Pointer(&shared[0]))
	}
}
`

// withMovableClock puts on the PATH a reins whose wall clock can be shifted while its
// monotonic clock goes on, as when a clock is set or a laptop sleeps. The first build takes minutes.
func (s *site) withMovableClock() (shift func(time.Duration)) {
	goTool := func(args ...string) string {
		out, err := exec.CommandContext(s.Context(), "go", args...).CombinedOutput()
		if err != nil {
			s.Fatalf("%v: %s", err, out)
		}
		return strings.TrimSpace(string(out))
	}
	const reading = "sec, nsec, mono := runtimeNow()\n"
	original, bin := filepath.Join(goTool("env", "GOROOT"), "src", "time", "time.go"), s.TempDir()
	source, err := os.ReadFile(original)
	s.must(err)
	s.contains("the time package", string(source), reading)
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {
		original:   s.plant("clock/time.go", strings.Replace(string(source), reading, reading+"sec += *Shift\n", 1)+"\nvar Shift = new(int64)\n"),
		"shift.go": s.plant("clock/shift.go", followsShift),
	}})
	s.must(err)
	goTool("build", "-overlay", s.plant("clock/overlay.json", string(overlay)), "-o", bin, ".")

	file, err := os.OpenFile(s.plant("clock/shift", string(make([]byte, 8))), os.O_WRONLY, 0)
	s.must(err)
	s.Cleanup(func() { s.must(file.Close()) })
	s.Setenv("CLOCK_SHIFT_FILE", file.Name())
	s.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return func(by time.Duration) {
		_, err := file.WriteAt(binary.NativeEndian.AppendUint64(nil, uint64(by/time.Second)), 0)
		s.must(err)
	}
}

func BenchmarkFaultOfAClockThatJumpsWithinARun(b *testing.B) {
	const day, year = 24 * time.Hour, 365 * 24 * time.Hour
	for b.Loop() {
		release := make(chan struct{})
		s := startSite(b, planner(func(a ask) say {
			if request(a) == "slow" {
				return a.After(release, echoes(a))
			}
			return echoes(a)
		}), standin.Passes)
		shift := s.withMovableClock()
		s.configure("[limits]\nmember_tasks_per_hour = 1")
		bot := s.run()
		says := func(user, text string) { s.tell("D"+user, user, "", text) }
		hears := func(user, text string, times int) {
			s.Helper()
			for n := 1; strings.Count(s.postsIn("D"+user, n), text) < times; {
				n++
			}
		}
		says(ownerID, reminder("every 20h", "set before"))
		says("UA", reminder("0 8 * * *", "asked before"))
		says("UB", "slow")
		s.await(`SELECT 1 FROM approvals, schedules WHERE delivered_at > 0`)

		shift(year) // with a task in the middle of its call
		bot.log.Await("the clock has jumped forward")
		hears(ownerID, "Reminder (late", 1)
		hears("UA", "expired without the owner's answer", 1)
		close(release)
		hears("UB", "re: slow", 1)
		says(ownerID, reminder("every 20h", "set ahead"))
		says("UA", reminder("0 8 * * *", "asked ahead"))
		says("UB", "in a new hour")
		says("UB", "one too many")
		hears("UB", "re: in a new hour", 1)
		hears("UB", "your limit", 1)
		s.await(`SELECT 1 FROM approvals WHERE status = 'pending' AND delivered_at > 0 AND (SELECT count(*) FROM schedules) = 2`)

		shift(0)
		says("UC", "at once")
		hears("UC", "re: at once", 1)
		bot.log.Await("the clock has gone back")
		s.await(fmt.Sprint(`SELECT 1 FROM schedules WHERE due_at < `, time.Now().Add(day).UnixMilli()))

		shift(day)
		hears(ownerID, "set before", 2)
		hears(ownerID, "set ahead", 1)
		hears("UA", "expired without the owner's answer", 2)
		says("UB", "the next day")
		hears("UB", "re: the next day", 1)
		s.equal("the runs of a year and a day", strings.Count(s.postsIn("D"+ownerID, 1), "Reminder"), 3)
		s.equal("tasks that were begun twice", s.number(`SELECT count(*) FROM bot_tasks WHERE epoch > 1`), 0)
		bot.kill()
	}
}
