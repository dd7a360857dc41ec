package main

import (
	"reins/bot"
	"reins/bot/wechat"
	"reins/configs"
)

// weChatAdapter names no owner, because no id of a person outlasts a login.
func weChatAdapter() adapter {
	return adapter{
		name: wechat.Name, naming: wechat.Naming(),
		configured: func(s configs.Settings) bool { return s.Channels.WeChat.Enabled },
		open: func(e *engine, host bot.Host) bot.Channel {
			return wechat.New(e.settings.Channels.WeChat, host, e.http.Transport, e.log)
		},
	}
}
