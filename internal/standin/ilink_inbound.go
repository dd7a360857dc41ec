package standin

import (
	"context"
	"crypto/aes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// ILinkText is a text item.
func ILinkText(text string) map[string]any {
	return object{"type": 1, "text_item": object{"text": text}}
}

// File encrypts a file, and returns the item that links to it, by a whole address or by a query alone.
func (l *ILink) File(name string, plain []byte, whole bool) map[string]any {
	key, query := l.seal(plain)
	media := object{"encrypt_query_param": query, "aes_key": base64.StdEncoding.EncodeToString([]byte(hex.EncodeToString(key)))}
	if whole {
		media["full_url"], media["encrypt_query_param"] = l.URL+"/cdn/download?encrypted_query_param="+query, ""
	}
	return object{"type": 4, "file_item": object{"file_name": name, "len": fmt.Sprint(len(plain)), "media": media}}
}

// Image encrypts a picture, and returns its item, in which only aeskey is the right key.
func (l *ILink) Image(plain []byte) map[string]any {
	key, query := l.seal(plain)
	media := object{"encrypt_query_param": query, "aes_key": base64.StdEncoding.EncodeToString(make([]byte, aes.BlockSize))}
	return object{"type": 2, "image_item": object{"aeskey": hex.EncodeToString(key), "media": media}}
}

func (l *ILink) seal(plain []byte) (key []byte, query string) {
	key = []byte("sixteen byte key")
	block, _ := aes.NewCipher(key) // the size is right
	sealed := padded(plain, aes.BlockSize)
	for piece := range slices.Chunk(sealed, aes.BlockSize) {
		block.Encrypt(piece, piece)
	}
	l.update(func() { query, l.media = fmt.Sprint("file-", len(l.media)), append(l.media, sealed) })
	return key, query
}

func (l *ILink) serveMedia(w http.ResponseWriter, r *http.Request) {
	var n int
	var sealed []byte
	l.update(func() {
		if _, err := fmt.Sscanf(r.FormValue("encrypted_query_param"), "file-%d", &n); err == nil && n < len(l.media) {
			sealed = l.media[n]
		}
	})
	if sealed == nil || r.Header.Get("Authorization") != "" {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(sealed) // the client may stop at its limit
}

// Say sends a message, and returns its id. One by ILinkUser opens the window.
func (l *ILink) Say(user string, items ...map[string]any) (id uint64) {
	l.update(func() {
		l.lastID++
		id = l.lastID
		if user == ILinkUser {
			l.heardAt, l.spent = time.Now(), 0
		}
		l.inbox = append(l.inbox, object{"message_id": id, "from_user_id": user, "to_user_id": ILinkBot, "message_type": 1,
			"create_time_ms": time.Now().UnixMilli(), "context_token": fmt.Sprint("context-", id), "item_list": items})
	})
	return id
}

// Replay has the next poll bring every message again.
func (l *ILink) Replay() { l.update(func() { l.resend, l.read = 0, 0 }) }

// Drained waits until the bot polls with a cursor that is past every message.
func (l *ILink) Drained() {
	l.t.Helper()
	l.await("the bot to read iLink's messages", func() bool { return l.polling > 0 && l.read == len(l.inbox) && l.resend < 0 })
}

func iLinkPlace(cursor string) (n int) {
	_, _ = fmt.Sscanf(cursor, "cursor-%d", &n) // no cursor is the start
	return n
}

func (l *ILink) holdPoll(r *http.Request, token, cursor string) bool {
	defer l.update(func() { l.polling-- })
	l.update(func() { l.read, l.polling = iLinkPlace(cursor), l.polling+1 })
	return l.hold(r, func() bool { return l.down || token != l.token || l.resend >= 0 || iLinkPlace(cursor) < len(l.inbox) })
}

// hold returns once there is news, or false if the client has left.
func (l *ILink) hold(r *http.Request, news func() bool) bool {
	defer context.AfterFunc(r.Context(), func() { l.update(func() {}) })()
	for {
		met, changed := l.look(news)
		if met || r.Context().Err() != nil {
			return r.Context().Err() == nil
		}
		<-changed
	}
}

func (l *ILink) updates(cursor string) object {
	from := min(iLinkPlace(cursor), len(l.inbox))
	if l.resend >= 0 {
		from, l.resend, l.read = l.resend, -1, 0
	}
	return object{"msgs": l.inbox[from:], "get_updates_buf": fmt.Sprint("cursor-", len(l.inbox)), "longpolling_timeout_ms": 35000}
}
