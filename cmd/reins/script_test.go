package main

import (
	"errors"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"reins/internal/standin"
)

// TestScripts plays testdata/*.txtar against a model that repeats each request.
func TestScripts(t *testing.T) {
	t.Parallel()
	model := standin.StartModel(t, func(a ask) say {
		if len(a.Tools) == 0 {
			return standin.Passes(a)
		}
		return echoes(a)
	}, nil)
	// `point FILE FOLDER` adds a data folder's database in this run to a settings file.
	commands := map[string]func(*testscript.TestScript, bool, []string){"point": func(ts *testscript.TestScript, _ bool, args []string) {
		standin.PointFile(t, ts.MkAbs(args[0]), ts.MkAbs(args[1]))
	}}
	holds := func(condition string) (bool, error) {
		if condition != "sqlite" {
			return false, errors.New("no such condition")
		}
		return !standin.OnPostgres(), nil
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: commands, Condition: holds, Setup: func(env *testscript.Env) error {
		env.Setenv("OPENAI_BASE_URL", model.URL)
		env.Setenv("OPENAI_API_KEY", "a-key")
		env.Setenv("OPENAI_MODEL", "a-model")
		env.Setenv("REINS_DATA", env.WorkDir+"/data")
		return nil
	}})
}
