package tasks

import (
	"context"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
)

// leaderPatience is how long a leader may be cut off from its channel while another node is connected.
const leaderPatience = 15 * time.Second

func dutyOf(channel string) string { return "channel " + channel }

// AwaitLead returns once this process leads a channel: when no other does, or
// when this one is connected and the leader has long not been.
func (p *Process) AwaitLead(ctx context.Context, channel string, connected func() bool) error {
	return p.awaitSeats(ctx, func(tx *store.Tx) (bool, error) {
		if ours, err := p.seat.TakeDuty(tx, dutyOf(channel)); ours || err != nil || !connected() {
			return ours, err
		}
		since, down, err := store.One(tx, store.Value[store.Time], `SELECT since FROM channel_health WHERE channel = $1 AND state <> $2`, channel, chat.Up)
		if !down || err != nil {
			return false, err
		}
		if due := since.Add(leaderPatience); time.Now().Before(due) {
			tx.WakeAt(store.SeatsTopic, due)
			return false, nil
		}
		if err := p.TakeChannel(tx, channel, chat.Health{State: chat.Up}); err != nil { // or a third would seize it too
			return false, err
		}
		return true, p.seat.SeizeDuty(tx, dutyOf(channel))
	})
}

// Leads reports whether this process still leads a channel.
func (p *Process) Leads(tx *store.Tx, channel string) (bool, error) {
	return p.seat.HasDuty(tx, dutyOf(channel))
}

// AwaitOusted returns once another process leads a channel.
func (p *Process) AwaitOusted(ctx context.Context, channel string) error {
	return p.awaitSeats(ctx, func(tx *store.Tx) (bool, error) {
		leads, err := p.Leads(tx, channel)
		return !leads, err
	})
}
