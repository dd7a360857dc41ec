package slack

import (
	"strings"

	"reins/bot"
	"reins/bot/adapter"
	"reins/configs"
	"reins/internal/chat"
)

// Adapter is how the commands know the channel.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: Name, Naming: Naming(), Read: readSettings, TakesFiles: true,
		AfterRestore: bot.State{heardState: nil}, // so the next start, like a first one, reads nothing that was said before it
		Form: configs.Form{
			About: chat.Words{English: "Slack"}, AddressKey: "api_url",
			Steps: func() chat.Words {
				link := CreationLink() + "\n"
				return chat.Both("Create the app with this link, and install it. Then, under Basic Information, make an app-level token with connections:write.\n\n"+link,
					"用这个链接创建应用并安装，再到 Basic Information 页生成带 connections:write 权限的应用级 token。\n\n"+link)
			},
			Fields: []configs.Field{
				{Key: "bot_token", Question: chat.Both("Bot token (xoxb-…)", "Bot token（xoxb-…）"), Help: "the xoxb- token"},
				{Key: "app_token", Question: chat.Both("App-level token (xapp-…)", "应用级 token（xapp-…）"), Help: "the xapp- token"},
			},
			AskOwner: chat.Both("Your Slack member id (profile, ⋮, Copy member ID), or Enter to pair by code", "你的 Slack 成员 ID（个人资料 → ⋮ → 复制成员 ID），或直接回车改用配对码"),
		},
	}
}

// Settings are the bot's Slack app.
type Settings struct {
	BotToken      string
	AppToken      string
	Owner         string   // a member id; empty if no Slack account is the owner
	APIURL        string   // with a trailing slash
	AllowedGroups []string // channel ids; empty means every channel that the bot is in
	// AnswerOutsiders lets people from other companies ask in a shared channel.
	AnswerOutsiders bool
}

// Configured implements adapter.Settings.
func (s Settings) Configured() bool { return s.BotToken != "" && s.AppToken != "" }

// OwnerID implements configs.Owned.
func (s Settings) OwnerID() string { return s.Owner }

// Open implements adapter.Settings.
func (s Settings) Open(m adapter.Means) bot.Channel {
	channel := New(s, m.Host, m.Fenced, m.Log)
	channel.HasPeers = m.HasPeers
	return channel
}

func readSettings(t configs.ChannelTable) adapter.Settings {
	s := Settings{
		BotToken:        t.Secret("bot_token"),
		AppToken:        t.Secret("app_token"),
		Owner:           t.Text("owner"),
		AllowedGroups:   t.List("allowed_groups"),
		AnswerOutsiders: t.Flag("answer_outsiders"),
		APIURL:          t.BaseURL("api_url", "https://slack.com/api") + "/",
	}
	var ok bool
	if s.Owner != "" {
		if s.Owner, ok = asID(s.Owner, "UW"); !ok {
			t.Refuse("owner", `must be a member id such as "U012AB3CD", not a name; `+
				`in Slack, open your profile, then ⋮ and "Copy member ID"`)
		}
	}
	for i, group := range s.AllowedGroups {
		if s.AllowedGroups[i], ok = asID(group, "CG"); !ok {
			t.Refuse("allowed_groups", `entry %d must be a channel id such as "C012AB3CD", not a name; `+
				`in Slack, click the channel's name: the id is at the bottom of the About tab`, i+1)
		}
	}
	if t.MustBeComplete() {
		requireTokens(t, s)
	}
	return s
}

func requireTokens(t configs.ChannelTable, s Settings) {
	const swapped = "holds %s token; bot_token takes the xoxb- token and app_token the xapp- one: are they swapped?"
	if s.BotToken == "" {
		t.Refuse("bot_token", `needs the xoxb- token from the Slack app's "OAuth & Permissions" page`)
	} else if strings.HasPrefix(s.BotToken, "xapp-") {
		t.Refuse("bot_token", swapped, "an app-level")
	}
	if s.AppToken == "" {
		t.Refuse("app_token", `needs an xapp- token with connections:write, from the Slack app's "Basic Information" page`)
	} else if strings.HasPrefix(s.AppToken, "xoxb-") {
		t.Refuse("app_token", swapped, "a bot")
	}
}

// asID returns text as an id that starts with one of initials. Only a digit
// tells an id typed in lower case from a name such as "general".
func asID(text, initials string) (string, bool) {
	const digits = "0123456789"
	if strings.ContainsAny(text, digits) {
		text = strings.ToUpper(text)
	}
	return text, len(text) > 1 && strings.Contains(initials, text[:1]) && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"+digits) == ""
}
