package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cenkalti/backoff/v5"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
)

// link is one channel's Host. Its reads and writes outlast an outage, since a channel may stop at an error.
type link struct {
	*Hub
	channel Channel
	name    string
	traits  Traits
	pacer   *pacer

	standsBy atomic.Bool // another machine leads the channel
	up       atomic.Bool // of health, for where reporting cannot be locked

	reporting sync.Mutex
	health    chat.Health // as last reported
}

// Commit waits for a server that is away. If it gave up, the next message could overtake this one.
func (l *link) Commit(ctx context.Context, batch Batch) error {
	for {
		err := l.DB.Write(ctx, func(tx *store.Tx) error { return l.apply(tx, batch) })
		if err == nil {
			return nil
		}
		if !errors.Is(err, store.ErrUnavailable) || !sleep.For(ctx, store.PollInterval) {
			return fmt.Errorf("storing a message: %w", err)
		}
	}
}

func (l *link) apply(tx *store.Tx, batch Batch) (err error) {
	for _, kept := range batch.KeptBack {
		err = cmp.Or(err, tasks.KeepBack(tx, l.name, kept))
	}
	err = cmp.Or(err, tasks.SaveChannelState(tx, l.name, batch.State), gates.Revoke(tx, batch.Revoke...))
	if batch.Owner != nil {
		err = cmp.Or(err, l.bind(tx, *batch.Owner))
	}
	for _, heir := range batch.Heirs {
		err = cmp.Or(err, l.bequeath(tx, heir))
	}
	for _, name := range batch.Names {
		err = cmp.Or(err, name.store(tx))
	}
	for _, in := range batch.Reopen {
		err = cmp.Or(err, tasks.Reopen(tx, in))
	}
	for _, m := range batch.Messages {
		if err == nil {
			err = l.take(tx, m)
		}
	}
	for _, notice := range batch.Notices {
		err = cmp.Or(err, l.Office.Alert(tx, "", notice))
	}
	for _, notice := range batch.UntilUp {
		err = cmp.Or(err, l.Office.Alert(tx, l.name, notice))
	}
	for _, notice := range batch.Private {
		err = cmp.Or(err, l.Office.Confide(tx, notice))
	}
	for _, refusal := range batch.Explained {
		err = cmp.Or(err, tasks.Explained(tx, l.name, refusal.Error()))
	}
	return err
}

func (l *link) bind(tx *store.Tx, owner gates.OwnerAccount) error {
	if owner.Account.Channel() != l.name {
		return fmt.Errorf("%s cannot vouch for the account %q", l.name, owner.Account)
	}
	if bound, _, err := l.Office.OwnerOn(tx, l.name); err != nil || bound == owner {
		return err
	}
	return tasks.Bind(tx, owner)
}

func (l *link) CarryOut(tx *store.Tx, outcome Outcome) error {
	if outcome.Then != nil {
		tx.AfterCommit(outcome.Then)
	}
	return l.apply(tx, outcome.Batch)
}

func (l *link) Load(ctx context.Context, prefix string) (State, error) {
	return store.Consult(ctx, l.DB, func(tx *store.Tx) (State, error) { return tasks.ChannelState(tx, l.name, prefix) })
}

// Report waits out a database that is locked or full: letters stay held until it has taken an Up.
func (l *link) Report(ctx context.Context, health chat.Health) {
	l.reporting.Lock()
	defer l.reporting.Unlock()
	if health == l.health {
		return
	}
	if health.QR != "" && health.QR != l.health.QR && l.ShowQR != nil {
		l.ShowQR(l.name, health.QR)
	}
	l.up.Store(health.State == chat.Up)
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		return struct{}{}, l.DB.Write(ctx, func(tx *store.Tx) error { return l.storeHealth(tx, health) })
	}, backoff.WithMaxElapsedTime(0))
	if err != nil {
		return // we are stopping
	}
	level := slog.LevelDebug
	if health.State != l.health.State || health.Cause != l.health.Cause {
		level = slog.LevelInfo
	}
	l.health = health
	l.Log.Log(ctx, level, "a channel is "+string(health.State), "channel", l.name, "cause", health.Cause)
}

// storeHealth lets only the leader speak for the channel.
func (l *link) storeHealth(tx *store.Tx, health chat.Health) error {
	if l.Node != nil {
		if leads, err := l.Node.Leads(tx, l.name); !leads || err != nil {
			tx.Wake(store.SeatsTopic) // it may now be the better one
			return err
		}
	}
	return tasks.SetHealth(tx, l.name, health)
}

func (l *link) hearing() memory.Hearing {
	l.reporting.Lock()
	defer l.reporting.Unlock()
	switch {
	case l.health.State != chat.Up:
		return memory.HearsNothing
	case l.traits.MentionsOnly:
		return memory.HearsMentions
	}
	return memory.HearsAll
}

func (l *link) stateAfterFailure() chat.State {
	l.reporting.Lock()
	defer l.reporting.Unlock()
	if l.health.State == chat.LoggedOut {
		return chat.LoggedOut
	}
	return chat.Down
}

func (l *link) Owner(ctx context.Context) (owner gates.OwnerAccount, found bool, err error) {
	found, err = store.Consult(ctx, l.DB, func(tx *store.Tx) (found bool, err error) {
		owner, found, err = l.Office.OwnerOn(tx, l.name)
		return found, err
	})
	return owner, found, err
}

func (l *link) Enabled(ctx context.Context, in chat.ID) (bool, error) {
	return store.Consult(ctx, l.DB, func(tx *store.Tx) (bool, error) {
		isGroup, err := gates.IsGroup(tx, in)
		if err != nil {
			return false, err
		}
		if !isGroup {
			standing, err := l.standingOf(tx, chat.Message{Chat: in, Direct: true, Sender: chat.UserID(in.Address())})
			return err == nil && !standing.Disabled, err
		}
		off, err := gates.HasFlag(tx, gates.OfChat(in), gates.IsDisabled)
		return err == nil && !off, err
	})
}

func (l *link) Asked(ctx context.Context, in chat.ID, thread string) (bool, error) {
	return store.Consult(ctx, l.DB, func(tx *store.Tx) (bool, error) { return memory.OthersAsked(tx, in, thread, "") })
}

func (l *link) PairingCode(ctx context.Context) (code string, err error) {
	err = l.DB.Write(ctx, func(tx *store.Tx) (err error) {
		code, err = gates.NewCode(tx)
		return err
	})
	return code, err
}
