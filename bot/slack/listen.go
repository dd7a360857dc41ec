package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"reins/bot"
	"reins/internal/chat"
	"reins/internal/sleep"
)

const (
	largestBatch  = 256
	waitingDMs    = 1024
	waitingClicks = 64
	waitingAcks   = 4096
)

// arrival is a message that Slack is waiting to have acknowledged.
type arrival struct {
	envelope string
	message  chat.Message
	earlier  []chat.Message // its thread, if that had to be read
	unplaced *post          // set if its sender's company must be looked up first
	stored   chan<- error   // set by a catch-up, which hears how the message fared
}

func (a arrival) isReplayed() bool { return a.stored != nil }

func (a arrival) end(err error) {
	if a.isReplayed() {
		a.stored <- err
	}
}

// listener turns the socket's events into stored messages.
type listener struct {
	*Channel
	socket  *socketmode.Client
	members members
	threads threads
	twins   twins
	errands sync.WaitGroup

	toVet   chan *arrival // pointers, or its room alone would be a tenth of an idle bot's heap
	toStore chan arrival
	clicks  chan socketmode.Event
	acks    chan string

	connected   atomic.Bool
	connections atomic.Int64
	reconnected chan struct{}
}

func newListener(c *Channel, socket *socketmode.Client) *listener {
	return &listener{
		Channel: c, socket: socket, members: members{api: c.api, team: c.identity().TeamID, names: &c.names},
		threads: threads{readings: map[thread]*reading{}}, twins: twins{},
		clicks: make(chan socketmode.Event, waitingClicks), reconnected: make(chan struct{}, 1),
		toVet: make(chan *arrival, waitingDMs), toStore: make(chan arrival, largestBatch), acks: make(chan string, waitingAcks),
	}
}

// run keeps reading, vetting and storing apart, so that a slow look-up of a
// DM's sender delays no channel, and a commit takes all that has come meanwhile.
func (l *listener) run(ctx context.Context) {
	l.errands.Go(func() { each(ctx, l.toVet, l.vet) })
	l.errands.Go(func() { each(ctx, l.toStore, l.store) })
	l.errands.Go(func() { each(ctx, l.acks, l.sendAck) })
	l.errands.Go(func() { each(ctx, l.clicks, l.click) })
	l.errands.Go(func() { each(ctx, l.names.wake, l.keepNames) })
	l.errands.Go(func() { l.keepUp(ctx) })
	each(ctx, l.socket.Events, l.read)
	l.errands.Wait()
}

func each[T any](ctx context.Context, items <-chan T, handle func(context.Context, T)) {
	for {
		select {
		case item := <-items:
			handle(ctx, item)
		case <-ctx.Done():
			return
		}
	}
}

func (l *listener) read(ctx context.Context, event socketmode.Event) {
	switch data := event.Data.(type) {
	case slackevents.EventsAPIEvent:
		p, isPost := postOf(data.InnerEvent.Data)
		if isPost && data.IsExtSharedChannel {
			l.names.noteShared(p.channel)
		}
		if isPost && l.wants(p) {
			l.route(ctx, p, arrival{envelope: event.Request.EnvelopeID})
			return
		}
	case slack.InteractionCallback:
		select {
		case l.clicks <- event:
		default: // with no acknowledgement, Slack shows that the click has failed
		}
		return
	case *socketmode.ConnectedEvent:
		l.connected.Store(true)
		l.connections.Add(1)
		sleep.Wake(l.reconnected)
		l.log.Info("connected to Slack", "team", l.identity().Team, "as", l.identity().User)
		l.host.Report(ctx, chat.Health{State: chat.Up})
	case *slack.ConnectingEvent: // also after Slack's pings have stopped
		l.connected.Store(false)
		if data.Attempt <= 1 && data.ConnectionCount > 0 {
			l.host.Report(ctx, chat.Health{State: chat.Down, Cause: "the connection was lost"})
		}
	case *slack.ConnectionErrorEvent:
		l.host.Report(ctx, chat.Health{State: chat.Down, Cause: fmt.Sprint(data.ErrorObj)})
		l.log.Warn("cannot connect to Slack; retrying", "in", data.Backoff, "err", data.ErrorObj)
	case *socketmode.ErrorBadMessage:
		l.log.Warn("skipping a Slack event that cannot be read", "err", data.Cause)
		var envelope struct {
			ID string `json:"envelope_id"`
		}
		if json.Unmarshal(data.Message, &envelope) == nil {
			l.ack(envelope.ID)
		}
	}
	if event.Request != nil {
		if open := event.Request.NumConnections; open > 1 && !l.HasPeers {
			l.log.Warn("this Slack app has other connections; unless they are ours and closing, they take a share of its events", "connections", open)
		}
		l.ack(event.Request.EnvelopeID)
	}
}

func (l *listener) route(ctx context.Context, p post, a arrival) {
	if l.isUnplaced(p) {
		a.unplaced = &p
	}
	a.message = l.vetted(ctx, p)
	if !p.direct && a.unplaced == nil || p.change == chat.Deleted || p.user == l.settings.Owner {
		l.afterItsThread(ctx, a)
		return
	}
	select {
	case l.toVet <- new(a):
	default:
		l.log.Warn("too many senders are being looked up; Slack will send this message again", "user", a.message.Sender)
		a.end(errors.New("too many senders are being looked up"))
	}
}

func (l *listener) vet(ctx context.Context, a *arrival) {
	full, err := l.members.isFull(ctx, a.message.Sender)
	switch {
	case err != nil:
		l.log.Warn("cannot tell who sent a message; Slack will send it again", "user", a.message.Sender, "err", err)
		l.noteScope(ctx, err)
		a.end(err)
	case a.unplaced != nil:
		a.unplaced.team = cmp.Or(l.names.get(a.unplaced.user).team, unknownTeam)
		a.message = l.vetted(ctx, *a.unplaced)
		l.afterItsThread(ctx, *a)
	case full:
		l.afterItsThread(ctx, *a)
	default:
		l.log.Info("ignoring a DM from a guest or an outsider", "user", a.message.Sender)
		l.ack(a.envelope)
		a.end(nil)
	}
}

func (l *listener) queue(ctx context.Context, a arrival) {
	select {
	case l.toStore <- a:
	case <-ctx.Done():
	}
}

func (l *listener) store(ctx context.Context, first arrival) {
	arrivals := []arrival{first}
	for range len(l.toStore) {
		arrivals = append(arrivals, <-l.toStore)
	}
	var messages []chat.Message
	for _, a := range arrivals {
		if messages = append(messages, a.earlier...); !l.twins.isSecond(a.message) {
			messages = append(messages, a.message)
		}
	}
	var err error
	if len(messages) > 0 {
		err = l.host.Commit(ctx, bot.Batch{Messages: messages})
	}
	if err != nil {
		clear(l.twins)
	}
	if err != nil && ctx.Err() == nil {
		l.log.Error("not acknowledging; Slack will send these again", "messages", len(messages), "err", err)
	}
	for _, a := range arrivals {
		if a.end(err); err == nil {
			l.ack(a.envelope)
		}
	}
}

// ack never waits. The library sends nothing while it reconnects, and does not
// reconnect until its events have been read, so a reader that waited would wait for ever.
func (l *listener) ack(envelope string) {
	if envelope == "" {
		return
	}
	select {
	case l.acks <- envelope:
	default:
		l.log.Warn("too many acknowledgements are waiting; Slack will send this event again")
	}
}

func (l *listener) sendAck(ctx context.Context, envelope string) {
	if err := l.socket.AckCtx(ctx, envelope, nil); err != nil && ctx.Err() == nil {
		l.log.Warn("could not acknowledge an event", "err", err)
	}
}
