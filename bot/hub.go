package bot

import (
	"context"
	"fmt"
	"log/slog"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

// Hub gives each channel its Host.
type Hub struct {
	Intake
	Log *slog.Logger
}

// Open makes a channel.
func (h *Hub) Open(build func(Host) Channel) Channel {
	l := &link{Hub: h}
	l.channel = build(l)
	l.name = l.channel.Name()
	return l.channel
}

// link is one channel's Host.
type link struct {
	*Hub
	channel Channel
	name    string
}

func (l *link) Commit(ctx context.Context, batch Batch) error {
	if err := l.DB.Write(ctx, func(tx *store.Tx) error { return l.apply(tx, batch) }); err != nil {
		return fmt.Errorf("storing a message: %w", err)
	}
	return nil
}

func (l *link) apply(tx *store.Tx, batch Batch) error {
	if err := tasks.SaveChannelState(tx, l.name, batch.State); err != nil {
		return err
	}
	if batch.Owner != nil {
		if err := tasks.Bind(tx, *batch.Owner); err != nil {
			return err
		}
	}
	for _, m := range batch.Messages {
		if err := l.take(tx, m); err != nil {
			return err
		}
	}
	return nil
}

func (l *link) Load(ctx context.Context, prefix string) (state State, err error) {
	err = l.DB.Read(ctx, func(tx *store.Tx) (err error) {
		state, err = tasks.ChannelState(tx, l.name, prefix)
		return err
	})
	return state, err
}

func (l *link) Report(_ context.Context, health chat.Health) {
	l.Log.Info("a channel's health", "channel", l.name, "state", health.State, "cause", health.Cause)
}

func (l *link) Owner(ctx context.Context) (owner gates.OwnerAccount, found bool, err error) {
	err = l.DB.Read(ctx, func(tx *store.Tx) (err error) {
		owner, found, err = l.Office.OwnerOn(tx, l.name)
		return err
	})
	return owner, found, err
}

func (l *link) Enabled(ctx context.Context, group chat.ID) (enabled bool, err error) {
	err = l.DB.Read(ctx, func(tx *store.Tx) error {
		off, err := gates.HasFlag(tx, gates.OfChat(group), gates.IsDisabled)
		enabled = !off
		return err
	})
	return enabled, err
}

func (l *link) PairingCode(ctx context.Context) (code string, err error) {
	err = l.DB.Write(ctx, func(tx *store.Tx) (err error) {
		code, err = gates.NewCode(tx)
		return err
	})
	return code, err
}
