package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/internal/checkup"
)

// Probe implements checkup.Probed.
func (s Settings) Probe(ctx context.Context, p checkup.Kit, reach checkup.Reach) []checkup.Result {
	failure := func(check, key string, err error, fix string) checkup.Result {
		if !errors.Is(err, errRefused) {
			fix = fmt.Sprintf(p.Probe.FixNetwork, "slack.api_url")
		}
		return checkup.Fail(check, "slack."+key+": "+err.Error(), fix)
	}
	channel := New(s, nil, p.HTTP.Transport, p.Log)
	app, err := channel.probeBotToken(ctx)
	if err != nil {
		return []checkup.Result{failure(Name, "bot_token", err, p.Probe.FixBotToken)}
	}
	results := []checkup.Result{checkup.Pass(Name, fmt.Sprintf(p.Probe.SlackWorks, app.Bot, app.Workspace))}
	if reach != checkup.HandsOff {
		if err := channel.probeAppToken(ctx); err != nil {
			results[0] = failure(Name, "app_token", err, p.Probe.FixAppToken)
		}
	}
	if len(app.MissingScopes) > 0 {
		results = append(results, checkup.Warn(Name, p.Probe.SlackLacks, fmt.Sprintf(p.Slack.MissingScope, strings.Join(app.MissingScopes, ", "))))
	}
	if s.Owner == "" || slices.Contains(app.MissingScopes, "users:read") {
		return results
	}
	name, err := channel.probeOwner(ctx)
	if err != nil {
		return append(results, failure("owner", "owner", err, p.Probe.FixOwner))
	}
	return append(results, checkup.Pass("owner", fmt.Sprintf(p.Probe.OwnerIs, name, Name)))
}

// errRefused marks a probe that Slack answered with a no.
var errRefused = errors.New("refused")

func marked(err error) error {
	if err != nil && isSettled(err) {
		return fmt.Errorf("%w (%w)", errRefused, err)
	}
	return err
}

// app is who a bot token belongs to.
type app struct {
	Bot, Workspace string
	MissingScopes  []string
}

// probeBotToken needs no host, as is true of each probe.
func (c *Channel) probeBotToken(ctx context.Context) (app, error) {
	self, err := c.api.AuthTestContext(ctx)
	if err != nil {
		return app{}, marked(err)
	}
	return app{self.User, self.Team, missingScopes(self.Header.Get("X-OAuth-Scopes"))}, nil
}

// probeAppToken asks for a socket's address and never dials it: a second socket would take a share of the events.
func (c *Channel) probeAppToken(ctx context.Context) error {
	_, _, err := c.api.StartSocketModeContext(ctx)
	return marked(err)
}

// probeOwner returns the name of the owner that the settings give.
func (c *Channel) probeOwner(ctx context.Context) (string, error) {
	user, err := c.api.GetUserInfoContext(ctx, c.settings.Owner)
	switch {
	case err != nil:
		return "", marked(err)
	case user.IsBot || user.Deleted:
		return "", fmt.Errorf("%w (a bot, or deactivated)", errRefused)
	}
	return cmp.Or(user.RealName, user.Name, user.ID), nil
}
