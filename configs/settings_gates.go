package configs

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// maxWorkers is far above any use, and low enough that a slip cannot exhaust memory.
const maxWorkers = 100_000

// Limits caps work and spending.
type Limits struct {
	MemberTasksPerHour int
	DailyTokens        int64
	ChatDailyTokens    int64   // 0: a share of DailyTokens
	MemberDailyTokens  int64   // likewise
	DailyCost          float64 // 0: no cap on money
	Currency           string
	OwnerReserve       int // percent of a day's budget
	Workers            int
	TaskSteps          int
	TaskTime           time.Duration
	CommandTime        time.Duration
	CommandMemoryMB    int
}

func readLimits(t table, priced bool) Limits {
	l := Limits{
		MemberTasksPerHour: t.count("member_tasks_per_hour", 30),
		DailyTokens:        t.positive("daily_tokens", 5_000_000, math.MaxInt64),
		ChatDailyTokens:    t.positive("chat_daily_tokens", 0, math.MaxInt64),
		MemberDailyTokens:  t.positive("member_daily_tokens", 0, math.MaxInt64),
		DailyCost:          t.amount("daily_cost", 0),
		Currency:           t.text("currency", "$"),
		OwnerReserve:       int(t.positive("owner_reserve_percent", 10, 99)),
		Workers:            int(t.positive("workers", 64, maxWorkers)),
		TaskSteps:          t.count("task_steps", 20),
		TaskTime:           t.seconds("task_seconds", 10*time.Minute),
		CommandTime:        t.seconds("command_seconds", 2*time.Minute),
		CommandMemoryMB:    t.count("command_memory_mb", 2048),
	}
	if l.DailyCost > 0 && !priced {
		t.refuse("daily_cost", "needs input_price and output_price in [model], or nothing would count towards it")
	}
	if _, given := t.reader.doc.values[key{t.name, "daily_cost"}]; given && l.DailyCost == 0 {
		t.refuse("daily_cost", "must be above 0; leave it out for no cap")
	}
	return l
}

// Approvals says how the owner is asked.
type Approvals struct {
	Life time.Duration // from delivery
	// Quiet hours, as times since midnight. There are none if the two are equal.
	QuietFrom, QuietUntil time.Duration
}

func readApprovals(t table) Approvals {
	a := Approvals{Life: time.Duration(t.positive("expire_minutes", 120, 525_600)) * time.Minute}
	typed := width.Fold.String(t.text("quiet_hours", ""))
	if typed == "" {
		return a
	}
	from, until, _ := strings.Cut(strings.NewReplacer("–", "-", "—", "-", "~", "-", "到", "-", "至", "-", "to", "-").Replace(typed), "-")
	var fromOK, untilOK bool
	a.QuietFrom, fromOK = timeOfDay(from)
	if a.QuietUntil, untilOK = timeOfDay(until); !fromOK || !untilOK {
		t.refuse("quiet_hours", `must be two times of day, such as "23:00-08:00"`)
	}
	return a
}

// Permission is a rule that overrides the defaults. An empty field matches anything.
type Permission struct {
	Role, Chat, Tool string
	Argument         string // a pattern for the tool's main argument, in which * matches any text
	Verdict          string // allow, ask or deny
}

func readPermission(t table) Permission {
	p := Permission{
		Role: strings.ToLower(t.text("role", "")), Chat: t.text("chat", ""), Tool: strings.ToLower(t.text("tool", "")),
		Argument: t.text("argument", ""), Verdict: strings.ToLower(t.text("verdict", "")),
	}
	if !slices.Contains([]string{"", "owner", "trusted", "member"}, p.Role) {
		t.refuse("role", `must be "owner", "trusted" or "member"`)
	}
	if !slices.Contains([]string{"allow", "ask", "deny"}, p.Verdict) {
		t.refuse("verdict", `must be "allow", "ask" or "deny"`)
	}
	return p
}

// Grant is what one chat's commands get beyond its workspace.
type Grant struct {
	Chat                     string
	Folders, WritableFolders []string
	Variables                []Variable
	Network                  bool
}

// Variable is a variable of reins's own environment.
type Variable struct{ Name, Value string }

func readGrant(t table) Grant {
	g := Grant{Chat: t.text("chat", ""), Folders: readFolders(t, "folders"), WritableFolders: readFolders(t, "writable_folders"), Network: t.flag("network", false)}
	if g.Chat == "" {
		t.refuse("chat", `needs the chat that gets the grant, such as "slack:C012AB3CD"`)
	}
	g.Variables = readVariables(t, "variables")
	return g
}

func readVariables(t table, key string) (variables []Variable) {
	for i, name := range t.list(key) {
		value, set := t.reader.lookupEnv(name)
		if !set && t.needed {
			t.refuse(key, "entry %d must be the name of an environment variable that is set", i+1)
		}
		variables = append(variables, Variable{name, value})
	}
	return variables
}

func readFolders(t table, name string) []string {
	folders := t.list(name)
	for i, folder := range folders {
		if !filepath.IsAbs(folder) {
			t.refuse(name, "entry %d must be an absolute path; for your home folder, write ${HOME}", i+1)
		}
	}
	return folders
}
