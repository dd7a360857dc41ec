package main

import (
	"context"
	"errors"
	"fmt"

	"reins/bot"
	"reins/bot/wecom"
	"reins/configs"
	"reins/selfmodify/probe"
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

func probeWeCom(ctx context.Context, p probe.Prober, s configs.Settings, how reach) []probe.Result {
	if how == handsOff {
		return nil
	}
	switch err := wecom.Probe(ctx, s.Channels.WeCom, how == signIn, p.Log); {
	case errors.Is(err, wecom.ErrRefused):
		return []probe.Result{probe.Fail(wecom.Name, "wecom.bot_id, wecom.secret: "+err.Error(), p.Probe.FixWeCom)}
	case err != nil:
		return []probe.Result{probe.Fail(wecom.Name, err.Error(), fmt.Sprintf(p.Probe.FixNetwork, "wecom.url"))}
	case how == knock:
		return []probe.Result{probe.Warn(wecom.Name, p.Probe.WeComReached, p.Probe.FixWeComUntested)}
	}
	return []probe.Result{probe.Pass(wecom.Name, p.Probe.WeComWorks)}
}
