package configs

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The makers of a change.
const (
	OwnMaker    = "reins"
	ClaudeMaker = "claude"
	CodexMaker  = "codex"
)

// The ways in which an approved change lands.
const (
	ByMerge       = "merge"
	ByPush        = "push"
	ByPullRequest = "pull_request"
)

const defaultCheckTime, defaultMakingSteps = 10 * time.Minute, 60

// Repository is a git checkout in which coding tasks may work.
type Repository struct {
	Name, Path string
	Branch     string // empty: the one that is checked out when a task starts
	Land       string

	// Shell lines. Build, Lint and Test have defaults in a Go module.
	Setup, Build, Lint, Test, Deploy, Smoke string

	CheckFiles      []string // that define the checks; empty: those that the commands run
	Network         []string // the commands, by key, that get it; or "maker"
	Folders         []string // read-only
	Env             []Variable
	DeployVariables []Variable
	Cache           string // empty: in the user's cache folder
	CheckTime       time.Duration

	Maker, MakerProgram, MakerModel string
	MakerVariables                  []Variable
	MakerSteps                      int
	MakerTime                       time.Duration
}

// defaultRepository has every default.
func defaultRepository(name, path string) Repository {
	return Repository{
		Name: name, Path: path, Land: ByMerge, CheckTime: defaultCheckTime,
		Maker: OwnMaker, MakerSteps: defaultMakingSteps, MakerTime: 3 * defaultCheckTime,
	}
}

func readRepositories(r *reader, needed bool) []Repository {
	taken := map[string]bool{}
	return readEach(r, "repositories", needed, func(t table) Repository {
		repo := readRepository(t)
		if name := strings.ToLower(repo.Name); taken[name] {
			t.refuse("name", "is that of an earlier repository")
		} else {
			taken[name] = true
		}
		return repo
	})
}

func readRepository(t table) Repository {
	path := t.text("path", "")
	r := defaultRepository(t.text("name", filepath.Base(path)), path)
	r.Branch, r.Land = t.text("branch", ""), t.oneOf("land", ByMerge, ByPush, ByPullRequest)
	r.Setup, r.Deploy, r.Smoke = t.shellLine("setup"), t.shellLine("deploy"), t.shellLine("smoke")
	r.Build, r.Lint, r.Test = t.shellLine("build"), t.shellLine("lint"), t.shellLine("test")
	r.CheckFiles, r.Folders, r.Cache = t.list("check_files"), readFolders(t, "folders"), t.text("cache", "")
	r.DeployVariables, r.CheckTime = readVariables(t, "deploy_variables"), t.seconds("check_seconds", r.CheckTime)
	r.Maker, r.MakerProgram, r.MakerModel = t.oneOf("maker", OwnMaker, ClaudeMaker, CodexMaker), t.text("maker_program", ""), t.text("maker_model", "")
	r.MakerVariables = readVariables(t, "maker_variables")
	r.MakerSteps, r.MakerTime = t.count("maker_steps", defaultMakingSteps), t.seconds("maker_seconds", r.MakerTime)

	if !filepath.IsAbs(r.Path) {
		t.refuse("path", "needs the absolute path of a git checkout; for your home folder, write ${HOME}")
	} else if !filepath.IsLocal(r.Name) || strings.ContainsAny(r.Name, `/\`) || r.Name == "." {
		t.refuse("name", `must be a plain name, such as "api"`)
	}
	if r.Cache != "" && !filepath.IsAbs(r.Cache) {
		t.refuse("cache", "must be an absolute path")
	}
	users := []string{"setup", "build", "lint", "test", "deploy", "smoke", "maker"}
	for i, user := range t.list("network") {
		if r.Network = append(r.Network, strings.ToLower(user)); !slices.Contains(users, r.Network[i]) {
			t.refuse("network", "entry %d must be one of %s", i+1, strings.Join(users, ", "))
		}
	}
	for i, entry := range t.list("env") {
		name, value, found := strings.Cut(entry, "=")
		if r.Env = append(r.Env, Variable{name, value}); !found || !isVariableName(name) {
			t.refuse("env", `entry %d must be written as "NAME=value"`, i+1)
		}
	}
	return r
}

// shellLine leaves ${NAME} to the shell, so that no secret is put into a command's text.
func (t table) shellLine(name string) string {
	line, _ := lookup[string](t, name, "a shell command in quotes")
	return strings.TrimSpace(line)
}

// oneOf has the first choice for its default.
func (t table) oneOf(name string, choices ...string) string {
	choice := strings.ToLower(t.text(name, choices[0]))
	if !slices.Contains(choices, choice) {
		t.refuse(name, "must be one of %s", strings.Join(choices, ", "))
	}
	return choice
}

func (r Repository) secrets() (values []string) {
	for _, variable := range slices.Concat(r.DeployVariables, r.MakerVariables) {
		values = append(values, variable.Value)
	}
	return values
}
