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
	File                  *File // if it is one
	TS                    string
}

// Fault is a way for a Web API call to go wrong. The zero value is none.
type Fault struct {
	Error      string // an error code, inside a 200
	Needed     string // the scope that is missing
	Status     int
	RetryAfter string
	Hang       bool // until the caller hangs up
	Lands      bool // a post is made all the same
}

// Slack is a workspace's Web API and Socket Mode endpoint.
type Slack struct {
	URL string

	watched
	fault func(method string, form url.Values) Fault
	users map[string]object
	posts []Post
	calls map[string]int
	workspace
	clock     int64                  // the last ts, in microseconds
	conns     []*websocket.Conn      // oldest first
	pick      func() *websocket.Conn // if nil, the newest gets every event
	envelopes []*envelope

	disconnect func() // of the Web API
}

// StartSlack serves a workspace until the test ends.
func StartSlack(t testing.TB) *Slack {
	s := &Slack{watched: watched{t: t}, users: map[string]object{}, calls: map[string]int{}, workspace: newWorkspace()}
	mux := http.NewServeMux()
	mux.HandleFunc("/socket", s.serveSocket)
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("/files/{id}", s.serveFile)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL, s.disconnect = server.URL+"/api/", server.CloseClientConnections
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

// Forget drops all that was said and posted so far, which a long run has no room for, and the Web API's connections.
func (s *Slack) Forget() {
	defer s.disconnect()
	s.update(func() {
		s.posts, s.said, s.changes = nil, nil, nil
		for _, e := range s.envelopes {
			if e.acked {
				e.event = nil
			}
		}
	})
}

func (s *Slack) nextTS() string {
	s.clock = max(s.clock+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.clock/1e6, s.clock%1e6)
}

func (s *Slack) serveAPI(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		return
	}
	method, fault, reply := r.PathValue("method"), Fault{}, object{}
	s.update(func() {
		w.Header().Set("X-OAuth-Scopes", s.scopes)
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
		writeJSON(w, object{"ok": false, "error": f.Error, "needed": f.Needed})
	default:
		reply["ok"] = reply["error"] == nil
		writeJSON(w, reply)
	}
}

func (s *Slack) call(method string, form url.Values, host string) object {
	switch method {
	case "auth.test":
		return object{"url": "https://home.slack.test/", "team": "home", "team_id": Team, "user": "reins", "user_id": BotUser, "bot_id": "B0BOT"}
	case "apps.connections.open":
		return object{"url": "ws://" + host + "/socket"}
	case "users.info":
		return object{"user": s.user(form.Get("user"))}
	case "conversations.open":
		return object{"channel": object{"id": dmOf(form.Get("users"))}}
	case "chat.postMessage":
		post := Post{Channel: dmOf(form.Get("channel")), Thread: form.Get("thread_ts"), Text: form.Get("text"), Form: form}
		return object{"channel": post.Channel, "ts": s.post(post)}
	case "conversations.replies", "conversations.history":
		return s.history(form)
	}
	return s.callOptional(method, form, host)
}

func (s *Slack) user(id string) object {
	user := object{"id": id, "team_id": Team}
	maps.Copy(user, s.users[id])
	return user
}

func (s *Slack) post(p Post) (ts string) {
	p.TS = s.nextTS()
	s.posts, s.said = append(s.posts, p), append(s.said, p.wire())
	event := p.wire()
	delete(event, "metadata")
	s.publish(event)
	return p.TS
}

// dmOf turns a user's id into their DM's, and leaves a channel's as it is.
func dmOf(id string) string {
	if rest, isUser := strings.CutPrefix(id, "U"); isUser {
		return "D" + rest
	}
	return id
}

func (p Post) wire() object {
	message := object{"type": "message", "channel": p.Channel, "user": BotUser, "bot_id": "B0BOT", "text": p.Text, "ts": p.TS, "thread_ts": p.Thread}
	if p.File != nil {
		message["files"] = []object{{"title": p.File.Name, "size": len(p.File.Content)}}
	}
	if p.Form.Has("blocks") {
		message["blocks"] = json.RawMessage(p.Form.Get("blocks"))
	}
	if p.Form.Has("metadata") {
		message["metadata"] = json.RawMessage(p.Form.Get("metadata"))
	}
	return message
}
