package egress

import (
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
)

const publicIP = "93.184.215.14"

func TestOnlyPublicAddressesAreDialled(t *testing.T) {
	const refused = `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.255.0.9 168.63.129.16
		169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.8 192.0.2.1 192.88.99.1 192.168.1.1 198.19.0.1
		198.51.100.1 203.0.113.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
		:: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1
		2001:db8::1 2002:7f00:1:: 2002:c0a8:101::1 3fff::1 5f00::1 fc00::1 fd00::1 fe80::1 fec0::1 ff02::1
		fe80::1%eth0 2002:7f00:1::%eth0`
	const public = `1.1.1.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0 223.255.255.254
		2606:4700::1111 2001:4860::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1 2002:101:101::1`
	for list, want := range map[string]error{refused: ErrRefused, public: nil} {
		for ip := range strings.FieldsSeq(list) {
			for _, host := range []string{strings.Replace(ip, "%", "%25", 1), "site.test"} {
				network := &fakeNetwork{answers: map[string][]string{"site.test": {ip}}}
				dialled, err := network.get(t, "http://"+net.JoinHostPort(host, "80"))
				if !errors.Is(err, want) || (len(dialled) == 0) != (want != nil) {
					t.Errorf("%s as %s: dialled %v, error %v, want %v", ip, host, dialled, err, want)
				}
			}
		}
	}
}

func TestEveryConnectionIsChecked(t *testing.T) {
	once := []string{publicIP + ":80"}
	for name, test := range map[string]struct {
		url     string
		dialled []string
		err     error
	}{
		"redirect to a private name":    {"http://site.test/?to=http://inner.test/", once, ErrRefused},
		"redirect to a private address": {"http://site.test/?to=http://10.0.0.5/", once, ErrRefused},
		"redirect to another scheme":    {"http://site.test/?to=ftp://site.test/", once, ErrRefused},
		"answer that changes":           {"http://fickle.test/?to=/again", once, ErrRefused},
		"answer that is partly private": {"http://mixed.test/", once, nil},
		"https":                         {"https://inner.test/", nil, ErrRefused},
		"another scheme":                {"file:///notes.txt", nil, ErrRefused},
		"address written as a number":   {"http://2130706433/", nil, ErrRefused},
		"endless redirects":             {"http://site.test/loop", slices.Repeat(once, maxRedirects+1), ErrTooManyRedirects},
	} {
		t.Run(name, func(t *testing.T) {
			network := &fakeNetwork{answers: map[string][]string{
				"site.test": {publicIP}, "inner.test": {"10.9.9.9"}, "2130706433": {"127.0.0.1"},
				"fickle.test": {publicIP, "10.9.9.9"}, "mixed.test": {"10.9.9.9 " + publicIP},
			}}
			dialled, err := network.get(t, test.url)
			if !errors.Is(err, test.err) || !slices.Equal(dialled, test.dialled) {
				t.Errorf("dialled %v with error %v, want %v with %v", dialled, err, test.dialled, test.err)
			}
			if err != nil && strings.Contains(err.Error(), "10.9.9.9") {
				t.Errorf("the error shows a private address: %v", err)
			}
		})
	}
}

func TestASilentAddressGivesWayToTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := &fakeNetwork{silent: publicIP + ":80", answers: map[string][]string{"site.test": {"2606:4700::1 " + publicIP}}}
		dialled, err := network.get(t, "http://site.test/")
		if want := []string{publicIP + ":80", "[2606:4700::1]:80"}; err != nil || !slices.Equal(dialled, want) {
			t.Errorf("dialled %v with error %v, want %v", dialled, err, want)
		}
	})
}

func TestTheEnvironmentsProxyIsIgnored(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://proxy.test:3128")
	network := &fakeNetwork{answers: map[string][]string{"proxy.test": {publicIP}, "inner.test": {"10.0.0.5"}}}
	if dialled, err := network.get(t, "http://inner.test/"); !errors.Is(err, ErrRefused) || len(dialled) > 0 {
		t.Errorf("dialled %v with error %v, want a refusal", dialled, err)
	}
}

func TestAllowOpensExactlyWhatItNames(t *testing.T) {
	for _, test := range []struct{ entry, open, closed string }{
		{"10.0.0.5:8080", "10.0.0.5:8080 wiki.lan:8080 [::ffff:10.0.0.5]:8080", "10.0.0.5 10.0.0.6:8080 [64:ff9b::10.0.0.5]:8080"},
		{"10.0.0.5", "10.0.0.5 10.0.0.5:9", "10.0.0.6"},
		{"10.0.0.0/24", "10.0.0.200:9 wiki.lan", "10.0.1.1"},
		{"wiki.lan:80", "wiki.lan WIKI.lan.", "wiki.lan:81 10.0.0.5 sub.wiki.lan"},
		{" Wiki.LAN ", "wiki.lan:81", "sub.wiki.lan"},
		{"[fd00::1]:80", "[fd00::1]", "[fd00::1]:81 [fd00::2]"},
		{"fd00::1", "[fd00::1]:81", "[fd00::2]"},
		{"[fd00::1]", "[fd00::1]:81", "[fd00::2]"},
	} {
		for hosts, want := range map[string]error{test.open: nil, test.closed: ErrRefused} {
			for host := range strings.FieldsSeq(hosts) {
				network := &fakeNetwork{answers: map[string][]string{"wiki.lan": {"10.0.0.5"}, "sub.wiki.lan": {"10.0.0.5"}}}
				if _, err := network.get(t, "http://"+host, test.entry); !errors.Is(err, want) {
					t.Errorf("allow %q, get %s: error %v, want %v", test.entry, host, err, want)
				}
			}
		}
	}
}

func TestABadAllowEntryIsNamed(t *testing.T) {
	for _, entry := range []string{
		"", "*", "*.lan", ":80", "wiki.lan:", "wiki.lan:0", "wiki.lan:70000", "wiki.lan:http", "http://wiki.lan",
		"wiki.lan/docs", "wiki lan", "wiki..lan", "10.0.0.256", "10.0.0", "10.0.0.0/33", "10.0.0.0/8:80", "fe80::1%eth0",
	} {
		if _, err := New([]string{"ok.lan", entry}); err == nil || !strings.Contains(err.Error(), strconv.Quote(entry)) {
			t.Errorf("New(%q): error %v, want one that names the entry", entry, err)
		}
	}
}
