package slack

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"reins/bot"
)

const (
	clockSkew = 10 * time.Minute
	pageSize  = 200
	maxPages  = 50
)

// Find implements bot.Finder.
func (c *Channel) Find(ctx context.Context, part bot.Part, since time.Time) (bool, error) {
	ts, err := c.find(ctx, part, since)
	c.noteScope(ctx, err)
	return ts != "", err
}

// find trusts our clock as little as it can, since a post that it misses is made again.
// It reads a thread from the request on, and at least the newest page of a channel.
func (c *Channel) find(ctx context.Context, part bot.Part, since time.Time) (ts string, err error) {
	self := c.identity().UserID
	if part.File != nil && self == "" {
		return "", errors.New("not signed in to Slack yet")
	}
	channel, err := c.conversation(ctx, part.Chat.Address())
	if err != nil {
		return "", classify(err)
	}
	notBefore, request := tsAt(since.Add(-clockSkew)), ""
	if isTS(part.InReplyTo) {
		if notBefore = part.InReplyTo; part.Thread != "" {
			request = part.InReplyTo
		}
	}
	isPart := func(m slack.Message) bool {
		if file := part.File; file != nil { // a file carries no metadata
			return m.User == self && m.Timestamp > notBefore &&
				slices.ContainsFunc(m.Files, func(f slack.File) bool { return f.Title == file.Name && f.Size == len(file.Content) })
		}
		return m.BotID != "" && m.Metadata.EventType == replyEvent && m.Metadata.EventPayload["id"] == part.Key
	}
	cursor := ""
	for range maxPages {
		var page []slack.Message
		if page, cursor, err = c.history(ctx, channel, part.Thread, request, cursor); err != nil {
			return "", classify(err)
		}
		if i := slices.IndexFunc(page, isPart); i >= 0 {
			return page[i].Timestamp, nil
		}
		if cursor == "" || part.Thread == "" && len(page) > 0 && page[len(page)-1].Timestamp < notBefore {
			return "", nil
		}
	}
	return "", &bot.RefusedError{Err: errors.New("too much has been said since to look it up")}
}

// conversation resolves a user's id, which serves for posting but not for reading.
func (c *Channel) conversation(ctx context.Context, address string) (string, error) {
	if !strings.HasPrefix(address, "U") && !strings.HasPrefix(address, "W") {
		return address, nil
	}
	dm, _, _, err := c.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{address}})
	if err != nil {
		return "", err
	}
	return dm.ID, nil
}

func (c *Channel) history(ctx context.Context, channel, thread, oldest, cursor string) (page []slack.Message, next string, err error) {
	if thread != "" {
		page, _, next, err = c.api.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
			ChannelID: channel, Timestamp: thread, Oldest: oldest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
		})
		return page, next, err
	}
	latest := ""
	if oldest != "" { // or Slack begins at oldest; far ahead, since our clock may be behind
		latest = tsAt(time.Now().AddDate(1, 0, 0))
	}
	history, err := c.api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{
		ChannelID: channel, Oldest: oldest, Latest: latest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
	})
	if err != nil {
		return nil, "", err
	}
	return history.Messages, history.ResponseMetaData.NextCursor, nil
}
