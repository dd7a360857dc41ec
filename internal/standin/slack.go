package standin

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// Who is who in the workspace.
const (
	Team    = "T0HOME"
	BotUser = "U0BOT"
	Mention = "<@" + BotUser + ">"
)

// Post is a message by the bot.
type Post struct {
	Channel, Thread, Text string
	Form                  url.Values
	ts                    string
}

// Fault is a way for a Web API call to go wrong. The zero value is none.
type Fault struct {
	Error      string // an error code, inside a 200
	Status     int
	RetryAfter string
	Hang       bool // until the caller hangs up
	Lands      bool // a post is made all the same
}

// Slack is a workspace's Web API and Socket Mode endpoint.
type Slack struct {
	URL string

	watched
	fault     func(method string, form url.Values) Fault
	users     map[string]object
	posts     []Post
	calls     map[string]int
	serial    int
	conn      *websocket.Conn
	envelopes []*envelope
}

// StartSlack serves a workspace until the test ends.
func StartSlack(t testing.TB) *Slack {
	s := &Slack{watched: watched{t: t}, users: map[string]object{}, calls: map[string]int{}}
	mux := http.NewServeMux()
	mux.HandleFunc("/socket", s.serveSocket)
	mux.HandleFunc("/api/{method}", s.serveAPI)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/api/"
	return s
}

// Break has fault decide how each call goes from now on; nil mends all.
func (s *Slack) Break(fault func(method string, form url.Values) Fault) {
	s.update(func() { s.fault = fault })
}

// BreakMethod has every call of one method fail in one way, and mends the others.
func (s *Slack) BreakMethod(method string, fault Fault) {
	s.Break(func(called string, _ url.Values) Fault {
		if called == method {
			return fault
		}
		return Fault{}
	})
}

// SetUser changes what users.info says of someone, who is otherwise a full member.
func (s *Slack) SetUser(id string, fields map[string]any) { s.update(func() { s.users[id] = fields }) }

// Posts waits for at least n posts, and returns all so far.
func (s *Slack) Posts(n int) (posts []Post) {
	s.t.Helper()
	s.await(fmt.Sprintf("%d posts", n), func() bool {
		posts = slices.Clip(s.posts) // only ever appended to
		return len(posts) >= n
	})
	return posts
}

// Calls waits for at least n calls of a method, and returns how many there were.
func (s *Slack) Calls(method string, n int) (calls int) {
	s.t.Helper()
	s.await(fmt.Sprintf("%d calls of %s", n, method), func() bool {
		calls = s.calls[method]
		return calls >= n
	})
	return calls
}

func (s *Slack) nextTS() string {
	s.serial++
	return fmt.Sprintf("%d.%06d", time.Now().Unix(), s.serial)
}

func (s *Slack) serveAPI(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		return
	}
	method, fault, reply := r.PathValue("method"), Fault{}, object{}
	s.update(func() {
		if s.calls[method]++; s.fault != nil {
			fault = s.fault(method, r.Form)
		}
		if fault == (Fault{}) || fault.Lands {
			reply = s.call(method, r.Form, r.Host)
		}
	})
	fault.write(r.Context(), w, reply)
}

func (f Fault) write(ctx context.Context, w http.ResponseWriter, reply object) {
	switch {
	case f.Hang:
		<-ctx.Done()
	case f.Status != 0:
		w.Header().Set("Retry-After", f.RetryAfter)
		w.WriteHeader(f.Status)
	case f.Error != "":
		writeJSON(w, object{"ok": false, "error": f.Error})
	default:
		reply["ok"] = reply["error"] == nil
		writeJSON(w, reply)
	}
}

func (s *Slack) call(method string, form url.Values, host string) object {
	switch method {
	case "auth.test":
		return object{"team": "home", "team_id": Team, "user": "reins", "user_id": BotUser, "bot_id": "B0BOT"}
	case "apps.connections.open":
		return object{"url": "ws://" + host + "/socket"}
	case "users.info":
		user := object{"id": form.Get("user"), "team_id": Team}
		maps.Copy(user, s.users[form.Get("user")])
		return object{"user": user}
	case "conversations.open":
		return object{"channel": object{"id": dmOf(form.Get("users"))}}
	case "chat.postMessage":
		post := Post{Channel: dmOf(form.Get("channel")), Thread: form.Get("thread_ts"), Text: form.Get("text"), Form: form, ts: s.nextTS()}
		s.posts = append(s.posts, post)
		s.publish(post.wire(false))
		return object{"channel": post.Channel, "ts": post.ts}
	case "conversations.replies", "conversations.history":
		return s.history(form)
	}
	return object{"error": "unknown_method"}
}

// dmOf turns a user's id into their DM's, and leaves a channel's as it is.
func dmOf(id string) string {
	if rest, isUser := strings.CutPrefix(id, "U"); isUser {
		return "D" + rest
	}
	return id
}

// history gives one message a page, so that every caller has to follow the cursor.
func (s *Slack) history(form url.Values) object {
	withMetadata, _ := strconv.ParseBool(form.Get("include_all_metadata"))
	from, _ := strconv.Atoi(form.Get("cursor"))
	for i := from; i < len(s.posts); i++ {
		if p := s.posts[i]; p.Channel == form.Get("channel") && p.Thread == form.Get("ts") && p.ts > form.Get("oldest") {
			return object{"messages": []object{p.wire(withMetadata)}, "has_more": true, "response_metadata": object{"next_cursor": strconv.Itoa(i + 1)}}
		}
	}
	return object{"messages": []object{}}
}

func (p Post) wire(withMetadata bool) object {
	message := object{"type": "message", "channel": p.Channel, "user": BotUser, "bot_id": "B0BOT", "text": p.Text, "ts": p.ts, "thread_ts": p.Thread}
	if withMetadata && p.Form.Has("metadata") {
		message["metadata"] = json.RawMessage(p.Form.Get("metadata"))
	}
	return message
}
