package wecom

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
		Name: Name, Naming: Naming(), Read: readSettings,
		Form: configs.Form{
			About: chat.Both("WeCom's AI bot: official, for a company's groups", "企业微信智能机器人：官方接口，用于企业内部群"), AddressKey: "url",
			Caution: chat.Both("In WeCom, create an AI bot in API mode, with the long connection. The test signs in, which cuts off any other program that runs as this bot.",
				"请在企业微信里创建智能机器人，选 API 模式和长连接。测试时会登录一次，正以这个机器人运行的其他程序会被挤下线。"),
			Fields: []configs.Field{
				{Key: "bot_id", Question: chat.Both("Bot id", "Bot ID"), Help: "the AI bot's id"},
				{Key: "secret", Question: chat.Both("Secret", "Secret"), Help: "its secret; the test cuts off a bot that runs on other data"},
			},
		},
	}
}

// Settings are those of one WeCom AI bot.
type Settings struct {
	BotID, Secret string
	Owner         string // a userid; empty if the owner pairs by code
	Name          string // as it stands in a mention; empty if not known
	URL           string // of the long connection
}

// Configured implements adapter.Settings.
func (s Settings) Configured() bool { return s.BotID != "" && s.Secret != "" }

// OwnerID implements configs.Owned.
func (s Settings) OwnerID() string { return s.Owner }

// Open implements adapter.Settings.
func (s Settings) Open(m adapter.Means) bot.Channel { return New(s, m.Host, m.HTTP, m.Log) }

func readSettings(t configs.ChannelTable) adapter.Settings {
	s := Settings{
		BotID: t.Text("bot_id"), Secret: t.Secret("secret"), Owner: t.Text("owner"),
		Name: strings.TrimPrefix(t.Text("name"), "@"),
		URL:  t.Address("url", "wss://openws.work.weixin.qq.com", "wss", "ws"),
	}
	for _, required := range [][2]string{{"bot_id", s.BotID}, {"secret", s.Secret}} {
		if t.MustBeComplete() && required[1] == "" {
			t.Refuse(required[0], "is missing; the bot's page in WeCom shows it, under the long connection")
		}
	}
	return s
}
