package main

import (
	"strings"

	"reins/bot"
	"reins/bot/wechat"
	"reins/configs"
	"reins/selfmodify/probe"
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

// consultWeChat lets `reins chat` take WeChat's commands, since the terminal may be the owner's only other channel.
func (e *engine) consultWeChat() {
	if a := weChatAdapter(); a.configured(e.settings) {
		e.hub.Consult(func(host bot.Host) bot.Channel { return a.open(e, host) })
	}
}

// weChatRisk is said wherever that channel is set up or tested.
func weChatRisk(p *configs.Phrases) probe.Result {
	risk, advice, _ := strings.Cut(p.Setup.WeChatRisk, "\n")
	return probe.Warn(wechat.Name, risk, advice)
}
