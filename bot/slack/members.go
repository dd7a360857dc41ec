package slack

import (
	"context"
	"time"

	"github.com/slack-go/slack"

	"reins/internal/chat"
)

const (
	lookUpTimeout = 5 * time.Second
	standingLife  = 10 * time.Minute // how long a change of role can go unnoticed
)

// members knows who may DM the bot. It serves one goroutine.
type members struct {
	api   *slack.Client
	team  string
	names *names
	full  map[chat.UserID]bool
	since time.Time
}

// isFull reports whether user is a full member of the bot's own workspace.
func (m *members) isFull(ctx context.Context, user chat.UserID) (bool, error) {
	if time.Since(m.since) > standingLife {
		m.full, m.since = map[chat.UserID]bool{}, time.Now()
	}
	if full, known := m.full[user]; known {
		return full, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	info, err := m.api.GetUserInfoContext(ctx, string(user))
	if codeOf(err) == "user_not_found" {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	m.names.putUser(info)
	guest := info.IsRestricted || info.IsUltraRestricted || info.IsStranger
	m.full[user] = info.TeamID == m.team && !guest && !info.IsBot && !info.Deleted
	return m.full[user], nil
}
