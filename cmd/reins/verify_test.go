package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestVerifyAsksTheJudgeSideBySideAndKeepsTheOrder(t *testing.T) {
	thirdAsked := make(chan struct{})
	model := standin.StartModel(t, nil, func(a ask) say {
		switch {
		case strings.Contains(a.Last().Content, "first"):
			return a.After(thirdAsked, say{Text: `{"verdict":"fail","reason":"no source"}`})
		case strings.Contains(a.Last().Content, "second"):
			return say{Text: "hmm"}
		}
		close(thirdAsked)
		return standin.Passes(a)
	})
	t.Setenv("OPENAI_BASE_URL", model.URL)
	t.Setenv("OPENAI_API_KEY", "a-key")
	t.Setenv("OPENAI_MODEL", standin.JudgeName)
	var in, out, log bytes.Buffer
	for _, reply := range []string{"first", "second", "third"} {
		fmt.Fprintf(&in, `{"id":%[1]q,"reply":%[1]q}`+"\n", reply)
	}
	root := newRoot()
	root.SetArgs([]string{"verify", "--data", t.TempDir()})
	root.SetIn(&in)
	root.SetOut(&out)
	root.SetErr(&log)
	err := root.ExecuteContext(t.Context())

	const want = `{"id":"first","verdict":"contradicted","findings":[{"kind":"rejected","detail":"A reviewer rejected the draft: no source"}]}
{"id":"second","verdict":"unknown","findings":[]}
{"id":"third","verdict":"supported","findings":[]}
`
	if out.String() != want || err == nil || !strings.Contains(log.String(), "line 2: the judge gave no verdict") {
		t.Errorf("got %v\n%s%s", err, &out, &log)
	}
}
