package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"reins/bot"
	"reins/internal/chat"
)

const (
	largestBatch = 256
	waitingDMs   = 1024
)

// arrival is a message that Slack is waiting to have acknowledged.
type arrival struct {
	envelope string
	message  chat.Message
}

// listener turns the socket's events into stored messages.
type listener struct {
	*Channel
	socket  *socketmode.Client
	self    *slack.AuthTestResponse
	members members

	toVet, toStore chan arrival
}

func newListener(c *Channel, socket *socketmode.Client, self *slack.AuthTestResponse) *listener {
	return &listener{
		Channel: c, socket: socket, self: self, members: members{api: c.api, team: self.TeamID},
		toVet: make(chan arrival, waitingDMs), toStore: make(chan arrival, largestBatch),
	}
}

// run keeps reading, vetting and storing apart, so that a slow look-up of a
// DM's sender delays no channel, and a commit takes all that has come meanwhile.
func (l *listener) run(ctx context.Context) {
	var stages sync.WaitGroup
	stages.Go(func() { each(ctx, l.toVet, l.vet) })
	stages.Go(func() { each(ctx, l.toStore, l.store) })
	each(ctx, l.socket.Events, l.read)
	stages.Wait()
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
		if message, wanted := l.message(data.InnerEvent.Data); wanted {
			l.route(ctx, arrival{event.Request.EnvelopeID, message})
			return
		}
	case *socketmode.ConnectedEvent:
		l.connected.Store(true)
		l.log.Info("connected to Slack", "team", l.self.Team, "as", l.self.User)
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
			l.ack(ctx, envelope.ID)
		}
	}
	if event.Request != nil {
		l.ack(ctx, event.Request.EnvelopeID)
	}
}

func (l *listener) route(ctx context.Context, a arrival) {
	if !a.message.Direct || a.message.Change == chat.Deleted || string(a.message.Sender) == l.settings.Owner {
		l.queue(ctx, a)
		return
	}
	select {
	case l.toVet <- a:
	default:
		l.log.Warn("too many DMs are waiting; Slack will send this one again", "user", a.message.Sender)
	}
}

func (l *listener) vet(ctx context.Context, a arrival) {
	full, err := l.members.isFull(ctx, a.message.Sender)
	switch {
	case err != nil:
		l.log.Warn("cannot tell who sent a DM; Slack will send it again (the app needs the scope users:read)", "user", a.message.Sender, "err", err)
	case full:
		l.queue(ctx, a)
	default:
		l.log.Info("ignoring a DM from a guest or an outsider", "user", a.message.Sender)
		l.ack(ctx, a.envelope)
	}
}

func (l *listener) queue(ctx context.Context, a arrival) {
	select {
	case l.toStore <- a:
	case <-ctx.Done():
	}
}

func (l *listener) store(ctx context.Context, first arrival) {
	envelopes, messages := []string{first.envelope}, []chat.Message{first.message}
	for range len(l.toStore) {
		next := <-l.toStore
		envelopes, messages = append(envelopes, next.envelope), append(messages, next.message)
	}
	if err := l.host.Commit(ctx, bot.Batch{Messages: messages}); err != nil {
		if ctx.Err() == nil {
			l.log.Error("not acknowledging; Slack will send these again", "messages", len(messages), "err", err)
		}
		return
	}
	for _, envelope := range envelopes {
		l.ack(ctx, envelope)
	}
}

func (l *listener) ack(ctx context.Context, envelope string) {
	if envelope == "" {
		return
	}
	if err := l.socket.AckCtx(ctx, envelope, nil); err != nil && ctx.Err() == nil {
		l.log.Warn("could not acknowledge an event", "err", err)
	}
}
