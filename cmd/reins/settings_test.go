package main

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/bot/ilink"
	"reins/bot/slack"
	"reins/bot/wechat"
	"reins/bot/wecom"
	"reins/configs"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const exampleSettings = "../../configs/reins.example.toml"

func loadSettings(text string, env map[string]string, needs configs.Need) (configs.Settings, error) {
	return configs.Load(configs.Source{Path: "reins.toml", Draft: append([]byte{}, text...), Channels: channelKinds(), LookupEnv: func(name string) (string, bool) {
		value, set := env[name]
		return value, set
	}}, needs)
}

const everyChannelKey = `[slack]
bot_token = "bot-$1-${PART}${PART}"
app_token = "app"
owner = "u012ab"
allowed_groups = ["C1", " g0ab ", "CABCDEFGH"]
answer_outsiders = true
api_url = "http://a.example/api"
[wechat]
enabled = true
base_url = "http://b.example/"
sends_per_minute = 15
[wecom]
bot_id = "bot"
secret = "${PART}"
owner = "ZhangSan"
name = "@helper"
url = "ws://c.example"
[ilink]
enabled = true
base_url = "http://d.example"
cdn_url = "http://e.example/c2c"
`

func TestEachChannelReadsItsKeysOrHasItsDefaults(t *testing.T) {
	for text, want := range map[string]map[string]configs.ChannelSettings{
		"": {
			"slack":  slack.Settings{APIURL: "https://slack.com/api/"},
			"wechat": wechat.Settings{SendsPerMinute: 20},
			"wecom":  wecom.Settings{URL: "wss://openws.work.weixin.qq.com"},
			"ilink":  ilink.Settings{BaseURL: "https://ilinkai.weixin.qq.com", CDNURL: "https://novac2c.cdn.weixin.qq.com/c2c"},
		},
		everyChannelKey: {
			"slack": slack.Settings{
				BotToken: "bot-$1-xx", AppToken: "app", Owner: "U012AB", APIURL: "http://a.example/api/", AllowedGroups: []string{"C1", "G0AB", "CABCDEFGH"}, AnswerOutsiders: true,
			},
			"wechat": wechat.Settings{Enabled: true, BaseURL: "http://b.example", SendsPerMinute: 15},
			"wecom":  wecom.Settings{BotID: "bot", Secret: "x", Owner: "ZhangSan", Name: "helper", URL: "ws://c.example"},
			"ilink":  ilink.Settings{Enabled: true, BaseURL: "http://d.example", CDNURL: "http://e.example/c2c"},
		},
	} {
		s, err := loadSettings(text, map[string]string{"PART": "x"}, configs.NeedChannels)
		for name, settings := range want {
			if got, _ := s.Channels.Named(name); err != nil || !cmp.Equal(got.Settings, settings) || got.Settings.Configured() != (text != "") {
				t.Errorf("%s is %+v: %v", name, got.Settings, err)
			}
		}
		for _, secret := range []string{"bot-$1-xx", "app", "x"} {
			if text != "" && !slices.Contains(s.Secrets(), secret) {
				t.Errorf("%s would not be masked", secret)
			}
		}
	}
}

func TestEveryChannelKeyIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	table := ""
	for line := range strings.Lines(everyChannelKey) {
		if name, _, isKey := strings.Cut(line, " = "); !isKey {
			table = strings.Trim(line, "[]\n")
		} else if !strings.Contains(string(page), "`"+table+"."+name+"`") {
			t.Errorf("docs/settings.md does not describe %s.%s: %v", table, name, err)
		}
	}
}

func TestMistakesInAChannelsTable(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"slack.owner = '@me'", "Copy member ID"},
		{"slack.owner = 'user'", "Copy member ID"},
		{"slack.owner = 'xoxb-SECRET-1'", "Copy member ID"},
		{"slack.allowed_groups = ['C1', '#general']", "entry 2 must be a channel id"},
		{"slack.allowed_groups = ['general']", "About tab"},
		{"slack.allowed_groups = ['']", "entry 1 must be a channel id"},
	} {
		if _, err := loadSettings(c.text, nil, onlyLooks); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: %v", c.text, err)
		}
	}
}

func TestAGapInAChannelsTableStopsOnlyACommandThatConnects(t *testing.T) {
	for text, want := range map[string]string{
		"slack.bot_token = 'xoxb-1'":                           "slack.app_token: needs",
		"slack.owner = 'U1'":                                   "slack.bot_token: needs",
		"slack = {bot_token = 'xapp-1', app_token = 'xoxb-1'}": "swapped",
		"wecom.bot_id = 'bot'":                                 "wecom.secret: is missing",
	} {
		_, unneeded := loadSettings(text, nil, onlyLooks)
		if _, err := loadSettings(text, nil, configs.NeedChannels); unneeded != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, and %v", text, unneeded, err)
		}
	}
}

func TestExampleSettingsShowTheDefaults(t *testing.T) {
	const needs = configs.NeedModel | configs.NeedChannels
	example, unread := os.ReadFile(exampleSettings)
	got, err := loadSettings(string(example), map[string]string{"DEEPSEEK_API_KEY": "key", "SLACK_BOT_TOKEN": "xoxb-1", "SLACK_APP_TOKEN": "xapp-1"}, needs)
	want, failed := loadSettings(`timezone = "Asia/Shanghai"
model = {base_url = "https://api.deepseek.com/v1", api_key = "key", name = "deepseek-chat"}
slack = {bot_token = "xoxb-1", app_token = "xapp-1"}`, nil, needs)
	if err := errors.Join(unread, err, failed); err != nil {
		t.Fatal(err)
	}
	sameZone := cmp.Comparer(func(a, b *time.Location) bool { return a.String() == b.String() })
	if diff := cmp.Diff(want, got, sameZone, cmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.IgnoreTypes(configs.ChannelKind{})); diff != "" {
		t.Errorf("(-defaults +example):\n%s", diff)
	}
}

func FuzzSettings(f *testing.F) {
	example, err := os.ReadFile(exampleSettings)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(example)
	f.Add([]byte(everyChannelKey))
	f.Add([]byte("timezone = 'utc'\n[model]\nname = 'm'\napi_key = '${KEY}'\nbase_url = 'http://a.example/v1'\nextra_body = {a = {b = [1, 2.5]}}\n[limits]\nworkers = 4"))
	f.Add([]byte("[[permissions]]\nverdict = 'ask'\n[schedules]\nholidays = ['2028-10-01..2028-10-07']\n[approvals]\nquiet_hours = '23:00-08:00'\n[egress]\nallow = ['10.0.0.0/8']"))
	f.Fuzz(func(t *testing.T, text []byte) {
		const secret = "sk-from-the-environment"
		s, err := loadSettings(string(text), map[string]string{"KEY": secret, "PART": secret}, configs.NeedChannels)
		if err == nil && (s.Zone == nil || s.Limits.Workers < 1) {
			t.Errorf("it loaded with the zone %v and %d workers", s.Zone, s.Limits.Workers)
		}
		if err != nil && (!strings.Contains(err.Error(), "reins.toml") || strings.Contains(err.Error(), secret)) {
			t.Errorf("the error names no file, or shows a secret: %v", err)
		}
	})
}
