package configs

import (
	"fmt"
	"strings"
	"testing"
)

func wantProblem(t *testing.T, err error, fragments ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("accepted; want an error with %q", fragments)
	}
	for _, fragment := range fragments {
		if !strings.Contains(err.Error(), fragment) {
			t.Errorf("error lacks %q:\n%v", fragment, err)
		}
	}
}

func TestMistakesThatEveryCommandRefuses(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"[pager]\nalowed_groups = []", `reins.toml:2: pager.alowed_groups: unknown key; did you mean "allowed_groups"?`},
		{"\npager = {alowed_groups = []}", `:2: pager.alowed_groups: unknown key`},
		{"pager.Owner = 'U1'", `did you mean "owner"?`},
		{"[pagr]\nowner = 'U1'", `:1: pagr: unknown table; did you mean "pager"?`},
		{"[telegram]", "unknown table; known here: timezone, model, judge"},
		{"[pager]\nworkers = 1", "it belongs in [limits]"},
		{"[pager]\nwokers = 1", `did you mean "workers", which belongs in [limits]?`},
		{"api_key = 'SECRET'", "it belongs in [model] or in [judge] or in"},
		{"[limits]\ntimezone = 'UTC'", "it belongs at the top of the file"},
		{"[model.judge]\nname = 'a'", "it belongs under a header of its own, [judge]"},
		{`"model.name" = 'a'`, "unknown key"},
		{"['']\ntimezone = 'UTC'", "unknown table"},

		{"[[repositories]]\npath = 'api'", "needs the absolute path of a git checkout"},
		{"[[repositories]]\npath = '/a/api'\n[[repositories]]\npath = '/b/API'", "that of an earlier repository"},
		{"[[repositories]]\npath = '/api'\nname = '../x'", "must be a plain name"},
		{"[[repositories]]\npath = '/api'\nmaker = 'cursor'", "must be one of reins, claude, codex"},
		{"[[repositories]]\npath = '/api'\nnetwork = ['tests']", "entry 1 must be one of setup, build"},
		{"[[repositories]]\npath = '/api'\nenv = ['SECRET']", `must be written as "NAME=value"`},

		{"timezone = 'Asia/Shanghi'", `reins.toml:1: timezone: unknown time zone "Asia/Shanghi"; did you mean "Asia/Shanghai"?`},
		{"timezone = 'Asia/Beijing'", `did you mean "Asia/Shanghai"?`},
		{"timezone = 'Beijing'", `did you mean "Asia/Shanghai"?`},
		{"timezone = 'Asia-Shanghai'", `did you mean "Asia/Shanghai"?`},
		{"timezone = 'New York'", `did you mean "America/New_York"?`},
		{"timezone = 'UTC+8'", `"Etc/GMT-8"`},
		{"timezone = '-05:00'", `"Etc/GMT+5"`},
		{"timezone = 'PST'", "unknown time zone; write a region and city"},
		{"timezone = 'sk-SECRET-0123456789'", "unknown time zone"},
		{"timezone = '${ZONE}'", "timezone: the environment variable ZONE is not set"},
		{"database.url = 'postgres://a:SECRET@${HOST}'", "database.url: the environment variable HOST is not set"},
		{"model.api_key = '${KEY:-SECRET}'", `"${" must start a variable`},

		{"model = 'SECRET'", "model: must be a table, under the header [model]"},
		{"[[pager]]\nowner = 'U1'", "pager: must be a table"},
		{"model.api_key = ['SECRET']", "must be text in quotes"},
		{"model.stream = 'yes'", "must be true or false"},
		{"pager.allowed_groups = 'C1'", "must be a list"},
		{"egress.allow = [8080]", "must be a list"},
		{"limits.workers = '8'", "must be a whole number"},
		{"limits.workers = 0", "limits.workers: must be at least 1"},
		{"limits.daily_tokens = -1", "must be at least 1"},
		{"limits.daily_cost = 5", "needs input_price and output_price"},
		{"approvals.quiet_hours = 'night'", "must be two times of day"},
		{"[[permissions]]\ntool = 'run_command'", `must be "allow", "ask" or "deny"`},
		{"[[permissions]]\nverdict = 'allow'\n[[permissions]]\nverdict = 'allow'\nrol = 'owner'", `:5: permissions`},
		{"[permissions]\nverdict = 'deny'", "[[permissions]]"},
		{"[[grants]]\nchat = 'C1'\nfolders = ['src']", "must be an absolute path"},
		{"limits.task_seconds = 9_999_999_999_999", "must be at most"},

		{"model.base_url = 'api.example/v1'", "starts with http://"},
		{"judge.base_url = 'https://a:SECRET@bad host'", "starts with http://"},
		{"model.base_url = 'https://api.example/v1?key=SECRET'", "a path is added"},
		{"search.provider = 'google'", "unknown search provider"},
		{"search.api_key = 'SECRET'", "search.provider: is missing"},
		{"search.provider = 'searxng'", "search.base_url: searxng needs"},
		{"search.provider = 'tavily'", "search.api_key: tavily needs"},
		{"egress.allow = ['wiki', 'http://wiki']", "entry 2 must be host:port"},
		{"web.listen = '8765'", "must be host:port"},

		{"[model]\napi_key = “SECRET”", "reins.toml:2: not valid TOML: “ is a curly or full-width quote"},
		{"[model]\napi_key = \"SECRET”\n", "” is a curly or full-width quote"},
		{"[model]\napi_key ＝ 'SECRET'", "full-width equals sign"},
		{"【model】", "full-width bracket"},
		{"egress.allow = ['a'，'b']", "full-width comma"},
		{"timezone\u3000= 'UTC'", "U+3000 is a full-width"},
		{"model.api_key = SECRET", "put text in quotes"},
		{"model.api_key =\n", "no value"},
		{"model.api_key = \"SECRET", "unterminated"},
		{"[model]\napi_key = 'SECRET'\napi_key = 'SECRET'", ":3: not valid TOML: key api_key is already defined"},
		{"# \xc4\xe3\xba\xc3", "save it as UTF-8"},
		{"# settings\rtimezone = 'UTC'\r", "bare carriage return"},
		{"```toml\ntimezone = 'UTC'\n```", "Markdown code fence"},
		{strings.Repeat("a = 1\n", maxKeys+1), "too many keys"},
		{strings.Repeat("#", maxFileBytes+1), "larger than 1 MB"},
	} {
		t.Run(c.want, func(t *testing.T) {
			got, err := loadText(t, c.text, nil, 0)
			wantProblem(t, err, c.want)
			if strings.Contains(err.Error(), "SECRET") {
				t.Errorf("error shows a secret: %v", err)
			}
			wantSame(t, got, Settings{})
		})
	}
}

func TestGapsThatMatterOnlyWhenNeeded(t *testing.T) {
	const model = "model = {base_url = 'http://localhost', name = 'big'}\n"
	for _, c := range []struct {
		text  string
		env   variables
		needs Need
		want  []string
	}{
		{"", nil, NeedModel, []string{"no model configured", "export OPENAI_MODEL=", "reins.toml", "[model]"}},
		{"", variables{"OPENAI_API_KEY": "key"}, NeedModel, []string{"OPENAI_MODEL is not set"}},
		{"", variables{"OPENAI_MODEL": "big"}, NeedModel, []string{"nor OPENAI_BASE_URL is set"}},
		{"", variables{"OPENAI_BASE_URL": "localhost:80"}, NeedModel, []string{"OPENAI_BASE_URL must be"}},
		{"[model]", variables{"OPENAI_MODEL": "big"}, NeedModel, []string{":1: model.base_url: needs", "model.name: needs"}},
		{model + "judge.name = ''", nil, NeedModel, []string{":2: judge.name: needs"}},
	} {
		t.Run(c.want[0], func(t *testing.T) {
			_, err := loadText(t, c.text, c.env, c.needs)
			wantProblem(t, err, c.want...)
			mustLoadText(t, c.text, c.env, 0)
		})
	}
}

func TestEachProblemIsListedOnceInFileOrder(t *testing.T) {
	const text = "[limits]\nworkers = 0\n[pager]\nbot_tokn = 'a'\napp_token = '${APP}'\n[modle]\nname = 'big'"
	_, err := loadText(t, text, nil, NeedModel|NeedChannels)
	wantProblem(t, err)
	var keys []string
	for line := range strings.Lines(err.Error()) {
		keys = append(keys, strings.Split(line, ": ")[1])
	}
	wantSame(t, keys, []string{"limits.workers", "pager.bot_tokn", "pager.app_token", "modle"})
}

func TestALongListOfProblemsIsCut(t *testing.T) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "other_%d = 1\n", i)
	}
	_, err := loadText(t, text.String(), nil, 0)
	wantProblem(t, err, "and more problems")
	wantSame(t, strings.Count(err.Error(), "\n"), maxProblems)
}
