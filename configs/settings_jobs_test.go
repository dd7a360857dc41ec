package configs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestDatesAndWebhooksAreReadOrRefusedWithTheirCause(t *testing.T) {
	read := func(text string) (Settings, error) {
		path := filepath.Join(t.TempDir(), "reins.toml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load(Source{Path: path, LookupEnv: func(string) (string, bool) { return "", false }}, NeedChannels)
	}
	const hook = "[[webhooks]]\nname = 'CI'\nsecret = '0123456789abcdef'\nchat = 'owner'\ntext = 'Explain'\n"
	s, err := read("[schedules]\nholidays = ['2028/1/1', '２０２８-02-28 .. 2028-03-01']\n" + hook)
	if got := fmt.Sprint(s.Schedules.Holidays, s.Webhooks, err); got != "[2028-01-01 2028-02-28 2028-02-29 2028-03-01] [{ci 0123456789abcdef owner Explain 30}] <nil>" {
		t.Error(got)
	}
	if !slices.Contains(s.Secrets(), "0123456789abcdef") {
		t.Error("a webhook's secret is not among the secrets")
	}
	for text, cause := range map[string]string{
		"[schedules]\nholidays = ['01/02/2028']":                            "entry 1 must be a date",
		"[schedules]\nholidays = ['2028-01-01..2029-01-01']":                "up to a month",
		"[schedules]\nholidays = ['2028-01-01']\nworkdays = ['2028-01-01']": "among the holidays too",
		hook + hook:                                    "an earlier webhook",
		strings.Replace(hook, "abcdef", "", 1):         "at least 16",
		strings.Replace(hook, "CI", "a/{b}", 1):        "letters, digits",
		strings.Replace(hook, "chat = 'owner'", "", 1): "needs the chat",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v, want %q", text, err, cause)
		}
	}
}
