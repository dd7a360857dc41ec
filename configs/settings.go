// Package configs holds what an operator can set and the defaults that ship in
// the binary. Settings are checked in full when loaded: a file with a mistake is
// refused, never replaced by defaults, and no error holds a secret.
package configs

import (
	"os"
	"time"

	"reins/internal/llm"
)

// Settings is everything that an operator can set, checked and with defaults filled in.
type Settings struct {
	Zone *time.Location
	Models
	Memory      Memory
	Channels    Channels
	Alerts      Alerts
	Search      Search
	Limits      Limits
	Approvals   Approvals
	Permissions []Permission
	Grants      []Grant
	MCP         MCP
	Schedules   Schedules
	Webhooks    []Webhook
	Egress      Egress
	Self        Self
	Web         Web
	Database    Database

	Repositories []Repository
}

// Search is the service behind web_search.
type Search struct {
	Provider string // empty for no search
	BaseURL  string // without a trailing slash; empty means the service's own address
	APIKey   string
}

// Egress names the private addresses that web_fetch may reach.
type Egress struct {
	Allow []string
}

// Web is the web console.
type Web struct {
	Listen string
	URL    string // where a proxy serves it, if one does

	MetricsToken string // if set, /metrics needs it
}

// UsualListen is the default of web.listen. Where it is taken, another port will do.
const UsualListen = "127.0.0.1:8765"

// Database says where the data is kept.
type Database struct {
	URL string // empty means SQLite in the data folder
}

// Source says where settings come from.
type Source struct {
	Path      string
	Data      string                      // the data folder, which may hold mcp.json
	Staged    string                      // if set, a file that is read as if it were at Path
	Draft     []byte                      // if not nil, a text that is read likewise
	Required  bool                        // the operator named the file, so its absence is an error
	Channels  []ChannelKind               // those whose tables the file may have
	LookupEnv func(string) (string, bool) // nil means the process's environment
}

// Need is the set of parts that a command is going to use. A part outside the
// set may be incomplete, so that a command runs without secrets it has no use for.
type Need int

// The parts that a command can need.
const (
	NeedModel    Need = 1 << iota // [model], [judge], and the tables of tools and gates
	NeedChannels                  // the channels' tables, [alerts], [web] and [[webhooks]]
	NeedData                      // a data folder, which is created if need be
	NeedSearch                    // [search], which NeedModel includes
)

// Load reads and checks the settings. Its error lists the problems one to a
// line, each with its file, line and key, and never holds a secret. A file with
// any problem yields no settings at all: a default could let everyone in.
func Load(src Source, needs Need) (Settings, error) {
	doc, err := readDocument(src)
	if err != nil {
		return Settings{}, err
	}
	if src.LookupEnv == nil {
		src.LookupEnv = os.LookupEnv
	}
	r := newReader(doc, src.LookupEnv)
	needModel, needChannels := needs&NeedModel != 0, needs&NeedChannels != 0

	var s Settings
	s.Zone = readZone(r.table(topLevel, true))
	s.Models = readModels(r, needModel)
	s.Channels = readChannels(r, src.Channels, needChannels)
	s.Alerts = readAlerts(r.table("alerts", needChannels))
	s.Search = readSearch(r.table("search", needModel || needs&NeedSearch != 0))
	s.Limits = readLimits(r.table("limits", true), s.Model.Prices != llm.Prices{})
	s.Memory = readMemory(r.table("memory", true))
	s.Approvals = readApprovals(r.table("approvals", true))
	s.Permissions = readEach(r, "permissions", needModel, readPermission)
	s.Grants = readEach(r, "grants", needModel, readGrant)
	s.MCP = readMCP(r.table("mcp", needModel), src)
	s.Schedules, s.Webhooks = readSchedules(r.table("schedules", true)), readWebhooks(r, needChannels)
	s.Repositories = readRepositories(r, needModel)
	s.Egress = readEgress(r.table("egress", needModel))
	s.Self = readSelf(r.table("self", needModel), s.Repositories)
	s.Web = readWeb(r.table("web", needChannels))
	s.Database = readDatabase(r.table("database", true))

	r.refuseUnknownKeys()
	if err := r.err(); err != nil && r.modelless && len(r.problems) == 1 {
		return Settings{}, noModelError{err}
	} else if err != nil {
		return Settings{}, err
	}
	return s, nil
}
