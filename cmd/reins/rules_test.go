package main

import (
	"fmt"
	"testing"

	"reins/internal/standin"
)

func TestARuleDemandsNoToolThatTheBotLacks(t *testing.T) {
	s := newSite(t, standin.Always("Fine."), standin.Passes)
	s.lacks("with no search", s.chat("rule: Always search first"), "Code enforces")
	s.equal("the next answer", s.chat("hello"), "reins: Fine.\n")

	s.configure(fmt.Sprintf("[search]\nprovider = 'searxng'\nbase_url = %q", s.model.URL))
	s.contains("with search", s.chat("rule: 回答前先搜索\nhello"), "Code enforces", "broke a rule")
	s.configure("")
	s.equal("once search has gone", s.chat("hello"), "reins: Fine.\n")
}
