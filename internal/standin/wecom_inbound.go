package standin

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// WeComEvent is a callback as it was sent to the bot.
type WeComEvent struct {
	cmd, requestID string
	body           object
	chat           string
	at             time.Time
	read           bool
}

type weComMedia struct {
	name   string
	sealed []byte
	at     time.Time
}

// WeComText is the content of a text message.
func WeComText(text string) map[string]any {
	return object{"msgtype": "text", "text": object{"content": text}}
}

// Media encrypts a file, and returns the content of a message of a kind that links to it.
func (w *WeCom) Media(kind, name string, plain []byte) (content map[string]any) {
	key := sha256.Sum256([]byte(name))
	block, _ := aes.NewCipher(key[:]) // the size is right
	sealed := padded(plain, len(key))
	cipher.NewCBCEncrypter(block, key[:aes.BlockSize]).CryptBlocks(sealed, sealed)
	w.update(func() {
		link := object{"url": fmt.Sprint(w.httpURL, "/media/", len(w.media)), "aeskey": base64.RawStdEncoding.EncodeToString(key[:])}
		w.media, content = append(w.media, weComMedia{name, sealed, time.Now()}), object{"msgtype": kind, kind: link}
	})
	return content
}

func padded(plain []byte, block int) []byte {
	n := block - len(plain)%block
	return append(bytes.Clone(plain), bytes.Repeat([]byte{byte(n)}, n)...)
}

func (w *WeCom) serveMedia(rw http.ResponseWriter, r *http.Request) {
	var file weComMedia
	w.update(func() {
		if n, err := strconv.Atoi(r.PathValue("n")); err == nil && n < len(w.media) {
			file = w.media[n]
		}
	})
	if time.Since(file.at) > 5*time.Minute {
		http.Error(rw, "expired", http.StatusForbidden)
		return
	}
	rw.Header().Set("Content-Disposition", `attachment; filename="`+url.PathEscape(file.name)+`"`)
	_, _ = rw.Write(file.sealed) // the client may stop at its limit
}

// Say sends a message. With no group it is a DM. The real service keeps nothing
// for a bot that is away; this is a person who waits until it is there.
func (w *WeCom) Say(group, user string, content map[string]any) *WeComEvent {
	return w.deliver("aibot_msg_callback", group, user, content)
}

// Click presses a card's button as user. Live bots get the event nested, and the SDK's types have it flat.
func (w *WeCom) Click(post WeComPost, button int, user string, nested bool) *WeComEvent {
	event := object{"event_key": post.Card.Buttons[button].Key, "task_id": post.Card.ID}
	if nested {
		event = object{"template_card_event": event}
	}
	event["eventtype"] = "template_card_event"
	group := ""
	if post.InGroup {
		group = post.Chat
	}
	return w.deliver("aibot_event_callback", group, user, object{"msgtype": "event", "event": event})
}

func (w *WeCom) deliver(cmd, group, user string, content object) *WeComEvent {
	e := &WeComEvent{chat: user, body: object{"chattype": "single", "from": object{"userid": user}}}
	if group != "" {
		e.chat, e.body["chattype"], e.body["chatid"] = group, "group", group
	}
	maps.Copy(e.body, content)
	w.update(func() {
		w.written[e.chat] = group != ""
		w.publish(cmd, e)
	})
	return e
}

// Redeliver sends a callback again, under a new request id.
func (w *WeCom) Redeliver(old *WeComEvent) {
	w.update(func() { w.publish(old.cmd, &WeComEvent{body: old.body, chat: old.chat}) })
}

func (w *WeCom) publish(cmd string, e *WeComEvent) {
	e.cmd, e.requestID, e.at = cmd, fmt.Sprint("callback-", len(w.callbacks)), time.Now()
	if e.body["msgid"] == nil {
		e.body["msgid"], e.body["aibotid"] = fmt.Sprint("msg-", len(w.callbacks)), WeComBot
	}
	w.callbacks = append(w.callbacks, e)
	w.transmit(e)
}

// transmit follows a callback with a WebSocket ping, whose pong shows that a live bot has read it.
func (w *WeCom) transmit(e *WeComEvent) {
	if w.conn != nil { // if a write fails, the next connection gets it
		_ = w.conn.WriteJSON(object{"cmd": e.cmd, "headers": object{"req_id": e.requestID}, "body": e.body})
		_ = w.conn.WriteMessage(websocket.PingMessage, []byte(e.requestID))
	}
}

func (w *WeCom) callback(requestID string) *WeComEvent {
	if n, err := strconv.Atoi(strings.TrimPrefix(requestID, "callback-")); err == nil && n < len(w.callbacks) {
		return w.callbacks[n]
	}
	return &WeComEvent{}
}

// Pass ages all that has happened.
func (w *WeCom) Pass(d time.Duration) {
	w.update(func() {
		for _, e := range w.callbacks {
			e.at = e.at.Add(-d)
		}
		for _, post := range w.posts {
			post.at = post.at.Add(-d)
		}
		for i := range w.media {
			w.media[i].at = w.media[i].at.Add(-d)
		}
	})
}
