package configs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reins/internal/llm"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

type variables map[string]string

func (v variables) lookup(name string) (string, bool) {
	value, ok := v[name]
	return value, ok
}

func loadText(t *testing.T, text string, env variables, needs Need) (Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "reins.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(Source{Path: path, LookupEnv: env.lookup, Channels: []ChannelKind{{Name: "pager", Read: readPager}}}, needs)
}

func mustLoadText(t *testing.T, text string, env variables, needs Need) Settings {
	t.Helper()
	s, err := loadText(t, text, env, needs)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantSame[T any](t *testing.T, got, want T) {
	t.Helper()
	sameZone := cmp.Comparer(func(a, b *time.Location) bool { return a.String() == b.String() })
	if diff := cmp.Diff(want, got, sameZone, cmpopts.IgnoreFields(Settings{}, "Channels")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func modelAt(baseURL, apiKey, name string) Model {
	provider := llm.ProviderAt(baseURL)
	return Model{BaseURL: baseURL, APIKey: apiKey, Name: name, Stream: true, Timeout: 90 * time.Second, Window: 128_000, Provider: provider.Name, NoImages: provider.NoImages}
}

func onlyModel(m Model) Models {
	unnamed := m
	unnamed.Name = ""
	return Models{Model: m, Judge: m, Reflection: m, Transcription: unnamed}
}

func defaultSettings() Settings {
	return Settings{
		Zone:   time.Local,
		Models: onlyModel(modelAt("", "", "")),
		Alerts: Alerts{WebhookFormat: "slack", After: time.Minute},
		Limits: Limits{
			MemberTasksPerHour: 30, DailyTokens: 5_000_000, Currency: "$", OwnerReserve: 10, Workers: 64,
			TaskSteps: 20, TaskTime: 10 * time.Minute, CommandTime: 2 * time.Minute, CommandMemoryMB: 2048,
		},
		Approvals: Approvals{Life: 2 * time.Hour},
		MCP:       MCP{Timeout: time.Minute},
		Memory:    Memory{TrailDays: 90, ReflectAt: 3 * time.Hour, ReportAt: 8 * time.Hour, ReflectionTokens: 200_000},
		Schedules: Schedules{MemberLimit: 20},
		Self:      Self{Probation: 30 * time.Second, Patience: 15 * time.Second},
		Web:       Web{Listen: "127.0.0.1:8765"},
	}
}

const everyKey = `timezone = "UTC"
[model]
base_url = "https://models.example/v1/chat/completions/"
api_key = "${KEY}"  # ${NOT_SET} in a comment does not count
name = " big "
stream = false
timeout_seconds = 5
context_tokens = 8000
provider = "Moonshot"
api = "responses"
images = false
headers = {X-Title = "${PART}"}
extra_body = {top_p = 1}
proxy = "socks5://127.0.0.1:1080"
input_price = 2
cached_price = 0.2
output_price = 8.5
[judge]
enabled = false
base_url = "http://127.0.0.1:8081/v1/"
api_key = ""
name = "小"
stream = true
timeout_seconds = 6
input_price = 0.1
cached_price = 0.1
output_price = 0.3
[alerts]
webhook_url = "https://hooks.example/send?key=${PART}"
webhook_format = "WeCom"
after_seconds = 14
[search]
provider = "SearXNG"
base_url = "http://127.0.0.1:8080/"
api_key = "search"
[limits]
member_tasks_per_hour = 1_000_000
daily_tokens = 10_000_000_000
workers = 2
task_steps = 3
task_seconds = 4
chat_daily_tokens = 7
member_daily_tokens = 8
daily_cost = 9.5
currency = "¥"
owner_reserve_percent = 20
command_seconds = 11
command_memory_mb = 12
[memory]
keep_days = 90
reflect_at = "2:30"
report_at = "０９：００"
reflection_tokens = 5000
[approvals]
expire_minutes = 13
quiet_hours = "２３：３０ ～ 8"
[[permissions]]
role = "Member"
chat = "slack:C1"
tool = "run_command"
argument = "ls *"
verdict = "ALLOW"
[[grants]]
chat = "slack:C1"
folders = ["/a"]
writable_folders = ["/b"]
variables = ["PART"]
network = true
[schedules]
member_limit = 5
holidays = ["2028-01-01"]
workdays = ["2028-01-02"]
[[webhooks]]
name = "ci"
secret = "0123456789abcdef"
chat = "owner"
text = "Explain"
per_minute = 6
[egress]
allow = ["127.0.0.1:8080", "10.0.0.0/8"]
[web]
listen = "127.0.0.1:0"
[database]
url = "postgres://db.example/reins"
`

func TestEveryKeyLoadsHoweverTheFileWasSaved(t *testing.T) {
	models := onlyModel(Model{
		BaseURL: "https://models.example/v1", APIKey: `a"b$c${PART}`, Name: "big", Timeout: 5 * time.Second, Window: 8000, Prices: llm.Prices{Input: 2, Cached: 0.2, Output: 8.5},
		Provider: "kimi", API: llm.Responses, NoImages: true, Headers: map[string]string{"X-Title": "x"}, ExtraBody: `{"top_p":1}`, Proxy: "socks5://127.0.0.1:1080",
	})
	models.JudgeOff, models.Judge = true, Model{
		BaseURL: "http://127.0.0.1:8081/v1", Name: "小", Stream: true, Timeout: 6 * time.Second, Window: 128_000, Prices: llm.Prices{Input: 0.1, Cached: 0.1, Output: 0.3},
	}
	want := Settings{
		Zone:   time.UTC,
		Models: models,
		Memory: Memory{KeepDays: 90, TrailDays: 90, ReflectAt: 150 * time.Minute, ReportAt: 9 * time.Hour, ReflectionTokens: 5000},
		Alerts: Alerts{WebhookURL: "https://hooks.example/send?key=x", WebhookFormat: "wecom", After: 14 * time.Second},
		Search: Search{Provider: "searxng", BaseURL: "http://127.0.0.1:8080", APIKey: "search"},
		Limits: Limits{
			MemberTasksPerHour: 1e6, DailyTokens: 1e10, ChatDailyTokens: 7, MemberDailyTokens: 8, DailyCost: 9.5, Currency: "¥", OwnerReserve: 20,
			Workers: 2, TaskSteps: 3, TaskTime: 4 * time.Second, CommandTime: 11 * time.Second, CommandMemoryMB: 12,
		},
		Approvals:   Approvals{Life: 13 * time.Minute, QuietFrom: 23*time.Hour + 30*time.Minute, QuietUntil: 8 * time.Hour},
		MCP:         MCP{Timeout: time.Minute},
		Permissions: []Permission{{Role: "member", Chat: "slack:C1", Tool: "run_command", Argument: "ls *", Verdict: "allow"}},
		Grants:      []Grant{{Chat: "slack:C1", Folders: []string{"/a"}, WritableFolders: []string{"/b"}, Variables: []Variable{{"PART", "x"}}, Network: true}},
		Schedules:   Schedules{MemberLimit: 5, Holidays: []string{"2028-01-01"}, Workdays: []string{"2028-01-02"}},
		Webhooks:    []Webhook{{Name: "ci", Secret: "0123456789abcdef", Chat: "owner", Text: "Explain", PerMinute: 6}},
		Egress:      Egress{Allow: []string{"127.0.0.1:8080", "10.0.0.0/8"}},
		Self:        Self{Probation: 30 * time.Second, Patience: 15 * time.Second},
		Web:         Web{Listen: "127.0.0.1:0"},
		Database:    Database{URL: "postgres://db.example/reins"},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyKey)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":        everyKey,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"UTF-16":       utf16,
	} {
		t.Run(name, func(t *testing.T) {
			env := variables{"KEY": "a\"b$c${PART}\n", "PART": "x"}
			wantSame(t, mustLoadText(t, text, env, NeedModel|NeedChannels), want)
		})
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	prefix := ""
	for line := range strings.Lines(everyKey) {
		if name, _, isKey := strings.Cut(line, " = "); !isKey {
			prefix = strings.Trim(line, "[]\n") + "."
		} else if !strings.Contains(string(page), "`"+prefix+name+"`") {
			t.Errorf("docs/settings.md does not describe %s%s", prefix, name)
		}
	}
}

func TestOnlyAnOptionalSettingsFileMayBeAbsent(t *testing.T) {
	src := Source{Path: filepath.Join(t.TempDir(), "reins.toml"), LookupEnv: variables{}.lookup}
	got, err := Load(src, NeedChannels)
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, got, defaultSettings())

	_, err = Load(Source{Path: src.Path, Required: true}, 0)
	wantProblem(t, err, src.Path)

	if err := os.Symlink("nowhere", src.Path); err != nil {
		t.Fatal(err)
	}
	_, err = Load(src, 0)
	wantProblem(t, err, src.Path)
}

func TestModelFromTheEnvironment(t *testing.T) {
	hosted := variables{"OPENAI_API_KEY": "key", "OPENAI_MODEL": "big"}
	local := variables{"OPENAI_BASE_URL": "http://localhost:8080/v1/ ", "OPENAI_MODEL": "big"}

	got := mustLoadText(t, "judge.name = 'small'", hosted, NeedModel)
	wantSame(t, got.Model, modelAt("https://api.openai.com/v1", "key", "big"))
	wantSame(t, got.Judge, modelAt("https://api.openai.com/v1", "key", "small"))

	wantSame(t, mustLoadText(t, "", local, NeedModel).Model, modelAt("http://localhost:8080/v1", "", "big"))

	got = mustLoadText(t, "[model]\nbase_url = 'https://other.example'\nname = 'own'", hosted, NeedModel)
	wantSame(t, got.Model, modelAt("https://other.example", "", "own"))
}

func TestUnneededTablesMayLackTheirVariables(t *testing.T) {
	const text = `model = {base_url = "${URL}", name = "big"}
search = {provider = "tavily", api_key = "${SEARCH}"}
pager = {bot_token = "${BOT}", app_token = "${APP}", owner = "${OWNER}", allowed_groups = ["${GROUP}"]}`
	wantSame(t, mustLoadText(t, text, variables{"SEARCH": ""}, 0).Search.Provider, "tavily")

	env := variables{"URL": "http://localhost", "SEARCH": "key"}
	wantSame(t, mustLoadText(t, text, env, NeedModel).Channels.Configured().Names(), nil)

	_, err := loadText(t, text, env, NeedModel|NeedChannels)
	wantProblem(t, err, "reins.toml:3: pager.bot_token: the environment variable BOT is not set", "APP", "OWNER", "GROUP")
}

func TestZoneSpellings(t *testing.T) {
	for typed, want := range map[string]string{
		"america/new york": "America/New_York", "ASIA/SHANGHAI": "Asia/Shanghai", "utc": "UTC", "": "Local",
	} {
		if got := mustLoadText(t, "timezone = '"+typed+"'", nil, 0).Zone.String(); !strings.EqualFold(got, want) {
			t.Errorf("%q loads %s, want %s", typed, got, want)
		}
	}
}

func TestEverySuggestibleZoneLoads(t *testing.T) {
	for name := range strings.FieldsSeq(zoneNames) {
		if _, err := time.LoadLocation(name); err != nil {
			t.Error(err)
		}
	}
}

func TestTheJudgeInheritsTheKeyOnlyAtTheSameHost(t *testing.T) {
	env := variables{"OPENAI_BASE_URL": "https://a.example/v1", "OPENAI_API_KEY": "key", "OPENAI_MODEL": "big"}
	for text, want := range map[string]string{
		"judge.base_url = 'https://A.example:8443/beta'": "key",
		"judge.base_url = 'https://b.example/v1'":        "",
		"judge.base_url = 'http://a.example/v1'":         "",
		"model = {base_url = 'http://localhost:1', api_key = 'k', name = 'a'}\njudge.base_url = 'http://localhost:2'": "",
		"judge = {base_url = 'https://b.example/v1', api_key = 'own'}":                                                "own",
	} {
		wantSame(t, mustLoadText(t, text, env, NeedModel).Judge.APIKey, want)
	}
}

func TestAProvidersNameIsEnoughAndNothingOfOneGoesToAnother(t *testing.T) {
	got := mustLoadText(t, `[model]
provider = "DeepSeek"
api_key = "one"
name = "a"
headers = {X-Key = "one"}
[[fallback]]
name = "b"
[[fallback]]
provider = "ollama"
name = "c"`, nil, NeedModel)
	wantSame(t, []string{got.Fallbacks[0].BaseURL, got.Fallbacks[0].APIKey}, []string{"https://api.deepseek.com/v1", "one"})
	local := modelAt("http://localhost:11434/v1", "", "c")
	local.Window = 4096
	wantSame(t, got.Fallbacks[1], local)

	_, err := loadText(t, "[model]\nprovider = 'glm'\nname = 'a'\n[judge]\nprovider = 'qwen'\napi_key = 'k'\n[reflection]\nprovider = 'gpt'", nil, NeedModel)
	wantProblem(t, err, "glm needs a key", "judge.name", "unknown provider; write one of openai, deepseek")
}
