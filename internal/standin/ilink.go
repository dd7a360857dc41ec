package standin

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The accounts that iLink knows.
const (
	ILinkUser = "o9cq80Owner@im.wechat"
	ILinkBot  = "b0t@im.bot"
)

const (
	iLinkFirstID = 18446744073709000001 // no float holds it, and no int64
	iLinkQuota   = 10
)

// ILink is WeChat's official DM. The bot may send ten messages within a day of the user's last.
type ILink struct {
	watched
	URL string

	token   string // empty while it is stale
	doubted string
	logins  int
	scans   []string
	scanner string
	down    bool

	lastID  uint64
	inbox   []object
	read    int // how much of the inbox the bot has moved its cursor past
	resend  int // where the next poll starts, whatever its cursor; negative if nowhere
	polling int
	media   [][]byte

	heardAt  time.Time
	spent    int
	posts    []ILinkPost
	refusals int
	typing   []int
	failNext []int
}

// ILinkPost is a message by the bot.
type ILinkPost struct {
	ID   uint64
	Text string
}

type iLinkCall struct {
	Cursor  *string `json:"get_updates_buf"`
	User    string  `json:"ilink_user_id"`
	Ticket  string  `json:"typing_ticket"`
	Status  int
	Message struct {
		To      string `json:"to_user_id"`
		Client  string `json:"client_id"`
		Type    int    `json:"message_type"`
		State   int    `json:"message_state"`
		Context string `json:"context_token"`
		Items   []struct {
			Type int
			Text struct{ Text string } `json:"text_item"`
		} `json:"item_list"`
	} `json:"msg"`
	Base struct {
		Version string `json:"channel_version"`
	} `json:"base_info"`
}

// StartILink serves until the test ends.
func StartILink(t testing.TB) *ILink {
	l := &ILink{watched: watched{t: t}, lastID: iLinkFirstID, resend: -1}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /ilink/bot/get_bot_qrcode", l.serveQR)
	routes.HandleFunc("GET /ilink/bot/get_qrcode_status", l.serveScan)
	routes.HandleFunc("POST /ilink/bot/{call...}", l.serveCall)
	routes.HandleFunc("GET /cdn/download", l.serveMedia)
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		l.SetDown(true)
		server.Close()
	})
	l.URL = server.URL
	return l
}

// SetDown answers every call with HTTP 502, or ends that.
func (l *ILink) SetDown(down bool) { l.update(func() { l.down = down }) }

// Expire makes the token stale.
func (l *ILink) Expire() { l.update(func() { l.token = "" }) }

// Doubt has the token taken for stale until a scan finds it still bound.
func (l *ILink) Doubt() { l.update(func() { l.doubted, l.token = l.token, "" }) }

// Pass ages the user's messages.
func (l *ILink) Pass(d time.Duration) {
	l.update(func() {
		l.heardAt = l.heardAt.Add(-d)
		for _, m := range l.inbox {
			m["create_time_ms"] = m["create_time_ms"].(int64) - d.Milliseconds()
		}
	})
}

// FailNext answers the next messages with an HTTP status each.
func (l *ILink) FailNext(statuses ...int) { l.update(func() { l.failNext = statuses }) }

// Posts waits for n messages, and returns all of them.
func (l *ILink) Posts(n int) (posts []ILinkPost) {
	l.t.Helper()
	l.await("posts on iLink", func() bool {
		posts = slices.Clone(l.posts)
		return len(posts) >= n
	})
	return posts
}

// Refusals waits until n messages have met a closed window, and returns how many have.
func (l *ILink) Refusals(n int) (all int) {
	l.t.Helper()
	l.await("iLink to refuse a message", func() bool {
		all = l.refusals
		return all >= n
	})
	return all
}

// Typing waits until the last typing signal is on or off.
func (l *ILink) Typing(on bool) {
	l.t.Helper()
	l.await("a typing signal", func() bool { return len(l.typing) > 0 && l.typing[len(l.typing)-1] == 1 == on })
}

func (l *ILink) checkHeaders(r *http.Request) {
	_, badVersion := strconv.Atoi(r.Header.Get("iLink-App-ClientVersion"))
	if r.Header.Get("iLink-App-Id") != "bot" || badVersion != nil {
		l.t.Errorf("iLink's %s lacks the app's headers: %v", r.URL.Path, r.Header)
	}
	uin, _ := base64.StdEncoding.DecodeString(r.Header.Get("X-WECHAT-UIN"))
	_, badUIN := strconv.ParseUint(string(uin), 10, 32)
	if r.Method == http.MethodPost && (badUIN != nil || r.Header.Get("AuthorizationType") != "ilink_bot_token") {
		l.t.Errorf("iLink's %s lacks the headers of a POST: %v", r.URL.Path, r.Header)
	}
}

func (l *ILink) serveCall(w http.ResponseWriter, r *http.Request) {
	l.checkHeaders(r)
	var call iLinkCall
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		return // a test has killed the client
	}
	name, token := r.PathValue("call"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if call.Base.Version == "" || name == "getupdates" && call.Cursor == nil {
		l.t.Errorf("iLink's %s lacks a field", name)
		return
	}
	if name == "getupdates" && !l.holdPoll(r, token, *call.Cursor) {
		return
	}
	l.update(func() {
		switch {
		case l.down:
			w.WriteHeader(http.StatusBadGateway)
		case token == "" || token != l.token:
			writeJSON(w, object{"errcode": -14, "errmsg": "session timeout"})
		case name == "sendmessage" && len(l.failNext) > 0:
			w.WriteHeader(l.failNext[0])
			l.failNext = l.failNext[1:]
		default:
			writeJSON(w, l.carryOut(name, call))
		}
	})
}

func (l *ILink) carryOut(name string, call iLinkCall) object {
	switch name {
	case "getupdates":
		return l.updates(*call.Cursor)
	case "sendmessage":
		return l.accept(call)
	case "getconfig":
		return object{"ret": 0, "typing_ticket": "ticket-" + call.User}
	case "sendtyping":
		if call.Ticket != "ticket-"+ILinkUser {
			return object{"ret": -1}
		}
		l.typing = append(l.typing, call.Status)
	case "msg/notifystart", "msg/notifystop":
	default:
		l.t.Errorf("iLink has no call %q", name)
	}
	return object{}
}

func (l *ILink) accept(call iLinkCall) object {
	m := call.Message
	if m.Client == "" || m.Type != 2 || m.State != 2 || len(m.Items) != 1 || m.Items[0].Type != 1 || len([]rune(m.Items[0].Text.Text)) > 4000 {
		l.t.Errorf("iLink got a malformed message: %.300s", fmt.Sprint(m))
		return object{"ret": -1}
	}
	if m.To != ILinkUser || m.Context == "" || l.spent >= iLinkQuota || time.Since(l.heardAt) > 24*time.Hour {
		l.refusals++
		return object{"ret": -2}
	}
	l.lastID++
	l.spent, l.posts = l.spent+1, append(l.posts, ILinkPost{l.lastID, m.Items[0].Text.Text})
	return object{"message_id": l.lastID}
}
