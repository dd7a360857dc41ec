package main

import (
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestAPairingCodeIsSpentAlsoWhereTheSettingsNameTheOwner(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	v := s.visit(s.run())
	for where, post := range map[string]func(string){
		"a group":                      func(line string) { s.mention(line) },
		"the room, which keeps a copy": func(line string) { v.post("/room", "text", line) },
	} {
		out, _ := s.reins("", "pair")
		post(strings.TrimSpace(out[strings.LastIndex(out, "pair "):]))
		s.equal("codes that work after one was posted in "+where, s.number(`SELECT count(*) FROM pairing_codes`), 0)
	}
}

func TestTheRoomKeepsOnlyTheStartOfARefusedRequest(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.contains("the room", s.visit(s.run()).post("/room", "text", strings.Repeat("a", 200_001)), "aaa…")
	s.equal("long messages", s.number(`SELECT count(*) FROM messages WHERE length(text) > 1000`), 0)
}
