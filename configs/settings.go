// Package configs holds what an operator can set and the defaults that ship in
// the binary. Settings are checked in full when loaded: a file with a mistake is
// refused, never replaced by defaults, and no error holds a secret.
package configs

import (
	"os"
	"time"
)

// Settings is everything that an operator can set, checked and with defaults filled in.
type Settings struct {
	Zone         *time.Location
	Model, Judge Model
	Slack        Slack
	Search       Search
	Limits       Limits
	Egress       Egress
	Web          Web
	Database     Database
}

// Model is one model behind an OpenAI-compatible endpoint.
type Model struct {
	BaseURL string // without a trailing slash
	APIKey  string // empty for servers that want none
	Name    string
	Stream  bool
	Timeout time.Duration // the longest silence within one call
}

// Slack is the bot's Slack app.
type Slack struct {
	BotToken      string
	AppToken      string
	Owner         string   // a member id; empty if no Slack account is the owner
	APIURL        string   // with a trailing slash
	AllowedGroups []string // channel ids; empty means every channel that the bot is in
}

// Configured reports whether there are tokens to connect with.
func (s Slack) Configured() bool { return s.BotToken != "" && s.AppToken != "" }

// Search is the service behind web_search.
type Search struct {
	Provider string // "searxng", "tavily", or empty for no search
	BaseURL  string // without a trailing slash; empty means Tavily's own address
	APIKey   string
}

// Limits caps work and spending. Every limit is positive.
type Limits struct {
	MemberTasksPerHour int
	DailyTokens        int64
	Workers            int
	TaskSteps          int
	TaskTime           time.Duration
}

// Egress names the private addresses that web_fetch may reach.
type Egress struct {
	Allow []string
}

// Web is the web console.
type Web struct {
	Listen string
}

// Database says where the data is kept.
type Database struct {
	URL string // empty means SQLite in the data folder
}

// Source says where settings come from.
type Source struct {
	Path      string
	Required  bool                        // the operator named the file, so its absence is an error
	LookupEnv func(string) (string, bool) // nil means the process's environment
}

// Need is the set of parts that a command is going to use. A part outside the
// set may be incomplete, so that a command runs without secrets it has no use for.
type Need int

// The parts that a command can need.
const (
	NeedModel Need = 1 << iota // [model], [judge], [search] and [egress]
	NeedSlack                  // [slack]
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
	needModel, needSlack := needs&NeedModel != 0, needs&NeedSlack != 0

	var s Settings
	s.Zone = readZone(r.table(topLevel, true))
	s.Model, s.Judge = readModels(r.table("model", needModel), r.table("judge", needModel))
	s.Slack = readSlack(r.table("slack", needSlack))
	s.Search = readSearch(r.table("search", needModel))
	s.Limits = readLimits(r.table("limits", true))
	s.Egress = readEgress(r.table("egress", needModel))
	s.Web = readWeb(r.table("web", false))
	s.Database.URL = r.table("database", true).text("url", "")

	r.refuseUnknownKeys()
	if err := r.err(); err != nil {
		return Settings{}, err
	}
	return s, nil
}
