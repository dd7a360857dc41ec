package main

import (
	"strings"
	"testing"

	"reins/internal/chat"
)

func TestChatNamesLandWhereLiveChatsLook(t *testing.T) {
	long := strings.Repeat("x", 50)
	for want, names := range map[chat.ID][]string{
		"terminal:room/study":            {"study", " Study ", "ｓｔｕｄｙ", "terminal:room/Study", "terminal:study"},
		"terminal:room/gardeners":        {"GARDENERS"},
		"terminal:room/plan: b":          {"Plan: B"},
		"terminal:room/dm/owner":         {"dm/owner"},
		"terminal:dm/owner":              {"terminal:dm/owner"},
		"slack:C0123ABCD":                {"C0123ABCD", "slack:C0123ABCD", "Slack:c0123abcd"},
		"wechat:@@Ab":                    {"wechat:@@Ab"},
		chat.ID("terminal:room/" + long): {long},
		"":                               {"", " ", "a\nb", "terminal:room/"},
	} {
		for _, name := range names {
			if got, err := chatNamed(name); got != want || (err == nil) != (want != "") {
				t.Errorf("%q is %q, %v; want %q", name, got, err, want)
			}
		}
	}
}
