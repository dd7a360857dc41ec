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
	"time"
)

// WeComEvent is a callback as it was sent to the bot.
type WeComEvent struct {
	cmd, requestID string
	body           object
	chat           string
	at             time.Time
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

// Say sends a message once the bot is connected. With no group it is a DM.
func (w *WeCom) Say(group, user string, content map[string]any) *WeComEvent {
	w.t.Helper()
	return w.deliver("aibot_msg_callback", group, user, content)
}

// Click presses a card's button as user. Live bots get the event nested, and the SDK's types have it flat.
func (w *WeCom) Click(post WeComPost, button int, user string, nested bool) *WeComEvent {
	w.t.Helper()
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
	w.t.Helper()
	e := &WeComEvent{chat: user, body: object{"chattype": "single", "from": object{"userid": user}}}
	if group != "" {
		e.chat, e.body["chattype"], e.body["chatid"] = group, "group", group
	}
	maps.Copy(e.body, content)
	w.await("the bot to connect to WeCom", func() bool {
		if w.conn != nil {
			w.written[e.chat] = group != ""
		}
		return w.push(cmd, e)
	})
	return e
}

// Redeliver sends a callback again, under a new request id.
func (w *WeCom) Redeliver(old *WeComEvent) {
	w.t.Helper()
	w.await("the bot to connect to WeCom", func() bool { return w.push(old.cmd, &WeComEvent{body: old.body, chat: old.chat}) })
}

func (w *WeCom) push(cmd string, e *WeComEvent) bool {
	if w.conn == nil {
		return false
	}
	e.cmd, e.requestID, e.at = cmd, fmt.Sprint("callback-", len(w.callbacks)), time.Now()
	if e.body["msgid"] == nil {
		e.body["msgid"], e.body["aibotid"] = fmt.Sprint("msg-", len(w.callbacks)), WeComBot
	}
	w.callbacks = append(w.callbacks, e)
	return w.conn.WriteJSON(object{"cmd": cmd, "headers": object{"req_id": e.requestID}, "body": e.body}) == nil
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
