package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"reins/bot"
	"reins/internal/sleep"
)

const (
	heardState = "heard" // a ts before which nothing has been missed

	longestAbsence = 24 * time.Hour
	oldestThread   = 14 * 24 * time.Hour
	mostChannels   = 1000

	settling  = 250 * time.Millisecond // after connecting, what is waiting goes first
	heartbeat = time.Minute
	// doubt covers the time that a dead connection takes to be noticed, and Slack's clock being behind ours.
	doubt = 2 * time.Minute
)

// keepUp reads, after each break in the connection, what was said meanwhile.
func (l *listener) keepUp(ctx context.Context) {
	heard := tsAt(time.Now()) // a first start has missed nothing
	var caughtUp int64        // the connection on which nothing is missing
	var beat time.Time        // by the wall clock, which goes on while a laptop sleeps
	for first := true; ; first = false {
		select {
		case <-l.reconnected:
		case <-time.After(heartbeat):
		case <-ctx.Done():
		}
		if !sleep.For(ctx, settling) {
			return
		}
		if first {
			l.checkScopes(ctx, l.identity().Header.Get("X-OAuth-Scopes"))
			l.listPeople(ctx)
		}
		state, err := l.host.Load(ctx, heardState)
		connection, began := l.connections.Load(), time.Now()
		if err != nil || !l.connected.Load() {
			continue
		}
		if heard = min(cmp.Or(string(state[heardState]), heard), tsAt(began)); connection != caughtUp || began.Sub(beat) > doubt {
			caughtUp, err = 0, l.catchUp(ctx, max(heard, tsAt(began.Add(-longestAbsence))), state[heardState] == nil)
		}
		now := heard // so that a first start is on record, however it went
		if err == nil {
			caughtUp, beat, now = connection, time.Now().Round(0), max(heard, tsAt(began.Add(-doubt)))
		}
		if err = cmp.Or(l.host.Commit(ctx, bot.Batch{State: bot.State{heardState: []byte(now)}}), err); err != nil && ctx.Err() == nil {
			l.log.Warn("could not catch up on Slack; trying again in a minute", "err", err)
		}
	}
}

// catchUp learns the channels' names too. It returns an error only if another try may do better.
func (l *listener) catchUp(ctx context.Context, since string, onlyNames bool) (failure error) {
	channels, err := l.memberships(ctx)
	if !isSettled(err) {
		failure = err
	}
	for _, channel := range channels {
		if onlyNames || !l.serves(channel, strings.HasPrefix(channel, "D")) {
			continue
		}
		missed, err := l.missedIn(ctx, channel, since)
		failure = cmp.Or(failure, err, l.replay(ctx, missed))
	}
	return failure
}

// memberships lists the conversations that the bot is in, channels before DMs.
func (c *Channel) memberships(ctx context.Context) (ids []string, err error) {
	query := &slack.GetConversationsForUserParameters{Types: []string{"public_channel", "private_channel", "mpim", "im"}, ExcludeArchived: true, Limit: pageSize}
	for more := true; more && err == nil && len(ids) < mostChannels; more = query.Cursor != "" {
		err = c.insist(ctx, method{"users.conversations", 40}, func(ctx context.Context) error {
			page, next, err := c.api.GetConversationsForUserContext(ctx, query)
			if err != nil {
				return err
			}
			for i := range page {
				c.names.putChannel(&page[i])
				ids = append(ids, page[i].ID)
			}
			query.Cursor = next
			return nil
		})
	}
	slices.Sort(ids)
	return ids, err
}

// missedIn lists what people have said in a channel since a ts, in order. History
// leaves replies out, so it is read further back, for the threads that have new ones.
func (c *Channel) missedIn(ctx context.Context, channel, since string) (missed []post, failure error) {
	read := func(name, thread, oldest string) []slack.Message {
		// This leaves room in Slack's limit for the look-ups that somebody is waiting on.
		said, err := c.pages(ctx, c.insist, method{name, 30}, channel, thread, oldest)
		if !isSettled(err) && !errors.Is(err, errTooMany) {
			failure = err
		}
		return said
	}
	said := read("conversations.history", "", tsAt(time.Now().Add(-oldestThread)))
	for i := range len(said) {
		if said[i].LatestReply > since {
			said = append(said, read("conversations.replies", said[i].Timestamp, since)...)
		}
	}
	for i := range said {
		if p := postIn(channel, &said[i].Msg); p.ts > since && isSaid(said[i].SubType) && c.wants(p) {
			missed = append(missed, p)
		}
	}
	slices.SortFunc(missed, func(a, b post) int { return strings.Compare(a.ts, b.ts) })
	return slices.CompactFunc(missed, func(a, b post) bool { return a.ts == b.ts }), failure
}

// replay sends messages the way of all others, a few at a time so that those wait
// for little. One that was stored before is known by its key.
func (l *listener) replay(ctx context.Context, missed []post) (err error) {
	for few := range slices.Chunk(missed, 32) {
		stored := make(chan error, len(few))
		for _, p := range few {
			l.route(ctx, p, arrival{stored: stored})
		}
		for range few {
			select {
			case failure := <-stored:
				if !isSettled(failure) { // such as a missing scope, of which the owner has been told
					err = cmp.Or(err, failure)
				}
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return err
}
