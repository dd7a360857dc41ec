package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"reins/internal/sleep"

	"github.com/gorilla/websocket"
)

// Said is a message by a person.
type Said struct {
	Channel, User, Thread, Text string
	Extra                       map[string]any // further fields of the event
	Missed                      bool           // it is only in the history, as after a long absence
}

// Event is a message as it was sent to the bot.
type Event struct {
	TS        string
	envelopes []*envelope
}

type envelope struct {
	id    string
	event object
	click bool // the event is a button's payload
	acked bool
	sent  time.Time
}

// Say sends a message as Slack does: a mention in a channel comes twice.
func (s *Slack) Say(said Said) (e Event) {
	s.update(func() {
		e.TS = s.nextTS()
		event := object{"type": "message", "channel": said.Channel, "user": said.User, "text": said.Text, "ts": e.TS, "channel_type": "channel"}
		if said.Thread != "" {
			event["thread_ts"] = said.Thread
		}
		direct := strings.HasPrefix(said.Channel, "D")
		if direct {
			event["channel_type"] = "im"
		}
		maps.Copy(event, said.Extra)
		if event["type"] == "message" && event["message"] == nil && event["deleted_ts"] == nil {
			s.said = append(s.said, event)
		}
		if e.TS = event["ts"].(string); said.Missed {
			return
		}
		e.envelopes = append(e.envelopes, s.publish(event))
		if !direct && strings.Contains(said.Text, Mention) {
			mention := maps.Clone(event)
			mention["type"] = "app_mention"
			e.envelopes = append(e.envelopes, s.publish(mention))
		}
	})
	return e
}

// Redeliver sends a message again, as after a lost acknowledgement.
func (s *Slack) Redeliver(old Event) Event {
	again := Event{TS: old.TS}
	s.update(func() {
		for _, e := range old.envelopes {
			again.envelopes = append(again.envelopes, s.publish(e.event))
		}
	})
	return again
}

// Acked waits until the bot has acknowledged a message.
func (s *Slack) Acked(e Event) Event {
	s.t.Helper()
	for _, envelope := range e.envelopes {
		s.await("the acknowledgement of "+e.TS, func() bool { return envelope.acked })
	}
	return e
}

// IsAcked reports whether the bot has acknowledged any copy of a message yet.
func (s *Slack) IsAcked(e Event) (acked bool) {
	s.update(func() {
		for _, envelope := range e.envelopes {
			acked = acked || envelope.acked
		}
	})
	return acked
}

// Click presses the button of a post that has a label.
func (s *Slack) Click(p Post, user, label string) (e Event) {
	s.t.Helper()
	var blocks []struct {
		ID       string `json:"block_id"`
		Elements []object
	}
	_ = json.Unmarshal([]byte(p.Form.Get("blocks")), &blocks) // or it has no such button
	for _, block := range blocks {
		for _, button := range block.Elements {
			if button["text"].(object)["text"] != label {
				continue
			}
			s.update(func() {
				button["block_id"], button["action_ts"] = block.ID, s.nextTS()
				click := &envelope{id: fmt.Sprint("envelope-", len(s.envelopes)), click: true, event: object{
					"type": "block_actions", "user": object{"id": user}, "channel": object{"id": p.Channel},
					"container": object{"message_ts": p.TS}, "message": p.wire(), "actions": []object{button},
				}}
				s.envelopes, e = append(s.envelopes, click), Event{TS: p.TS, envelopes: []*envelope{click}}
				s.transmit(click)
			})
			return e
		}
	}
	s.t.Fatalf("no button %q in %s", label, p.Form.Get("blocks"))
	return e
}

func (s *Slack) publish(event object) *envelope {
	e := &envelope{id: fmt.Sprint("envelope-", len(s.envelopes)), event: event}
	s.envelopes = append(s.envelopes, e)
	s.transmit(e)
	return e
}

func (s *Slack) transmit(e *envelope) {
	if e.sent = time.Now(); len(s.conns) == 0 {
		return
	}
	conn := s.conns[len(s.conns)-1]
	if s.pick != nil {
		conn = s.pick()
	}
	if e.click {
		_ = conn.WriteJSON(object{"type": "interactive", "envelope_id": e.id, "payload": e.event})
	} else { // if the write fails, the next connection gets it
		_ = conn.WriteJSON(object{"type": "events_api", "envelope_id": e.id, "payload": object{
			"type": "event_callback", "team_id": Team, "event_id": e.id, "event": e.event, "is_ext_shared_channel": s.isShared(e.event["channel"]),
		}})
	}
}

func (s *Slack) serveSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	defer s.update(func() { s.conns = slices.DeleteFunc(s.conns, func(c *websocket.Conn) bool { return c == conn }) })
	s.update(func() {
		s.conns = append(s.conns, conn)
		_ = conn.WriteJSON(object{"type": "hello", "num_connections": 1})
		for _, e := range s.envelopes {
			if !e.acked {
				s.transmit(e)
			}
		}
	})
	var pinging sync.WaitGroup
	ctx, stop := context.WithCancel(r.Context())
	defer pinging.Wait()
	defer stop()
	pinging.Go(func() { ping(ctx, conn) })
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if conn.ReadJSON(&ack) != nil {
			return
		}
		var n int
		if _, err := fmt.Sscanf(ack.ID, "envelope-%d", &n); err != nil {
			s.t.Errorf("an acknowledgement of %q, which was never sent", cmp.Or(ack.ID, "nothing"))
			return
		}
		s.update(func() { s.envelopes[n].acked = true })
	}
}

// ping shows that the socket is alive, as Slack does. A client gives up one that is silent for 30 seconds.
func ping(ctx context.Context, conn *websocket.Conn) {
	for sleep.For(ctx, 10*time.Second) {
		_ = conn.WriteControl(websocket.PingMessage, nil, time.Time{}) // the reader sees a failure too
	}
}

// HangUp closes the socket, as a network that fails does.
func (s *Slack) HangUp() {
	s.update(func() {
		for _, conn := range s.conns {
			_ = conn.Close() // it may be closed already
		}
	})
}

// Spread gives the events to all sockets in turn, and sends again what is not acknowledged in three seconds.
func (s *Slack) Spread() {
	turn := 0
	s.update(func() {
		s.pick = func() *websocket.Conn {
			turn++
			return s.conns[turn%len(s.conns)]
		}
	})
	Background(s.t, func(ctx context.Context) error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(time.Second / 4):
			}
			s.update(func() {
				for _, e := range s.envelopes {
					if !e.acked && time.Since(e.sent) > 3*time.Second {
						s.transmit(e)
					}
				}
			})
		}
	})
}

// Prefer gives every event to one socket, counted from the oldest.
func (s *Slack) Prefer(socket int) {
	s.update(func() { s.pick = func() *websocket.Conn { return s.conns[min(socket, len(s.conns)-1)] } })
}
