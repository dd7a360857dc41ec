package wechat

import (
	"reins/bot"
	"reins/bot/adapter"
	"reins/configs"
	"reins/internal/chat"
)

// Adapter is how the commands know the channel.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: Name, Naming: Naming(), Read: readSettings, Consulted: true,
		Form: configs.Form{
			About: chat.Both("a personal WeChat account: ordinary groups; unofficial, and risks the account", "个人微信号：能进普通群；非官方，有封号风险"), AddressKey: "base_url",
			Risk: chat.Both("WeChat has restricted accounts for using this unofficial route, some after one login.\nUse a spare account that you can afford to lose, or an official route: WeCom or iLink.",
				"这是非官方方式，已有微信号因此被限制使用（封号），有的只登录了一次。\n请用丢了也不心疼的小号，不要用自己的号。官方方式是企业微信和 iLink。"),
		},
	}
}

// Settings name no owner, because no id of a person outlasts a login.
type Settings struct {
	Enabled bool
	BaseURL string // if set, it gets every request, with the real host in the Host header
	// SendsPerMinute is for all chats together.
	SendsPerMinute int
}

// Configured implements adapter.Settings.
func (s Settings) Configured() bool { return s.Enabled }

// Open implements adapter.Settings.
func (s Settings) Open(m adapter.Means) bot.Channel { return New(s, m.Host, m.HTTP.Transport, m.Log) }

func readSettings(t configs.ChannelTable) adapter.Settings {
	return Settings{Enabled: t.Flag("enabled"), BaseURL: t.BaseURL("base_url", ""), SendsPerMinute: t.Count("sends_per_minute", 20)}
}
