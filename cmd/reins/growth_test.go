package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/internal/standin"
)

// The tables of BenchmarkGrowth have entries between semicolons. In a command, "< FILE" is its input.
const (
	firstCommands = `memory import talk.jsonl; skills add offered; reflect`

	repeatedCommands = `version; completion bash; slack manifest; init --no-test --daily-cap 900000M; doctor; pair; console; reload;
		chat; chat < requests.txt; tasks list; tasks list --status failed; tasks list --all; tasks list --json; tasks show {task};
		stats; report yesterday; lessons list; lessons list --json; rules list; schedules list; context show slack:C1; context show --task {task};
		memory search --chat slack:C1 topic7; memory search --chat slack:C1 第七章的练习; memory search --chat slack:C1 --person U7;
		memory search --batch < queries.jsonl; memory export; skills list; skills check; mcp list; verify --no-judge records.jsonl`

	lastCommands = `demo; eval; verify records.jsonl; backup ../backup;
		memory erase --note {note}; memory erase --member slack:U7; memory erase --chat slack:C2`

	membersChatCommands = `more; answer {asking}: The third.; help; status; why; reminders; rules; retry; stop; forget me; remember me`

	ownersChatCommands = `help; status; reminders; pause {schedule}; resume {schedule}; cancel {schedule}; why {task}; retry {task};
		approve {request}; approve {request} always; undo {standing}; deny {request}; stop {request}; pause; resume;
		groups; disable slack:C3; enable slack:C3; announce slack:C3; allow dm <@U5>; disallow dm <@U5>; trust <@U5>; untrust <@U5>; mute <@U5>; unmute <@U5>;
		budget; budget slack:C1 800m; report; report yesterday; proposals; approve {proposal}; reword {proposal}: Be kind.; deny {proposal};
		rules; rules slack:C1; rule slack:C1: Be exact.; undo {rule}; lessons; lesson slack:C1: It guessed.; undo {lesson};
		instructions slack:C1: Be patient.; instructions slack:C1; erase note {note}; erase member <@U5>; erase group slack:C3;
		pair AAAA-BBBB-CCCC`

	weChatCommands = `login; detach W1; attach W2; attach`

	otherPages = `/room?in=group; /tasks?show=open; /tasks?show=caught; /tasks?show=failed; /tasks?show=cancelled; /tasks/{task}; /rules/{rule};
		/memory?chat=slack:C1; /memory?chat=slack:C1&q=topic7; /memory/{note}?chat=slack:C1; /reports?day=yesterday; /chats/one?chat=slack:C1;
		/healthz; /metrics`
)

func entries(table string) []string { return regexp.MustCompile(`;\s+`).Split(table, -1) }

// BenchmarkGrowth prints what each command, chat command and page costs at a usual size and at ten times that.
// A command that ends is measured in processor time, and the rest by the clock.
func BenchmarkGrowth(b *testing.B) {
	useBuiltBinary(b)
	usual, tenfold := timings{}, timings{}
	for b.Loop() {
		for scale, least := range map[int]timings{1: usual, 10: tenfold} {
			busyMonths{startSite(b, byNight(adjusts, func(brief) string { return "{}" }), standin.Passes), scale, least}.timeAll()
		}
	}
	fmt.Printf("%10s %10s %6s\n", "usual, ms", "10×, ms", "ratio")
	for _, what := range slices.Sorted(maps.Keys(usual)) {
		fmt.Printf("%10.1f %10.1f %6.1f  %s\n", usual[what], tenfold[what], tenfold[what]/usual[what], what)
	}
}

// timings holds the least that each thing took, in milliseconds.
type timings map[string]float64

func (t timings) add(what string, spent time.Duration) {
	t[what] = min(cmp.Or(t[what], math.MaxFloat64), spent.Seconds()*1000)
}

func (s busyMonths) timeAll() {
	s.plantFiles()
	s.plantRows()
	s.timeCommands(firstCommands)
	s.chat(sets("limits.workers", "40"))
	for range 3 {
		var started *process
		s.time("reins ", "run, until it listens", func(string) { started = s.run(); started.out.Await("Console: ") })
		started.kill()
	}
	bot := s.startUntil(s.Context(), "", "run")
	v := s.visit(bot)
	s.askLeave()
	pages := append(sections(), entries(otherPages)...)
	if !standin.OnPostgres() { // which refuses a change of the settings
		pages = append(pages, "/changes/{change}")
	}
	for range 3 {
		s.timeCommands(repeatedCommands)
		for _, path := range pages {
			s.time("page ", path, func(path string) { v.get(path) })
		}
	}
	for i := range 3 {
		channel, member := fmt.Sprint("C", i), fmt.Sprint("U1", i)
		s.converse(channel, member)
		s.timeChat("member: ", channel, member, membersChatCommands)
		s.timeChat("owner: ", "D0OWNER", ownerID, ownersChatCommands)
	}
	bot.kill()
	s.timeCommands(lastCommands)
	restored := s.TempDir()
	s.timeCommands("restore ../backup --to sqlite", "--data", restored)
	if standin.OnPostgres() {
		s.timeCommands("migrate", "--data", restored, "--to", standin.Server(s, s.TempDir()).URL)
	}
	w := s.inWeChatGroups()
	s.site = w.site
	s.timeCommands("unpair wechat")
	w.logInAfresh()
	w.toldOnSlack("W1")
	s.timeChat("owner: ", "D0OWNER", ownerID, weChatCommands)
}

func (s busyMonths) time(kind, entry string, do func(filled string)) {
	filled := s.fill(entry)
	began := time.Now()
	do(filled)
	s.least.add(kind+entry, time.Since(began))
}

// timeChat stops the clock at Slack's acknowledgement, which follows the commit of all that a command does.
func (s busyMonths) timeChat(kind, channel, user, table string) {
	for _, entry := range entries(table) {
		s.time(kind, entry, func(line string) { s.tell(channel, user, "", standin.Mention+" "+line) })
		s.equal("requests that read "+entry, s.count(`SELECT count(*) FROM bot_tasks WHERE request LIKE '`+strings.Fields(entry)[0]+`%'`), 0)
	}
}

func (s busyMonths) timeCommands(table string, flags ...string) {
	for _, entry := range entries(table) {
		line, input, _ := strings.Cut(s.fill(entry), " < ")
		cmd := exec.CommandContext(s.Context(), "reins", append(strings.Fields(line), flags...)...)
		cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "REINS_DATA="+s.dir)
		if input != "" {
			text, err := os.ReadFile(filepath.Join(s.dir, input))
			s.must(err)
			cmd.Stdin = bytes.NewReader(text)
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			s.Fatalf("reins %s: %v: %.2000s", line, err, out)
		}
		s.least.add("reins "+entry, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	}
}
