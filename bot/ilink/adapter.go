package ilink

import (
	"os"

	"reins/bot"
	"reins/bot/adapter"
	"reins/configs"
	"reins/internal/chat"
)

// Adapter is how the commands know the channel.
func Adapter() adapter.Adapter {
	return adapter.Adapter{
		Name: Name, Naming: Naming(), Read: readSettings, BindsOwner: true,
		Form: configs.Form{
			About: chat.Both("WeChat's official bot: your own DM, no groups", "微信官方机器人：只能和你私聊，不能进群"), AddressKey: "base_url",
			OwnerNote: chat.Both("Whoever first scans iLink's QR code is the owner there.", "谁先扫 iLink 的二维码，谁就是那里的主人。"),
		},
	}
}

// Settings hold no secret: a scan gives the token.
type Settings struct {
	Enabled         bool
	BaseURL, CDNURL string // without a trailing slash
}

// Configured implements adapter.Settings.
func (s Settings) Configured() bool { return s.Enabled }

// Open implements adapter.Settings.
func (s Settings) Open(m adapter.Means) bot.Channel { return New(s, m.Host, m.HTTP, os.Stdin, m.Log) }

func readSettings(t configs.ChannelTable) adapter.Settings {
	return Settings{
		Enabled: t.Flag("enabled"),
		BaseURL: t.BaseURL("base_url", "https://ilinkai.weixin.qq.com"),
		CDNURL:  t.BaseURL("cdn_url", "https://novac2c.cdn.weixin.qq.com/c2c"),
	}
}
