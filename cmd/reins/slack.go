package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"reins/bot"
	"reins/bot/slack"
	"reins/configs"
	"reins/selfmodify/probe"
)

func slackAdapter() adapter {
	return adapter{
		name: slack.Name, naming: slack.Naming(), takesFiles: true,
		configured: func(s configs.Settings) bool { return s.Slack.Configured() },
		owner:      func(s configs.Settings) string { return s.Slack.Owner },
		open: func(e *engine, host bot.Host) bot.Channel {
			channel := slack.New(e.settings.Slack, host, e.fencedTransport(), e.log)
			channel.HasPeers = e.process.HasPeers()
			return channel
		},
		probe: probeSlack,
	}
}

func newSlack() *cobra.Command {
	cmd := &cobra.Command{Use: "slack", Short: "Set up the Slack app", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(&cobra.Command{
		Use:   "manifest",
		Short: "Print the app's manifest and, on standard error, a link that creates the app",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := fmt.Fprint(cmd.OutOrStdout(), configs.SlackManifest); err != nil {
				return err
			}
			cmd.PrintErrf("\n1. Create the app, and install it; that gives slack.bot_token:\n\n%s\n\n"+
				"2. Under Basic Information, make an app-level token with connections:write; that is slack.app_token.\n"+
				"3. Start `reins run`, and /invite @reins to a channel.\n", slack.CreationLink())
			return nil
		},
	})
	return cmd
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
