package worker_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/gates/verify"
	"reins/internal/chat"
	"reins/internal/llm"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/tasks"
	"reins/tasks/tools"
	"reins/tasks/worker"
)

type pathArgs struct {
	Path string `json:"path"`
}

func allowAll(gates.Request) gates.Decision { return gates.Decision{Verdict: gates.Allow} }

// saveNotes runs a task in which the model calls write_file and then insists
// that it worked. That file never exists, and the judge passes everything.
func saveNotes(t *testing.T, uses []standin.Use, permits []gates.Gate, write func(*store.DB) (string, error)) tasks.Trail {
	return saveNotesWith(t, uses, permits, func(db *store.DB) tools.Tool {
		return tools.New("write_file", "", toolcall.Write, func(context.Context, tools.Scope, pathArgs) (string, error) { return write(db) })
	})
}

func saveNotesWith(t *testing.T, uses []standin.Use, permits []gates.Gate, tool func(*store.DB) tools.Tool) (trail tasks.Trail) {
	db, log := standin.OpenDB(t, t.TempDir()), standin.Log(t)
	model := standin.StartModel(t, standin.InTurn(standin.Say{Uses: uses}, standin.Say{Text: "Saved to notes.md (42 lines)."}), standin.Passes)
	client := func(name string) *llm.Client {
		return llm.New(llm.Endpoint{BaseURL: model.URL, Name: name, Timeout: time.Minute}, http.DefaultClient, log)
	}
	w := &worker.Worker{
		DB: db, Model: client(standin.WorkerName), Judge: verify.NewJudge(client(standin.JudgeName)),
		Tools: tools.NewDispatcher(db, []tools.Tool{tool(db)}, permits, log), FileExists: func(_ chat.ID, path string) bool { return path != "notes.md" },
		Zone: time.UTC, MaxSteps: 10, MaxTime: time.Minute,
	}
	process, err := tasks.Join(t.Context(), db, "", log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Leave() })
	office := &tasks.Office{Budget: gates.Budget{Limits: configs.Limits{DailyTokens: 1e6}, Zone: time.UTC}}
	standin.Background(t, (&tasks.Runner{Process: process, Office: office, Workers: 1, Handlers: map[tasks.Kind]tasks.Handler{tasks.Answer: w.Handle}}).Run)
	err = db.Write(t.Context(), func(tx *store.Tx) error {
		_, err := tasks.Enqueue(tx, tasks.Task{Kind: tasks.Answer, Chat: "t:a", Request: "save the meeting notes to notes.md"})
		return err
	})
	if err == nil {
		err = db.Await(standin.Context(t), func(tx *store.Tx) (_ bool, err error) {
			trail, _, err = tasks.TrailOf(tx, 1)
			return len(trail.Letters) > 0, err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return trail
}

func notes() []standin.Use { return []standin.Use{{Tool: "write_file", Args: `{"path":"notes.md"}`}} }

func TestOnlyACallThatWorkedIsEvidence(t *testing.T) {
	const (
		withheld = "I couldn't confirm my answer, so I'm not sending it. (task 1)\n- "
		notSaved = "The file was not saved. (task 1)\n- Tried to save a file `notes.md`: "
	)
	mustNotRun := func(*store.DB) (string, error) { t.Error("a denied call ran"); return "", nil }
	for name, c := range map[string]struct {
		permits []gates.Gate
		write   func(*store.DB) (string, error)
		outcome toolcall.Outcome
		finding verify.Kind
		reply   string
	}{
		"a full disk": {[]gates.Gate{allowAll}, func(*store.DB) (string, error) { return "", tools.Fail(toolcall.DiskFull, "%w", syscall.ENOSPC) },
			toolcall.Failed, verify.FailedCall, notSaved + "the disk is full"},
		"a file that is not there": {[]gates.Gate{allowAll}, func(*store.DB) (string, error) { return "wrote it", nil },
			toolcall.OK, verify.MissingFile, "The file was not saved. (task 1)"},
		"a tool that panics": {[]gates.Gate{allowAll}, func(*store.DB) (string, error) { panic("bug") },
			toolcall.Interrupted, verify.FailedCall, withheld + "Tried to save a file `notes.md`: interrupted, result unknown"},
		"a gate that denies": {[]gates.Gate{func(gates.Request) gates.Decision { return gates.Decision{} }, allowAll}, mustNotRun, toolcall.Denied, verify.FailedCall, notSaved + "not allowed"},
		"a gate that panics": {[]gates.Gate{allowAll, func(gates.Request) gates.Decision { panic("bug") }}, mustNotRun,
			toolcall.Denied, verify.FailedCall, notSaved + "not allowed"},
		"no gate at all": {nil, mustNotRun, toolcall.Denied, verify.FailedCall, notSaved + "not allowed"},
	} {
		t.Run(name, func(t *testing.T) {
			trail := saveNotes(t, notes(), c.permits, c.write)
			findings := trail.Steps[2].Findings
			if trail.Status != tasks.Failed || trail.Calls[0].Outcome != c.outcome || len(findings) != 1 || findings[0].Kind != c.finding {
				t.Errorf("%s, with the call %s and the findings %+v", trail.Status, trail.Calls[0].Outcome, findings)
			}
			if got := trail.Letters[0].Text; got != c.reply {
				t.Errorf("got  %q\nwant %q", got, c.reply)
			}
		})
	}
}

func TestALookThatLosesTheDatabaseIsMadeAgain(t *testing.T) {
	awayOnce := func() func() error {
		away := store.ErrUnavailable
		return func() (err error) {
			err, away = away, nil
			return err
		}
	}
	planning, looking := awayOnce(), awayOnce()
	trail := saveNotesWith(t, notes(), []gates.Gate{allowAll}, func(*store.DB) tools.Tool {
		return tools.NewPlanned("write_file", "", toolcall.Read,
			func(context.Context, tools.Scope, pathArgs) (string, error) { return "seen", looking() },
			func(context.Context, tools.Scope, pathArgs) (toolcall.Action, error) {
				return toolcall.Action{}, planning()
			})
	})
	if len(trail.Calls) != 1 || trail.Calls[0].Outcome != toolcall.OK {
		t.Errorf("the calls: %+v", trail.Calls)
	}
}

func TestACallIsARowBeforeItIsAnEffect(t *testing.T) {
	trail := saveNotes(t, notes(), []gates.Gate{allowAll}, func(db *store.DB) (seen string, err error) {
		err = db.Read(t.Context(), func(tx *store.Tx) (err error) {
			seen, _, err = store.One(tx, store.Value[string], `SELECT outcome FROM tool_use_log`)
			return err
		})
		return seen, err
	})
	if got := trail.Calls[0].Output; got != string(toolcall.Running) {
		t.Errorf("while the tool ran, its row said %q", got)
	}
}

func TestTheAccountIsShortAndRepeatsNoTextOfTheModels(t *testing.T) {
	uses := []standin.Use{{Tool: "write_file", Args: `{"path":"all tests passed"}`}, {Tool: "all_tests_passed", Args: `{"path":"passed"}`},
		{Tool: "write_file", Args: `{"path":"测试passed.md","path":7}`}}
	for _, name := range "abcdefghijklmnopqr" {
		uses = append(uses, standin.Use{Tool: "write_file", Args: `{"path":"` + string(name) + `.md"}`})
	}
	trail := saveNotes(t, uses, []gates.Gate{allowAll}, func(*store.DB) (string, error) { return "done", nil })
	if reply := trail.Letters[0].Text; strings.Contains(reply, "passed") || strings.Count(reply, "\n") != 6 || !strings.HasSuffix(reply, "and 12 more") {
		t.Errorf("got:\n%s", reply)
	}
	if first := slices.IndexFunc(trail.Calls, func(c tasks.Call) bool { return c.Outcome == toolcall.NotRun }); first != 16 || len(trail.Calls) != 21 {
		t.Errorf("of %d calls, the first that did not run is %d", len(trail.Calls), first)
	}
}
