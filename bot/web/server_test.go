package web

import (
	"log/slog"
	"testing"

	"reins/configs"
)

func TestATakenPortGivesWayOnlyIfAnyWillDo(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	first, err := Listen("127.0.0.1:0", false, log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = first.Close() })
	if _, err := Listen(first.Addr().String(), false, log); err == nil {
		t.Error("a port that the owner named gave way")
	}
	second, err := Listen(first.Addr().String(), true, log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = second.Close() })
	if URLOf(second) == URLOf(first) || hostname(second.Addr().String()) != "127.0.0.1" {
		t.Errorf("%s gave way to %s", URLOf(first), URLOf(second))
	}
}

func TestOnlyHostsThatNoStrangerCanPointHereAreOurs(t *testing.T) {
	c := &Console{Settings: configs.Web{Listen: "nas.lan:8765", URL: "https://Reins.example.com"}}
	for host, want := range map[string]bool{
		"127.0.0.1:8765": true, "[::1]:8765": true, "LOCALHOST:9000": true, "nas.lan:8765": true, "reins.example.com": true,
		"": false, "example.com": false, "localhost.example.com": false, "127.0.0.1.example.com:8765": false, "a.reins.example.com": false,
	} {
		if c.isOurs(host) != want {
			t.Errorf("%q is ours: %v", host, !want)
		}
	}
}
