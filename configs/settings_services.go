package configs

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"
)

// SelfHostedSearch is the search service that needs an address. Each other needs a key.
const SelfHostedSearch = "searxng"

// SearchProviders lists the search services.
func SearchProviders() []string {
	return []string{"tavily", "brave", "bocha", "zhipu", SelfHostedSearch}
}

func readSearch(t table) Search {
	s := Search{
		Provider: strings.ToLower(t.text("provider", "")),
		BaseURL:  t.baseURL("base_url", ""),
		APIKey:   t.text("api_key", ""),
	}
	advice := "write one of " + strings.Join(SearchProviders(), ", ") + `, or "" for no search`
	switch _, given := t.reader.doc.values[key{t.name, "provider"}]; {
	case t.filled && !given:
		t.refuse("provider", "is missing; %s", advice)
	case s.Provider == "":
	case !slices.Contains(SearchProviders(), s.Provider):
		t.refuse("provider", "unknown search provider; %s", advice)
	case s.Provider == SelfHostedSearch && s.BaseURL == "":
		t.refuse("base_url", `%s needs its server's address, such as "http://127.0.0.1:8080"`, s.Provider)
	case s.Provider != SelfHostedSearch && s.APIKey == "":
		t.refuse("api_key", "%s needs an API key", s.Provider)
	}
	return s
}

// readEgress catches pasted URLs, while it can still name the line. Parsing the
// entries is left to the gate that enforces them.
func readEgress(t table) Egress {
	allow := t.list("allow")
	for i, entry := range allow {
		if entry == "" || strings.Contains(entry, "://") {
			t.refuse("allow", "entry %d must be host:port, a host, an IP address or a CIDR range, without http://", i+1)
		}
	}
	return Egress{Allow: allow}
}

func readWeb(t table) Web {
	fromEnv, _ := t.reader.lookupEnv("REINS_LISTEN") // for an image, whose settings file is the user's
	listen := t.text("listen", cmp.Or(strings.TrimSpace(fromEnv), UsualListen))
	_, port, err := net.SplitHostPort(listen)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		const advice = `must be host:port, such as "127.0.0.1:8765"`
		if listen != strings.TrimSpace(fromEnv) || listen == "" {
			t.refuse("listen", advice)
		} else if t.needed {
			t.reader.refuse(key{topLevel, t.name}, "REINS_LISTEN "+advice)
		}
	}
	public := t.baseURL("url", "")
	if strings.Count(public, "/") > len("//") {
		t.refuse("url", `must have no path, as in "https://reins.example.com"`)
	}
	return Web{Listen: listen, URL: public, MetricsToken: t.text("metrics_token", "")}
}

func readDatabase(t table) Database {
	address := t.text("url", "")
	if scheme, _, _ := strings.Cut(address, "://"); address != "" && scheme != "postgres" && scheme != "postgresql" {
		t.refuse("url", `must begin with "postgres://", or be empty for SQLite`)
	}
	return Database{URL: address}
}
