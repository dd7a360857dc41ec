package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
)

const relayTopic store.Topic = "relayed commands"

const relayPrefix = "relayed/"

// Serve runs a courier and its channel. Of several machines,
// one leads each channel: it alone sends, so the pace holds, and speaks for its
// health. The others wait to take over, and meanwhile listen if the channel is Plural.
func (h *Hub) Serve(courier Courier) (lead, listen func(context.Context) error) {
	l := h.links[courier.Channel.Name()]
	courier.pacer = l.pacer
	leading := make(chan struct{})
	begun := sync.OnceFunc(func() { close(leading) })
	lead = func(ctx context.Context) error {
		for {
			if err := l.lead(ctx, begun, courier.Run); !errors.Is(err, errOusted) {
				return err
			}
			l.standsBy.Store(true)
			l.Log.Warn("another node has taken a channel that this one cannot reach", "channel", l.name)
		}
	}
	return lead, func(ctx context.Context) error {
		if !l.traits.Plural {
			select {
			case <-leading:
			case <-ctx.Done():
				return nil
			}
		}
		return h.Run(ctx, courier.Channel)
	}
}

var errOusted = errors.New("another node leads the channel")

// lead is one spell as the leader.
func (l *link) lead(ctx context.Context, begun func(), deliver func(context.Context) error) error {
	stop, err := l.takeLead(ctx)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	defer stop()
	begun()
	errands, endErrands := context.WithCancel(l.life) // they outlast a shutdown, until the hub is closed
	if l.NotesGaps || l.traits.MentionsOnly {
		l.errands.Go(func() { memory.Listen(errands, l.DB, l.name, l.hearing, l.Log) })
	}
	if indicator, ok := l.channel.(Indicator); ok {
		l.errands.Go(func() { l.indicate(errands, indicator) })
	}
	group, spell := errgroup.WithContext(ctx)
	group.Go(func() error { return deliver(spell) })
	group.Go(func() error {
		if l.Node == nil || !l.traits.Plural {
			return nil
		}
		if err := l.Node.AwaitOusted(spell, l.name); err != nil {
			return unlessStopped(spell, err)
		}
		endErrands()
		return errOusted
	})
	return group.Wait()
}

// Unheard names one of the channels that this machine should listen to and does not. The stored health is the leader's.
func (h *Hub) Unheard(names []string) (err error) {
	for _, name := range names {
		if l, open := h.links[name]; open && l.traits.Plural && l.standsBy.Load() && !l.up.Load() {
			err = fmt.Errorf("%s did not connect from this node; see its log", name)
		}
	}
	return err
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // stopping is no failure
	}
	return err
}

func (l *link) takeLead(ctx context.Context) (stop func(), err error) {
	if l.Node == nil {
		return func() {}, nil
	}
	if err := l.Node.AwaitLead(ctx, l.name, l.up.Load); err != nil {
		return nil, err
	}
	l.reporting.Lock()
	defer l.reporting.Unlock()
	err = l.DB.Write(ctx, func(tx *store.Tx) error {
		tx.AfterCommit(func() { l.standsBy.Store(false) })
		if !slices.Contains(l.Office.Channels, l.name) { // the alert webhook has no health
			return nil
		}
		return l.Node.TakeChannel(tx, l.name, l.health)
	})
	if err != nil {
		return nil, err
	}
	l.Log.Info("this node has taken a duty", "duty", "channel "+l.name)
	if commanding, ok := l.channel.(Commanding); ok {
		return l.DB.Follow(ctx, relayTopic, func(tx *store.Tx) error { return l.obeyRelayed(tx, commanding.Commands()) })
	}
	return func() {}, nil
}

// Order is a channel's own command, as the owner gave it.
type Order struct {
	Names, Rest string
	Language    chat.Language
	Chat        chat.ID // with Thread and Key, where the reply goes
	Thread, Key string
}

// Relay stores an order for the machine that leads the channel, unless that is this one.
func (l *link) Relay(tx *store.Tx, o Order) (relayed bool, err error) {
	if !l.standsBy.Load() {
		return false, nil
	}
	tx.Wake(relayTopic)
	key := fmt.Sprintf("%s%020d-%s", relayPrefix, time.Now().UnixNano(), o.Key)
	return true, tasks.SaveChannelState(tx, l.name, State{key: Encode(o)})
}

func (l *link) obeyRelayed(tx *store.Tx, commands []Command) error {
	orders, err := tasks.ChannelState(tx, l.name, relayPrefix)
	for _, key := range slices.Sorted(maps.Keys(orders)) {
		var o Order
		_ = json.Unmarshal(orders[key], &o) // one that cannot be read matches no command
		err = cmp.Or(err, tasks.SaveChannelState(tx, l.name, State{key: nil}))
		i := slices.IndexFunc(commands, func(c Command) bool { return c.Names == o.Names })
		if i < 0 {
			continue
		}
		if action := commands[i].Read(o.Rest); action != nil {
			outcome, asked := action(o.Language), chat.Message{Chat: o.Chat, Thread: o.Thread, Key: o.Key, Direct: true}
			err = cmp.Or(err, l.CarryOut(tx, outcome), tasks.Respond(tx, asked, outcome.Reply))
		}
	}
	return err
}
