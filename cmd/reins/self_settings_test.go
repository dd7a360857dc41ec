package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"reins/internal/standin"
	"reins/internal/store"
	"reins/selfmodify/settings"
	"reins/selfmodify/swap"
)

// adjusts passes the probe, but as the models "missing" and "toolless". Asked who it is, it gives its name.
func adjusts(a ask) say {
	switch {
	case a.Model == "missing":
		return say{Status: 404, Text: "no model is called missing"}
	case strings.HasPrefix(request(a), "This is a test") && a.Model != "toolless":
		return calls("ready", `{"ok":true}`)
	case strings.HasPrefix(a.Last().Content, "queued as task"):
		return say{Text: "All right."}
	case strings.HasSuffix(request(a), "who?"):
		return say{Text: "model " + a.Model}
	}
	return obeys(a)
}

// sets takes keys and values in turn.
func sets(pairs ...string) string {
	var edits []settings.Edit
	for ; len(pairs) > 0; pairs = pairs[2:] {
		edits = append(edits, settings.Edit{Key: pairs[0], Value: pairs[1]})
	}
	args, _ := json.Marshal(map[string]any{"edits": edits})
	return "change_settings " + string(args)
}

func (s *site) settingsText() string {
	text, err := os.ReadFile(filepath.Join(s.dir, "reins.toml"))
	s.must(err)
	return string(text)
}

// live is a site whose bot is running, and whose owner is on Slack.
type live struct {
	*site
	program string
	bot     *process
	read    int // posts
}

const briefProbation = "[self]\nprobation_seconds = 1 # short\n"

func newLive(t *testing.T, extra string) *live {
	l := &live{site: newSite(t, adjusts, standin.Passes), program: "reins"}
	l.configure(extra)
	l.boot()
	return l
}

func (l *live) boot() {
	p := &process{Cmd: exec.Command(l.program, "run", "--data", l.dir), out: standin.NewOutput(l), log: standin.NewOutput(l)}
	p.Stdout, p.Stderr, p.wait = p.out, p.log, sync.OnceValue(p.Wait)
	l.must(p.Start())
	l.Cleanup(func() {
		if p.kill(); l.Failed() || strings.Contains(p.log.String(), "DATA RACE") {
			l.Errorf("the bot's log:\n%s", p.log)
		}
	})
	l.bot = p
}

func (l *live) dm(text string) { l.tell("D1", ownerID, "", text) }

// hears returns the next post that has some words.
func (l *live) hears(words string) string {
	l.Helper()
	for {
		l.read++
		text := l.slack.Posts(l.read)[l.read-1].Text
		if strings.Contains(text, words) {
			return text
		}
	}
}

func (l *live) approves() (asked string) {
	l.Helper()
	asked = l.hears("`approve ")
	l.dm(regexp.MustCompile(`approve \d+`).FindString(asked))
	return asked
}

// candidate waits until one has answered a probe.
func (l *live) candidate() *os.Process {
	l.Helper()
	l.await(`SELECT 1 FROM swaps WHERE status = 'on_trial' AND pong > 0`)
	pids := regexp.MustCompile(`probation has begun.* pid=(\d+)`).FindAllStringSubmatch(l.bot.log.String(), -1)
	pid, _ := strconv.Atoi(pids[len(pids)-1][1])
	child, err := os.FindProcess(pid)
	l.must(err)
	return child
}

func (l *live) usesModel(name string) {
	l.Helper()
	l.dm("who?")
	l.equal("the answer", l.hears("model "), "model "+name)
}

func TestTheOwnerSwitchesModelWhileTasksGoOnAndUndoesIt(t *testing.T) {
	standin.NeedSQLite(t, "nodes refuse a change of the settings")
	l := newLive(t, briefProbation)
	before, thinking := l.settingsText(), make(chan struct{})
	l.model.Rescript(func(a ask) say {
		if strings.HasSuffix(request(a), "slowly, who?") && a.Model == standin.WorkerName {
			close(thinking)
			return a.Hang()
		}
		return adjusts(a)
	}, standin.Passes)
	l.dm(sets("model.name", "better"))
	l.hears("Task 2 will check")
	l.await(`SELECT 1 FROM approvals`)
	l.mention("slowly, who?")
	<-thinking
	l.contains("the request", l.approves(), `model.name: "worker" → "better"`, "model answered a test call")
	l.hears("model better") // the running task, by the candidate
	child := l.candidate()
	l.hears("The new settings are in force. `undo 2`")
	l.equal("the file", l.settingsText(), strings.Replace(before, `"worker"`, `"better"`, 1))
	l.usesModel("better")
	l.equal("the candidate afterwards", child.Signal(syscall.Signal(0)), os.ErrProcessDone)

	l.dm("undo 2")
	l.hears("The new settings are in force")
	l.equal("the file after the undo", l.settingsText(), before)
	l.usesModel("worker")
	l.must(l.bot.Process.Signal(syscall.SIGTERM))
	l.must(l.bot.wait()) // so it has been one process throughout
	l.equal("the stops", strings.Count(l.bot.log.String(), "msg=stopped"), strings.Count(l.bot.log.String(), "msg=started"))
}

func TestSettingsThatFailProbationAreNeverInstalled(t *testing.T) {
	standin.NeedSQLite(t, "nodes refuse a change of the settings")
	for name, c := range map[string]struct {
		upset func(*live)
		told  string
	}{
		"it crashes": {func(l *live) { l.must(l.candidate().Kill()) }, "reins ended during the trial"},
		"it hangs": {func(l *live) {
			l.must(exec.CommandContext(l.Context(), "sh", "-c", fmt.Sprint("kill -STOP ", l.candidate().Pid)).Run())
		}, "did not answer its probe"},
		"all is killed": {func(l *live) { l.candidate(); l.bot.kill(); l.boot() }, "cut short"},
		"it is stopped": {func(l *live) { l.candidate(); l.dm("stop 2") }, "Stopped"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLive(t, "[self]\nprobation_seconds = 600\npatience_seconds = 5")
			before := l.settingsText()
			l.dm(sets("model.name", "better"))
			l.approves()
			c.upset(l)
			l.slack.Say(said{Channel: "C1", User: "UA", Text: standin.Mention + " meanwhile"})
			l.await(`SELECT 1 FROM swaps WHERE status = 'rolled_back'`)
			l.hears(c.told)
			l.usesModel("worker")
			l.equal("the file", l.settingsText(), before)
			answers := slices.DeleteFunc(l.settled(), func(p standin.Post) bool { return p.Text != "re: meanwhile" })
			l.equal("the answers to what came meanwhile", len(answers), 1)
		})
	}
}

func TestAKillBeforeProbationOrAfterTheRenameLosesNothing(t *testing.T) {
	standin.NeedSQLite(t, "nodes refuse a change of the settings")
	for _, installed := range []bool{false, true} {
		t.Run(fmt.Sprint("installed ", installed), func(t *testing.T) {
			l := newLive(t, "[self]\nprobation_seconds = 600")
			l.dm(sets("model.name", "better", "self.probation_seconds", "1"))
			l.approves()
			l.candidate()
			l.bot.kill()
			// Neither moment lasts long enough to aim a kill at, so what each leaves is made from this one.
			if installed {
				l.must(swap.Copy(filepath.Join(l.dir, "self", "2-1.settings"), filepath.Join(l.dir, "reins.toml"), 0o600))
			} else {
				l.must(standin.OpenDB(l, l.dir).Write(t.Context(), func(tx *store.Tx) error { return tx.Exec(`UPDATE swaps SET status = 'pending', ping = 0, pong = 0`) }))
			}
			if l.boot(); installed {
				l.hears("The new settings are in force")
			} else {
				l.candidate()
			}
			l.usesModel("better")
		})
	}
}

func TestSettingsThatCannotWorkAreRefusedWithTheCause(t *testing.T) {
	standin.NeedSQLite(t, "nodes refuse a change of the settings")
	s := newSite(t, adjusts, standin.Passes)
	before := s.settingsText()
	s.contains("a misspelt key", s.chat(sets("model.nmae", "x")), "nothing was changed", `did you mean "name"`)
	s.contains("a second key in a value", s.chat(sets("limits.workers", "2\n[judge]\nenabled = false")), "must be a whole number")
	s.contains("an unknown model", s.chat(sets("model.name", "missing")), "failed its test call", "no model is called missing")
	s.contains("a model without tools", s.chat(sets("model.name", "toolless")), "did not call the tool")
	s.contains("a member", s.chat(sets("judge.enabled", "false"), "--as", "ann"), "for the owner alone")
	s.contains("a member's reading", s.chat("read_settings {}", "--as", "ann"), "for the owner alone")
	s.contains("a group", s.chat("@reins "+sets("judge.enabled", "false"), "--room", "study"), "direct message")
	s.contains("a file tool", s.chat(`write_file {"path":"../../../reins.toml","content":"x"}`), "Result")
	s.lacks("the listing", s.chat("read_settings {}"), "xoxb-test")
	// It loads, and only a start finds the fault.
	s.contains("a rule for no tool", shop{site: s}.approve(s.chat(sets("permissions[1].tool", "nope", "permissions[1].verdict", "deny"))), "The old settings stay in force", `there is no tool "nope"`)
	s.equal("the file", s.settingsText(), before)
}

func TestAKeyGoesToANewAddressOnlyAfterTheOwnerHasSeenThat(t *testing.T) {
	standin.NeedSQLite(t, "nodes refuse a change of the settings")
	const key = "sk-live-0123456789"
	s := shop{site: newSite(t, adjusts, standin.Passes)}
	s.configure("[[permissions]]\nverdict = 'allow'")
	s.contains("a new key", s.approve(s.chat(sets("model.api_key", key))), "apply when reins next starts")
	other := standin.StartModel(t, adjusts, standin.Passes)
	asked := s.chat(sets("model.base_url", other.URL, "judge.api_key", "pasted-secret-42"))
	s.contains("the request", asked, "! model will send its key to "+strings.TrimSuffix(other.URL, "/v1"), "judge.api_key: (not set) → [secret]", "after your yes")
	s.lacks("the request", asked, key, "pasted-secret")
	s.equal("calls before the yes", len(other.Asks(standin.WorkerName, 0)), 0)
	s.approve(asked)
	s.equal("calls after it", len(other.Asks(standin.WorkerName, 0)), 1)

	s.contains("undoing the key alone", s.chat("undo 2"), "apply when reins next starts")
	s.lacks("the file", s.settingsText(), key)
	s.contains("the file", s.settingsText(), other.URL)
	s.contains("a second undo", s.chat("undo 2"), "no longer in force")
}

// BenchmarkSwapPause asks without a break all through a swap, and reports the longest wait for an answer.
func BenchmarkSwapPause(b *testing.B) {
	l := &live{site: startSite(b, adjusts, standin.Passes), program: "reins"}
	l.configure(briefProbation + noLimits)
	l.boot()
	var longest time.Duration
	for i := 0; b.Loop(); i++ {
		l.dm(sets("model.name", fmt.Sprint("m", i)))
		l.approves()
		for from := l.read; !strings.Contains(fmt.Sprint(l.slack.Posts(0)[from:]), "in force"); {
			began := time.Now()
			l.slack.Say(said{Channel: "D1", User: ownerID, Text: "ping"})
			l.hears("re: ping")
			longest = max(longest, time.Since(began))
		}
	}
	b.ReportMetric(float64(longest.Milliseconds()), "longest-ms")
}
