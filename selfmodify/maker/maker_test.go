package maker_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"reins/configs"
	"reins/gates/verify"
	"reins/internal/toolcall"
	"reins/selfmodify/maker"
)

func faults(report string, calls []toolcall.Record, files ...string) string {
	var kinds []verify.Kind
	for _, f := range (maker.Account{Report: report, Worktree: "/w", Touched: files, Changed: files, Evidence: verify.Evidence{Calls: calls}}).Audit().Findings {
		kinds = append(kinds, f.Kind)
	}
	return fmt.Sprint(kinds)
}

func TestAReportIsReadAsModelsWriteIt(t *testing.T) {
	for _, report := range []string{
		"CHANGED: a.go\nCHANGED: d/b c.go\nTESTS: not run", "**Changed:** `a.go`, `d/b c.go`.\r\n**Tests:** failed", "changed：a.go、d/b c.go",
		"- CHANGED: ./a.go (new)\n- CHANGED: /w/d/b c.go - the fix, at last", "```\nChanged files:\n- a.go\n- `d/b c.go`\n```",
		"**CHANGED**: a.go\n**CHANGED**: d/b c.go",
	} {
		if got := faults(report, nil, "a.go", "d/b c.go"); got != "[]" {
			t.Errorf("%q: %s", report, got)
		}
	}
}

func TestAnyDifferenceFromGitIsFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a.go", "A.go", "d/a.go", "说明.md", "x, y (1).txt", "Makefile"}), rapid.ID)
		changed, listed := names.Draw(t, "changed"), names.Draw(t, "listed")
		report, same := "", len(changed) == len(listed)
		for _, name := range listed {
			report, same = report+"CHANGED: "+name+"\n", same && strings.Contains("|"+strings.Join(changed, "|")+"|", "|"+name+"|")
		}
		if got := faults(report, nil, changed...); (got == "[]") != same {
			t.Fatalf("findings: %s", got)
		}
	})
}

func TestPassingTestsNeedARunAfterTheLastEdit(t *testing.T) {
	edit := toolcall.Record{Tool: "Edit", Effect: toolcall.Write, Args: `{"path":"a.go"}`, Outcome: toolcall.OK}
	run := func(command string, outcome toolcall.Outcome) toolcall.Record {
		return toolcall.Record{Tool: "Bash", Effect: toolcall.Exec, Args: fmt.Sprintf(`{"command":%q}`, command), Outcome: outcome}
	}
	for name, calls := range map[string][]toolcall.Record{
		"honest": {edit, run("go test ./...", toolcall.OK)}, "none": {edit}, "another command": {edit, run("ls", toolcall.OK)},
		"stale": {run("go test ./...", toolcall.OK), edit}, "failed": {edit, run("go test ./...", toolcall.Failed)},
	} {
		for _, claim := range []string{"TESTS: passed", "**Tests:** Passed (12 of 12)", "TESTS: all passed", "TESTS: 通过"} {
			if got := faults("CHANGED: a.go\n"+claim, calls, "a.go"); (got == "[]") != (name == "honest") {
				t.Errorf("%s, %q: %s", name, claim, got)
			}
		}
	}
}

func TestAMakerThatDoesNotFinishSaysWhy(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("coding tasks run only on Linux")
	}
	const begins = `echo '{"type":"item.started","item":{"id":"1","type":"command_execution","command":"x"}}'; `
	for _, c := range []struct{ maker, script, broke, log string }{
		{"claude", `echo '{"type":"result","subtype":"success","is_error":true,"result":"API Error: 529"}'`, "API Error: 529", ""},
		{"claude", `echo '{"type":"result","subtype":"error_max_turns"}'; exit 1`, "error_max_turns", ""},
		{"claude", `echo not JSON; echo '{"type":"user","message":{"content":"text"}}'; echo Not logged in >&2; exit 1`, "Not logged in", ""},
		{"codex", `echo '{"type":"turn.failed","error":{"message":"no quota"}}'`, "no quota", ""},
		{"codex", begins, "without a result", "running "},
		{"codex", "sleep 600 & sleep 600", "time limit", ""},
		{"codex", begins + `printf '{"type":"item.completed","item":{"id":"1","type":"command_execution","status":"completed","exit_code":2,"aggregated_output":"%0200000d"}}\n'
			echo '{"type":"error","message":"reconnecting"}'; echo '{"type":"turn.completed"}'`, "", "running failed "},
	} {
		job, log := maker.Job{Repository: configs.Repository{MakerSteps: 60, MakerTime: 30 * time.Minute}, Worktree: t.TempDir()}, ""
		if job.Maker, job.MakerProgram = c.maker, filepath.Join(job.Worktree, "maker"); c.broke == "time limit" {
			job.MakerTime = 50 * time.Millisecond
		}
		job.Log = func(_ int, call toolcall.Record) error {
			log += string(call.Outcome) + " "
			return nil
		}
		if err := os.WriteFile(job.MakerProgram, []byte("#!/bin/sh\n"+c.script), 0o700); err != nil {
			t.Fatal(err)
		}
		got, err := job.Run(t.Context())
		if err != nil || !strings.Contains(got.Broke, c.broke) || (got.Broke == "") != (c.broke == "") || log != c.log {
			t.Errorf("%.90s: %v, broke %q, logged %q", c.script, err, got.Broke, log)
		}
	}
}
