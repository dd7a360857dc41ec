package main

import (
	"os/exec"
	"strings"
	"testing"

	"reins/internal/standin"
)

func TestTheShellIsOfferedValuesTasksAndFiles(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	s.chat("one\ntwo")
	for typed, want := range map[string]string{ // after the colon, 0 is files, 16 folders, 4 nothing else, and 36 that in this order
		"run --log-level":     "debug info warn error :36",
		"run --data":          ":16",
		"demo --lang":         "en zh :36",
		"tasks list --status": "queued running waiting done failed cancelled :36",
		"tasks show":          "2 two 1 one :36",
		"memory import":       ":0",
		"unpair":              "slack wecom ilink wechat :36",
		"run":                 ":4",
	} {
		cmd := exec.CommandContext(standin.Context(t), "reins", append(strings.Fields("__complete "+typed), "")...)
		cmd.Env = append(cmd.Environ(), "REINS_DATA="+s.dir)
		out, err := cmd.Output()
		s.must(err)
		s.equal(typed, strings.Join(strings.Fields(string(out)), " "), want)
	}
}
