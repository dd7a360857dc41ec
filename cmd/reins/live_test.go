package main

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
)

// TestARealModelUsesATool spends a few thousand tokens, so it runs only when
// OPENAI_MODEL names a model to spend them on.
func TestARealModelUsesATool(t *testing.T) {
	if os.Getenv("OPENAI_MODEL") == "" {
		t.Skip("set OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL to talk to a real model")
	}
	s, word := &site{TB: t, dir: t.TempDir()}, rand.Text()[:10]
	t.Log(s.chat("Save exactly this text to the file code.txt: " + word))
	out := s.chat("Read code.txt again with your tool, and tell me what it holds.")
	t.Log(out)
	s.contains("the answer", out, word)
	for i, tool := range []string{"write_file", "read_file"} {
		trail, used := s.trail(i+1), false
		for _, call := range trail.Calls {
			used = used || call.Tool == tool && call.Outcome == "ok" && strings.Contains(call.Args+call.Output, word)
		}
		if trail.Status != "done" || !used {
			t.Errorf("task %d: %s; %s used: %v; %s", i+1, trail.Status, tool, used, trail.Cause)
		}
	}
}
