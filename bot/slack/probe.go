package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// ErrRefused marks a probe that Slack answered with a no.
var ErrRefused = errors.New("refused")

func marked(err error) error {
	if err != nil && isSettled(err) {
		return fmt.Errorf("%w (%w)", ErrRefused, err)
	}
	return err
}

// App is who a bot token belongs to.
type App struct {
	Bot, Workspace string
	MissingScopes  []string
}

// ProbeBotToken needs no host, as is true of each probe.
func (c *Channel) ProbeBotToken(ctx context.Context) (App, error) {
	self, err := c.api.AuthTestContext(ctx)
	if err != nil {
		return App{}, marked(err)
	}
	return App{self.User, self.Team, missingScopes(self.Header.Get("X-OAuth-Scopes"))}, nil
}

// ProbeAppToken asks for a socket's address and never dials it: a second socket would take a share of the events.
func (c *Channel) ProbeAppToken(ctx context.Context) error {
	_, _, err := c.api.StartSocketModeContext(ctx)
	return marked(err)
}

// ProbeOwner returns the name of the owner that the settings give.
func (c *Channel) ProbeOwner(ctx context.Context) (string, error) {
	user, err := c.api.GetUserInfoContext(ctx, c.settings.Owner)
	switch {
	case err != nil:
		return "", marked(err)
	case user.IsBot || user.Deleted:
		return "", fmt.Errorf("%w (a bot, or deactivated)", ErrRefused)
	}
	return cmp.Or(user.RealName, user.Name, user.ID), nil
}
