package configs

import (
	"os"
	"strings"
	"testing"
)

func FuzzSettings(f *testing.F) {
	example, err := os.ReadFile("reins.example.toml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(example)
	f.Add([]byte("timezone = 'utc'\n[model]\nname = 'm'\napi_key = '${KEY}'\nbase_url = 'http://a.example/v1'\nextra_body = {a = {b = [1, 2.5]}}\n[limits]\nworkers = 4"))
	f.Add([]byte("[[permissions]]\nverdict = 'ask'\n[schedules]\nholidays = ['2028-10-01..2028-10-07']\n[approvals]\nquiet_hours = '23:00-08:00'\n[egress]\nallow = ['10.0.0.0/8']"))
	f.Fuzz(func(t *testing.T, text []byte) {
		const secret = "sk-from-the-environment"
		s, err := Load(Source{Path: "reins.toml", Draft: append([]byte{}, text...), LookupEnv: variables{"KEY": secret}.lookup}, NeedSlack)
		if err == nil && (s.Zone == nil || s.Limits.Workers < 1) {
			t.Errorf("it loaded with the zone %v and %d workers", s.Zone, s.Limits.Workers)
		}
		if err != nil && (!strings.Contains(err.Error(), "reins.toml") || strings.Contains(err.Error(), secret)) {
			t.Errorf("the error names no file, or shows a secret: %v", err)
		}
	})
}
