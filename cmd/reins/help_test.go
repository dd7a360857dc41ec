package main

import (
	"testing"

	"reins/internal/standin"
)

func TestWrongArgumentsAreAnsweredWithTheUsage(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.contains("too few", s.refused("backup"), "missing", "reins backup FILE")
	s.contains("too many", s.refused("tasks", "show", "1", "2"), `"2"`, "reins tasks show ID")
	s.contains("a misspelt command", s.refused("tasks", "shwo"), `"shwo"`, "reins tasks --help")
}
