package main

import (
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
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("OPENAI_BASE_URL", model.URL)
		env.Setenv("OPENAI_API_KEY", "a-key")
		env.Setenv("OPENAI_MODEL", "a-model")
		env.Setenv("REINS_DATA", env.WorkDir+"/data")
		return nil
	}})
}
