package standin

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
)

// The bot that WeCom knows.
const (
	WeComBot     = "aib-test"
	WeComSecret  = "wecom-secret-0123"
	WeComMention = "@小缰 "
)

// WeCom is the AI bot's long connection. It refuses what the service is known
// to refuse, with its error codes.
type WeCom struct {
	watched
	URL     string
	httpURL string

	conn          *websocket.Conn // the one that has subscribed
	subscriptions int
	pings         int
	down, deaf    bool

	callbacks []*WeComEvent
	media     []weComMedia
	written   map[string]bool // the chats in which somebody has written
	posts     []*WeComPost
	refusals  []int
	failNext  []int
}

// StartWeCom serves until the test ends.
func StartWeCom(t testing.TB) *WeCom {
	w := &WeCom{watched: watched{t: t}, written: map[string]bool{}}
	routes := http.NewServeMux()
	routes.HandleFunc("/{$}", w.serveSocket)
	routes.HandleFunc("/media/{n}", w.serveMedia)
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		w.SetDown(true)
		server.Close()
	})
	w.URL, w.httpURL = "ws"+strings.TrimPrefix(server.URL, "http"), server.URL
	return w
}

// Subscribed waits for the nth accepted subscription, and returns how many there have been.
func (w *WeCom) Subscribed(n int) (all int) {
	w.t.Helper()
	w.await("a subscription to WeCom", func() bool {
		all = w.subscriptions
		return all >= n
	})
	return all
}

// Pinged waits for the nth ping.
func (w *WeCom) Pinged(n int) {
	w.t.Helper()
	w.await("a ping", func() bool { return w.pings >= n })
}

// SetDown drops the connection and takes no other, or ends that.
func (w *WeCom) SetDown(down bool) {
	w.update(func() {
		if w.down = down; down {
			w.hangUp()
		}
	})
}

// SetDeaf leaves connections open and answers nothing on them, or ends that.
func (w *WeCom) SetDeaf(deaf bool) { w.update(func() { w.deaf = deaf }) }

// Evict does what another program's subscription does.
func (w *WeCom) Evict() { w.update(w.evict) }

func (w *WeCom) evict() {
	w.publish("aibot_event_callback", &WeComEvent{read: true, body: object{"msgtype": "event", "event": object{"eventtype": "disconnected_event"}}})
	if w.conn != nil { // a reset could overtake the event
		_ = w.conn.WriteMessage(websocket.CloseMessage, nil)
		w.conn = nil
	}
}

func (w *WeCom) hangUp() {
	if w.conn != nil {
		_ = w.conn.Close()
		w.conn = nil
	}
}

// FailNext refuses the next messages, one with each code.
func (w *WeCom) FailNext(codes ...int) { w.update(func() { w.failNext = codes }) }

// Refusals waits until n frames have been refused, and returns their codes.
func (w *WeCom) Refusals(n int) (codes []int) {
	w.t.Helper()
	w.await("WeCom to refuse a frame", func() bool {
		codes = slices.Clone(w.refusals)
		return len(codes) >= n
	})
	return codes
}

func (w *WeCom) serveSocket(rw http.ResponseWriter, r *http.Request) {
	var down bool
	if w.update(func() { down = w.down }); down {
		http.Error(rw, "down", http.StatusBadGateway)
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(rw, r, nil)
	if err != nil {
		return
	}
	defer w.update(func() {
		if _ = conn.Close(); w.conn == conn {
			w.conn = nil
		}
	})
	conn.SetPongHandler(func(requestID string) error {
		w.update(func() { w.callback(requestID).read = true })
		return nil
	})
	for {
		_, data, err := conn.ReadMessage()
		if err != nil {
			return
		}
		var f weComFrame
		if err := json.Unmarshal(data, &f); err != nil || f.Headers.ID == "" {
			w.t.Errorf("WeCom got a malformed frame: %s", data)
			return
		}
		w.update(func() { w.answer(conn, f) })
	}
}

func (w *WeCom) answer(conn *websocket.Conn, f weComFrame) {
	if w.deaf {
		return
	}
	code := 0
	switch {
	case f.Cmd == "aibot_subscribe" && f.Body.Bot == WeComBot && f.Body.Secret == WeComSecret:
		w.evict()
		w.conn = conn
		w.subscriptions++
		defer w.transmitUnread()
	case conn != w.conn:
		code = WeComBadSecret
	case f.Cmd == "ping":
		w.pings++
	default:
		code = w.carryOut(f)
	}
	message := "ok"
	if code != 0 {
		w.refusals, message = append(w.refusals, code), "refused"
	}
	_ = conn.WriteJSON(object{"headers": object{"req_id": f.Headers.ID}, "errcode": code, "errmsg": message}) // a test may have killed the client
}

func (w *WeCom) transmitUnread() {
	for _, e := range w.callbacks {
		if !e.read {
			w.transmit(e)
		}
	}
}
