package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"reins/gates/sandbox"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/tools/page/pdftext"
)

// TestMain puts this binary on the PATH as reins, so tests run real processes.
func TestMain(m *testing.M) {
	sandbox.Enter()
	pdftext.Enter()
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // or each process would linger for a second
	_ = os.Setenv("REINS_LISTEN", "127.0.0.1:0") // or a test with settings of its own would take a real bot's port
	if filepath.Base(os.Args[0]) != "reins" {    // which speaks the language of the locale that a test gives it
		_ = os.Setenv("LC_ALL", "C")
	}
	// Most of these tests wait for a process, so more can run than there are cores. -parallel still overrides it.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	testscript.Main(m, map[string]func(){"reins": main})
}

const ownerID = "U0OWNER"

type (
	ask  = standin.Ask
	say  = standin.Say
	use  = standin.Use
	said = standin.Said
)

// site is a data folder with a model and a Slack workspace of its own.
type site struct {
	testing.TB
	dir   string
	model *standin.Model
	slack *standin.Slack
}

func newSite(t *testing.T, worker, judge standin.Script) *site {
	t.Parallel()
	return startSite(t, worker, judge)
}

func startSite(t testing.TB, worker, judge standin.Script) *site {
	s := &site{TB: t, dir: t.TempDir(), model: standin.StartModel(t, worker, judge), slack: standin.StartSlack(t)}
	s.configure("")
	return s
}

// configure rewrites the settings. Keys in extra that come before any header belong to [slack].
func (s *site) configure(extra string) {
	if !strings.Contains(extra, "[web]") {
		extra += "\n[web]\nlisten = '127.0.0.1:0'\n"
	}
	s.configureOnly(slackPlatform{s.slack}.settings() + extra)
}

// configureOnly rewrites the settings with no channel but those in rest.
func (s *site) configureOnly(rest string) {
	s.must(os.WriteFile(filepath.Join(s.dir, "reins.toml"), fmt.Appendf(nil, `
[model]
base_url = %q
name = %q
[judge]
name = %q
timeout_seconds = 600
%s`, s.model.URL, standin.WorkerName, standin.JudgeName, rest), 0o600))
	standin.PointSettings(s, s.dir)
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// process is a running reins command.
type process struct {
	*exec.Cmd
	out, log *standin.Output
	wait     func() error
}

func (s *site) start(input string, args ...string) *process {
	return s.startUntil(standin.Context(s), input, args...)
}

func (s *site) startUntil(ctx context.Context, input string, args ...string) *process {
	standin.PointSettings(s, s.dir)
	p := &process{Cmd: exec.CommandContext(ctx, "reins", append(args, "--data", s.dir)...)}
	p.out, p.log = standin.NewOutput(s), standin.NewOutput(s)
	p.Stdin, p.Stdout, p.Stderr, p.wait = strings.NewReader(input), p.out, p.log, sync.OnceValue(p.Wait)
	s.must(p.Start())
	s.Cleanup(func() {
		p.kill()
		if s.Failed() || strings.Contains(p.log.String(), "DATA RACE") {
			s.Errorf("the log of reins %v:\n%s", args, p.log)
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may have ended already
	_ = p.wait()
}

func (s *site) run() *process { return s.start("", "run") }

// reins runs a command to its end, and returns what it printed.
func (s *site) reins(input string, args ...string) (out, log string) {
	s.Helper()
	p := s.start(input, args...)
	s.must(p.wait())
	return p.out.String(), p.log.String()
}

func (s *site) chat(input string, args ...string) string {
	s.Helper()
	out, _ := s.reins(input, append([]string{"chat"}, args...)...)
	return out
}

// shown is a trail as `tasks show --json` gives it.
type shown struct {
	tasks.Task
	Steps []struct {
		Kind, Verdict string
		Findings      []struct{ Kind string }
		Usage         struct {
			Input int `json:"input_tokens"`
		}
	}
	Calls  []tasks.Call
	Outbox []tasks.Letter
}

func (s *site) trail(id int) (trail shown) {
	s.Helper()
	out, _ := s.reins("", "tasks", "show", fmt.Sprint(id), "--json")
	s.must(json.Unmarshal([]byte(out), &trail))
	return trail
}

func (t shown) outcomes() string {
	var outcomes []string
	for _, call := range t.Calls {
		outcomes = append(outcomes, string(call.Outcome))
	}
	return strings.Join(outcomes, " ")
}

// await returns once the running bot's database has a row for the query.
func (s *site) await(query string) {
	s.Helper()
	db := standin.OpenDB(s, s.dir)
	s.must(db.Await(standin.Context(s), func(tx *store.Tx) (bool, error) { return store.Exists(tx, query) }))
	s.must(db.Close())
}

// settled waits until no task or letter is open, but those that wait for `reins chat`, and returns all that was posted.
func (s *site) settled() []standin.Post {
	s.Helper()
	s.await(`SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM bot_tasks WHERE ended_at = 0 UNION ALL SELECT 1 FROM outbox WHERE ended_at = 0 AND channel <> 'terminal')`)
	return s.slack.Posts(0)
}

// tell has someone say something, and waits for the acknowledgement.
func (s *site) tell(channel, user, thread, text string) standin.Event {
	s.Helper()
	return s.slack.Acked(s.slack.Say(said{Channel: channel, User: user, Thread: thread, Text: text}))
}

func (s *site) mention(text string) standin.Event {
	s.Helper()
	return s.tell("C1", "UA", "", standin.Mention+" "+text)
}

func (s *site) wantPosts(want ...string) {
	s.Helper()
	var got []string
	for _, post := range s.settled() {
		got = append(got, post.Text)
	}
	s.equal("the posts", strings.Join(got, " | "), strings.Join(want, " | "))
}

func (s *site) equal(what string, got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (s *site) contains(what, text string, wants ...string) {
	s.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			s.Errorf("%s: no %q in:\n%s", what, want, text)
		}
	}
}

func (s *site) lacks(what, text string, unwanted ...string) {
	s.Helper()
	for _, bad := range unwanted {
		if strings.Contains(text, bad) {
			s.Errorf("%s: %q in:\n%s", what, bad, text)
		}
	}
}

// request is the last line of a conversation's newest message.
func request(a ask) string {
	text := a.Last().Content
	return text[strings.LastIndex(text, "\n")+1:]
}

func echoes(a ask) say { return say{Text: "re: " + request(a)} }
