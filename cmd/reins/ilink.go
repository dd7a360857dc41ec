package main

import (
	"os"

	"reins/bot"
	"reins/bot/ilink"
	"reins/configs"
)

func ilinkAdapter() adapter {
	return adapter{
		name: ilink.Name, naming: ilink.Naming(), bindsOwner: true,
		configured: func(s configs.Settings) bool { return s.Channels.ILink.Enabled },
		open: func(e *engine, host bot.Host) bot.Channel {
			return ilink.New(e.settings.Channels.ILink, host, e.http, os.Stdin, e.log)
		},
	}
}
