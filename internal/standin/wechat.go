package standin

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"html"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

// WeChatBot is the handle, and the name, of the account that logs in.
const WeChatBot = "reins"

// WeChat is the web protocol's side of one account. Tests know people and
// groups by handles; the ids on the wire change with each login.
type WeChat struct {
	watched
	URL string

	names   map[string]string // by handle; a person's name is their handle unless set
	groups  map[string]*WeChatGroup
	handles map[string]string // by id, in this login
	stream  []weChatEntry
	read    int // the position that the client last showed
	rewind  int
	sent    []WeChatSent
	calls   map[string]int
	refuse  map[string][]int // the codes for a path's next calls
	offline bool
	weChatLogin
}

// WeChatGroup is a group that the account is in.
type WeChatGroup struct {
	Name      string
	Members   []string          // handles, without the bot's
	Nicknames map[string]string // by handle
	Unlisted  bool              // a login does not list it, so it shows up with its first message
}

// WeChatSaid is a message. In Text, write a picked mention as "@name\u2005".
type WeChatSaid struct {
	Group, From string // handles; no Group means a DM
	Text        string
	Age         time.Duration

	Card, Link string // a shared article
	File, Body string // a file
	Recall     string // the id of a message
	Type       int    // for any other kind; an image (3) and a voice message (34) have a Body
}

// WeChatSent is a message that the bot sent.
type WeChatSent struct{ To, Text string }

type weChatEntry struct {
	WeChatSaid
	at      time.Time
	changed string // if set, the entry is no message but a change to this group
}

// StartWeChat serves until the test ends. Nobody is logged in.
func StartWeChat(t testing.TB) *WeChat {
	w := &WeChat{
		watched: watched{t: t}, names: map[string]string{}, groups: map[string]*WeChatGroup{},
		calls: map[string]int{}, refuse: map[string][]int{},
	}
	server := httptest.NewServer(w)
	t.Cleanup(func() {
		w.SetOffline(true)
		server.Close()
	})
	w.URL = server.URL
	return w
}

// SetName names a person.
func (w *WeChat) SetName(handle, name string) { w.update(func() { w.names[handle] = name }) }

// SetGroup makes or changes a group, and tells the client nothing.
func (w *WeChat) SetGroup(handle string, group WeChatGroup) {
	w.update(func() { w.groups[handle] = &group })
}

// Announce tells the client that a group has changed.
func (w *WeChat) Announce(group string) {
	w.update(func() { w.stream = append(w.stream, weChatEntry{changed: group}) })
}

// Say delivers messages, and returns the id of the last.
func (w *WeChat) Say(all ...WeChatSaid) (id string) {
	w.update(func() {
		for _, said := range all {
			if _, known := w.names[said.From]; !known {
				w.names[said.From] = said.From
			}
			w.stream = append(w.stream, weChatEntry{WeChatSaid: said, at: time.Now().Add(-said.Age)})
		}
		id = weChatMessageID(len(w.stream) - 1)
	})
	return id
}

// Replay has the next sync begin some messages before the client's key.
func (w *WeChat) Replay(messages int) { w.update(func() { w.rewind = messages }) }

// CaughtUp returns once the client polls with a key that is past all that was said.
func (w *WeChat) CaughtUp() {
	w.t.Helper()
	w.await("the client to read all", func() bool { return w.read == len(w.stream) && w.rewind == 0 })
}

// Sent returns all that the bot has sent, once that is at least count messages.
func (w *WeChat) Sent(count int) (sent []WeChatSent) {
	w.t.Helper()
	w.await(fmt.Sprint(count, " messages from the bot"), func() bool {
		sent = slices.Clone(w.sent)
		return len(sent) >= count
	})
	return sent
}

// Calls returns how often an endpoint was called, once that is at least count.
func (w *WeChat) Calls(endpoint string, count int) (calls int) {
	w.t.Helper()
	w.await(fmt.Sprint(count, " calls of ", endpoint), func() bool {
		calls = w.calls[endpoint]
		return calls >= count
	})
	return calls
}

// WeChatHangUp is a refusal that does the call and then drops the connection.
const WeChatHangUp = -1000

// Refuse answers an endpoint's next calls with codes.
func (w *WeChat) Refuse(endpoint string, codes ...int) {
	w.update(func() { w.refuse[endpoint] = append(w.refuse[endpoint], codes...) })
}

// SetOffline drops every connection while it is set.
func (w *WeChat) SetOffline(offline bool) { w.update(func() { w.offline = offline }) }

func weChatMessageID(position int) string { return fmt.Sprint(7_000_000_000_000_000_000 + position) }

func (w *WeChat) idOf(handle string) string {
	id := fmt.Sprintf("@%x", sha256.Sum256(fmt.Append(nil, w.generation, " ", handle)))
	if w.groups[handle] != nil {
		id = "@" + id
	}
	w.handles[id] = handle
	return id
}

func (w *WeChat) contact(handle string, withMembers bool) object {
	group := w.groups[handle]
	if group == nil {
		return object{"UserName": w.idOf(handle), "NickName": WeChatWire(cmp.Or(w.names[handle], handle))}
	}
	members := []object{}
	for _, member := range append([]string{WeChatBot}, group.Members...) {
		if withMembers {
			listed := w.contact(member, false)
			listed["DisplayName"] = WeChatWire(group.Nicknames[member])
			members = append(members, listed)
		}
	}
	return object{"UserName": w.idOf(handle), "NickName": WeChatWire(group.Name), "MemberList": members}
}

func (w *WeChat) message(position int) object {
	e := w.stream[position]
	m := object{"MsgId": weChatMessageID(position), "MsgType": cmp.Or(e.Type, 1), "CreateTime": e.at.Unix()}
	body := e.Text
	switch {
	case e.Card != "":
		m["MsgType"], m["AppMsgType"], m["FileName"], m["Url"] = 49, 5, WeChatWire(e.Card), WeChatWire(e.Link)
		body = fmt.Sprintf("<?xml version=\"1.0\"?>\n<msg>\n\t<appmsg><title>%s</title><des>%s</des><type>5</type><url>%s</url></appmsg>\n</msg>\n",
			html.EscapeString(e.Card), html.EscapeString(e.Text), html.EscapeString(e.Link))
	case e.File != "":
		m["MsgType"], m["AppMsgType"], m["FileName"], m["FileSize"] = 49, 6, WeChatWire(e.File), fmt.Sprint(len(e.Body))
		m["MediaId"], m["EncryFileName"] = fmt.Sprint("@crypt_", position), "encrypted"
		body = fmt.Sprintf("<msg><appmsg><title>%s</title><type>6</type></appmsg></msg>", html.EscapeString(e.File))
	case e.Recall != "":
		m["MsgType"] = 10002
		body = fmt.Sprintf(`<sysmsg type="revokemsg"><revokemsg><oldmsgid>1</oldmsgid><msgid>%s</msgid></revokemsg></sysmsg>`, e.Recall)
	}
	from, to, content := cmp.Or(e.Group, e.From), WeChatBot, WeChatWire(body)
	if e.From == WeChatBot { // typed on the account's phone
		from, to = WeChatBot, cmp.Or(e.Group, WeChatBot)
	} else if e.Group != "" && e.From != "" {
		content = w.idOf(e.From) + ":<br/>" + content
	}
	m["FromUserName"], m["ToUserName"], m["Content"] = w.idOf(from), w.idOf(to), content
	return m
}

// WeChatWire writes text as the web protocol does.
func WeChatWire(text string) string {
	var wire strings.Builder
	runes := []rune(html.EscapeString(text))
	isFlagHalf := func(i int) bool { return i < len(runes) && runes[i] >= 0x1f1e6 && runes[i] <= 0x1f1ff }
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == '\n':
			wire.WriteString("<br/>")
		case isFlagHalf(i) && isFlagHalf(i+1), i+1 < len(runes) && runes[i+1] == 0x20e3 && r >= '0' && r <= '9':
			i++
			fmt.Fprintf(&wire, `<span class="emoji emoji%x%x"></span>`, r, runes[i])
		case r >= 0x1f300 && r <= 0x1f6ff, r >= 0x2600 && r <= 0x27bf:
			fmt.Fprintf(&wire, `<span class="emoji emoji%x"></span>`, r)
		default:
			wire.WriteRune(r)
		}
	}
	return wire.String()
}

// WeChatQuote is the text of a reply that quotes a message.
func WeChatQuote(name, quoted, text string) string {
	return "「" + name + "：" + quoted + "」\n" + strings.Repeat("- ", 14) + "-\n" + text
}
