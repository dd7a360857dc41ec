package memory

import (
	"context"
	"log/slog"
	"time"

	"reins/internal/chat"
	"reins/internal/sleep"
	"reins/internal/store"
)

const (
	heartbeat = time.Minute
	// unnoticed is how long after a heartbeat the channel still counts as listening.
	unnoticed = heartbeat * 3 / 2
)

// Hearing is how much of its chats a channel is shown.
type Hearing int

// The zero value is a channel that is not connected.
const (
	HearsNothing Hearing = iota
	HearsMentions
	HearsAll
)

// Listen records how much a channel hears: each minute while it is connected,
// and when ctx ends. A channel that never calls it is taken to miss nothing.
func Listen(ctx context.Context, db *store.DB, channel string, hears func() Hearing, log *slog.Logger) {
	for {
		ending, hearing, wait := ctx.Err() != nil, hears(), time.Second
		if hearing != HearsNothing {
			wait = heartbeat
			err := db.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error { return Heard(tx, channel, hearing, time.Now()) })
			if err != nil {
				log.Warn("cannot record that a channel is listening; summaries will report a gap", "channel", channel, "err", err)
			}
		}
		if ending {
			return
		}
		sleep.For(ctx, wait)
	}
}

type stint struct {
	began, heard store.Time
	mentionsOnly bool
}

const selectStints = `SELECT began_at, heard_at, mentions_only FROM listening WHERE channel = $1 `

func stintColumns(s *stint) []any { return []any{&s.began, &s.heard, &s.mentionsOnly} }

// Heard is one heartbeat of Listen.
func Heard(tx *store.Tx, channel string, hearing Hearing, now time.Time) error {
	if hearing == HearsNothing {
		return nil
	}
	at := store.Time{Time: now}
	last, found, err := store.One(tx, stintColumns, selectStints+`AND began_at <= $2 ORDER BY began_at DESC LIMIT 1`, channel, at)
	if err != nil {
		return err
	}
	if !found || last.mentionsOnly != (hearing == HearsMentions) || now.Sub(last.heard.Time) > unnoticed {
		last = stint{began: at, mentionsOnly: hearing == HearsMentions}
	}
	return tx.Exec(`INSERT INTO listening (channel, began_at, heard_at, mentions_only) VALUES ($1, $2, $3, $4)
		ON CONFLICT (channel, began_at) DO UPDATE SET heard_at = $3, mentions_only = $4 WHERE listening.heard_at <= $3`,
		channel, last.began, at, last.mentionsOnly)
}

// Gap is a time in which a channel heard less than all.
type Gap struct {
	From, To time.Time
	Hearing  Hearing
}

// Gaps lists, in order, when a chat's channel heard less than all between two times.
func Gaps(tx *store.Tx, in chat.ID, from, to time.Time) (gaps []Gap, err error) {
	if reports, err := store.Exists(tx, `SELECT 1 FROM listening WHERE channel = $1`, in.Channel()); !reports {
		return nil, err
	}
	reach := func(until time.Time, hearing Hearing) {
		if until.After(to) {
			until = to
		}
		if !until.After(from) {
			return
		}
		if hearing == HearsMentions || hearing == HearsNothing && until.Sub(from) >= heartbeat/2 { // less is a platform's clock, or a start
			gaps = append(gaps, Gap{from, until, hearing})
		}
		from = until
	}
	stints, err := store.All(tx, stintColumns, selectStints+`AND heard_at >= $2 AND began_at < $3 ORDER BY began_at`,
		in.Channel(), store.Time{Time: from.Add(-unnoticed)}, store.Time{Time: to})
	for _, s := range stints {
		reach(s.began.Time, HearsNothing)
		until := s.heard.Time
		if to.Sub(until) <= unnoticed { // its next heartbeat is not due yet
			until = to
		}
		if s.mentionsOnly {
			reach(until, HearsMentions)
		} else {
			reach(until, HearsAll)
		}
	}
	reach(to, HearsNothing)
	return gaps, err
}
