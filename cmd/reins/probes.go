package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"reins/bot/slack"
	"reins/bot/terminal"
	"reins/bot/wechat"
	"reins/bot/wecom"
	"reins/configs"
	"reins/internal/store"
	"reins/selfmodify/probe"
	"reins/tasks"
)

// reach is how far a channel's probe may go.
type reach int

const (
	handsOff reach = iota // a running bot holds the connection
	knock                 // a bot may run elsewhere
	signIn                // the owner has been told what that may cut off
)

// newProber logs nothing, since each result tells of its own failure.
func newProber(p *configs.Phrases) probe.Prober {
	return probe.Prober{HTTP: newHTTPClient(1), Log: slog.New(slog.DiscardHandler), Phrases: p}
}

// liveChannels lists the channels that a running bot serves, on any node.
func (a *app) liveChannels(ctx context.Context) (live []tasks.ChannelHealth, _ error) {
	process, err := tasks.Join(ctx, a.db, terminal.OwnerChat, a.log)
	if err != nil {
		return nil, err
	}
	err = a.db.Read(ctx, func(tx *store.Tx) (err error) {
		live, err = process.LiveHealths(tx)
		return err
	})
	return live, errors.Join(err, process.Leave())
}

func probeChannel(ctx context.Context, p probe.Prober, name string, s configs.Settings, how reach) (results []probe.Result) {
	ctx, cancel := context.WithTimeout(ctx, probe.Patience)
	defer cancel()
	all := adapters()
	if a := all[slices.IndexFunc(all, func(a adapter) bool { return a.name == name })]; a.probe != nil {
		return a.probe(ctx, p, s, how)
	} else if how == handsOff {
		return nil
	}
	return []probe.Result{probe.Skip(name, p.Probe.AwaitsScan)}
}

// weChatRisk is said wherever that channel is set up or tested.
func weChatRisk(p *configs.Phrases) probe.Result {
	risk, advice, _ := strings.Cut(p.Setup.WeChatRisk, "\n")
	return probe.Warn(wechat.Name, risk, advice)
}

func probeSlack(ctx context.Context, p probe.Prober, s configs.Settings, how reach) []probe.Result {
	failure := func(check, key string, err error, fix string) probe.Result {
		if !errors.Is(err, slack.ErrRefused) {
			fix = fmt.Sprintf(p.Probe.FixNetwork, "slack.api_url")
		}
		return probe.Fail(check, "slack."+key+": "+err.Error(), fix)
	}
	channel := slack.New(s.Slack, nil, p.HTTP.Transport, p.Log)
	app, err := channel.ProbeBotToken(ctx)
	if err != nil {
		return []probe.Result{failure(slack.Name, "bot_token", err, p.Probe.FixBotToken)}
	}
	results := []probe.Result{probe.Pass(slack.Name, fmt.Sprintf(p.Probe.SlackWorks, app.Bot, app.Workspace))}
	if how != handsOff {
		if err := channel.ProbeAppToken(ctx); err != nil {
			results[0] = failure(slack.Name, "app_token", err, p.Probe.FixAppToken)
		}
	}
	if len(app.MissingScopes) > 0 {
		results = append(results, probe.Warn(slack.Name, p.Probe.SlackLacks, fmt.Sprintf(p.Slack.MissingScope, strings.Join(app.MissingScopes, ", "))))
	}
	if s.Slack.Owner == "" || slices.Contains(app.MissingScopes, "users:read") {
		return results
	}
	name, err := channel.ProbeOwner(ctx)
	if err != nil {
		return append(results, failure("owner", "owner", err, p.Probe.FixOwner))
	}
	return append(results, probe.Pass("owner", fmt.Sprintf(p.Probe.OwnerIs, name, slack.Name)))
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
