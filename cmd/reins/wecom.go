package main

import (
	"reins/bot"
	"reins/bot/wecom"
	"reins/configs"
)

func wecomAdapter() adapter {
	return adapter{
		name: wecom.Name, naming: wecom.Naming(),
		configured: func(s configs.Settings) bool { return s.Channels.WeCom.Configured() },
		owner:      func(s configs.Settings) string { return s.Channels.WeCom.Owner },
		open: func(e *engine, host bot.Host) bot.Channel {
			return wecom.New(e.settings.Channels.WeCom, host, e.http, e.log)
		},
		probe: probeWeCom,
	}
}
