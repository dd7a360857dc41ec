package tasks

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/toolcall"
)

func TestACommandIsNamedOnlyByWordsThatAreNotTheModels(t *testing.T) {
	bin, gh := t.TempDir(), "gh"
	if runtime.GOOS == "windows" {
		gh += ".exe"
	}
	if err := os.WriteFile(filepath.Join(bin, gh), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	for command, want := range map[string]string{
		"make test":                         " `make test`",
		"gh issue edit 518 --add-label bug": " `gh issue … 518 …`",
		"cd api && gh pr list":              " `… gh …`",
		"cd api\ngh 1":                      " `… gh 1`",
		`gh "all the issues are 100 done"`:  " `gh …`",
		"gh 1 2 3 4 5":                      " `gh 1 2 3 …`",
		"gh 13800138000":                    " `gh …`",
		"everything_is_done 518":            "",
		filepath.Join(bin, gh):              "",
		"":                                  "",
	} {
		args, _ := json.Marshal(Arguments{Command: command})
		if got := target(toolcall.Record{Effect: toolcall.Exec, Args: string(args)}, []string{"label the issues, then make test"}); got != want {
			t.Errorf("%q is named %q, want %q", command, got, want)
		}
	}
}

func TestALedgerGivesEachVerbAndEachCountOnce(t *testing.T) {
	saves := func(path string, outcome toolcall.Outcome) toolcall.Record {
		return toolcall.Record{Effect: toolcall.Write, Args: `{"path":"` + path + `"}`, Outcome: outcome}
	}
	calls := []toolcall.Record{saves("a.md", toolcall.OK), saves("b.md", toolcall.OK), saves("c.md", toolcall.NotRun), saves("d.md", toolcall.NotRun)}
	const want = "\n- Done (2): save a file `a.md`, `b.md`\n- Not started (2): save a file"
	if got := ledger(configs.PhrasesIn(chat.English), calls, nil); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
