package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"time"
)

const (
	weChatHold      = 25 * time.Second
	weChatSyncSize  = 50
	weChatTextBytes = 2048
)

type weChatKey struct {
	Count int
	List  []struct{ Key, Val int }
}

type weChatCall struct {
	*http.Request `json:"-"`
	code          int // how it is to be refused, if at all

	BaseRequest struct{ Sid, Skey string }
	SyncKey     weChatKey
	List        []struct{ UserName string }
	Msg         struct {
		Type                                           int
		Content, FromUserName, ToUserName, ClientMsgID string
	}
}

type weChatEndpoint struct {
	method, host string
	open         bool // it needs no session
	serve        func(http.ResponseWriter, *weChatCall)
	ready        func(*weChatCall) bool // if set, the call is held until then
}

func (w *WeChat) endpoint(name string) weChatEndpoint {
	const get, post, login = http.MethodGet, http.MethodPost, "login.wx.qq.com"
	return map[string]weChatEndpoint{
		"jslogin":              {get, login, true, w.serveQR, nil},
		"login":                {get, login, true, w.serveVerdict, func(*weChatCall) bool { return w.verdict != 0 }},
		"webwxnewloginpage":    {get, weChatDomain, true, w.serveLogin, nil},
		"webwxpushloginurl":    {get, weChatDomain, true, w.servePush, nil},
		"synccheck":            {get, "webpush." + weChatDomain, false, w.serveCheck, w.hasNews},
		"webwxgetmedia":        {get, "file." + weChatDomain, false, w.serveFile, nil},
		"webwxgetmsgimg":       {get, weChatDomain, false, w.serving(3, "MsgID"), nil},
		"webwxgetvoice":        {get, weChatDomain, false, w.serving(34, "msgid"), nil},
		"webwxinit":            {post, weChatDomain, false, answering(w.opening), nil},
		"webwxstatusnotify":    {post, weChatDomain, false, answering(func(*weChatCall) object { return object{} }), nil},
		"webwxsync":            {post, weChatDomain, false, answering(w.news), nil},
		"webwxgetcontact":      {get, weChatDomain, false, answering(w.addressBook), nil},
		"webwxbatchgetcontact": {post, weChatDomain, false, answering(w.contacts), nil},
		"webwxsendmsg":         {post, weChatDomain, false, answering(w.send), nil},
	}[name]
}

func (w *WeChat) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	name, call := path.Base(r.URL.Path), &weChatCall{Request: r}
	e := w.endpoint(name)
	if r.Method != e.method || r.Host != e.host || name != "jslogin" && path.Dir(r.URL.Path) != "/cgi-bin/mmwebwx-bin" {
		w.t.Errorf("WeChat has no %s %s%s", r.Method, r.Host, r.URL.Path)
		return
	}
	if r.Method == http.MethodPost && json.NewDecoder(r.Body).Decode(call) != nil {
		return // the client was killed
	}
	w.update(func() {
		if name == "synccheck" && w.check(call) == 0 {
			w.read = checkedKey(call)
		}
		w.calls[name]++
	})
	if e.ready != nil {
		w.hold(call, e.ready)
	}
	answer, hangUp := httptest.NewRecorder(), false
	w.update(func() {
		if hangUp = w.offline || r.Context().Err() != nil; hangUp {
			return
		}
		if codes := w.refuse[name]; len(codes) > 0 {
			call.code, w.refuse[name] = codes[0], codes[1:]
		}
		if hangUp = call.code == WeChatHangUp; hangUp {
			call.code = 0
		}
		if !e.open {
			call.code = cmp.Or(w.check(call), call.code)
		}
		e.serve(answer, call)
	})
	if hangUp {
		panic(http.ErrAbortHandler)
	}
	out.Header()["Set-Cookie"] = answer.Header()["Set-Cookie"]
	_, _ = answer.Body.WriteTo(out) // a test may have killed the client
}

func (w *WeChat) hold(call *weChatCall, ready func(*weChatCall) bool) {
	timeout := time.After(weChatHold)
	for {
		w.mu.Lock()
		if w.changed == nil {
			w.changed = make(chan struct{})
		}
		done, changed := w.offline || ready(call), w.changed
		w.mu.Unlock()
		if done {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			return
		case <-call.Context().Done():
			return
		}
	}
}

// answering gives a refusal as WeChat does: HTTP 200, with a code in the body.
func answering(answer func(*weChatCall) object) func(http.ResponseWriter, *weChatCall) {
	return func(out http.ResponseWriter, call *weChatCall) {
		reply := object{}
		if call.code == 0 {
			reply = answer(call)
		}
		reply["BaseResponse"] = object{"Ret": call.code, "ErrMsg": ""}
		writeJSON(out, reply)
	}
}

func keyAt(position int) object {
	return object{"Count": 2, "List": []object{{"Key": 1, "Val": position}, {"Key": 2, "Val": 7}}}
}

func checkedKey(call *weChatCall) (position int) {
	if _, err := fmt.Sscanf(call.FormValue("synckey"), "1_%d|2_7", &position); err != nil {
		call.code = 1
	}
	return position
}

func (w *WeChat) hasNews(call *weChatCall) bool {
	return w.check(call) != 0 || checkedKey(call) < len(w.stream) || w.rewind > 0
}

func (w *WeChat) serveCheck(out http.ResponseWriter, call *weChatCall) {
	selector := 0
	if call.code == 0 && w.hasNews(call) {
		selector = 2
	}
	fmt.Fprintf(out, `window.synccheck={retcode:"%d",selector:"%d"}`, call.code, selector)
}

func (w *WeChat) opening(*weChatCall) object {
	var recent []string
	for handle, group := range w.groups {
		if !group.Unlisted {
			recent = append(recent, w.idOf(handle))
		}
	}
	return object{
		"User": w.contact(WeChatBot, false), "SyncKey": keyAt(len(w.stream)), "SystemTime": time.Now().Unix(),
		"ChatSet": "filehelper," + strings.Join(recent, ","), "ContactList": []object{},
	}
}

func (w *WeChat) news(call *weChatCall) object {
	if len(call.SyncKey.List) != 2 || call.SyncKey.Count != 2 {
		call.code = 1
		return object{}
	}
	from := max(call.SyncKey.List[0].Val-w.rewind, 0)
	to := min(from+weChatSyncSize, len(w.stream))
	messages, changed := []object{}, []object{}
	for position := from; position < to; position++ {
		if group := w.stream[position].changed; group != "" {
			changed = append(changed, w.contact(group, true))
		} else {
			messages = append(messages, w.message(position))
		}
	}
	if w.rewind > 0 {
		w.rewind, w.read = 0, -1
	}
	return object{"AddMsgList": messages, "ModContactList": changed, "SyncKey": keyAt(to)}
}

func (w *WeChat) addressBook(*weChatCall) object {
	friends := []object{}
	for handle := range w.names {
		friends = append(friends, w.contact(handle, false))
	}
	return object{"MemberList": friends, "Seq": 0}
}

func (w *WeChat) contacts(call *weChatCall) object {
	found := []object{}
	for _, asked := range call.List {
		if handle, known := w.handles[asked.UserName]; known {
			found = append(found, w.contact(handle, true))
		}
	}
	if len(call.List) > 50 {
		call.code = 1
	}
	return object{"ContactList": found}
}

func (w *WeChat) send(call *weChatCall) object {
	m := call.Msg
	to, known := w.handles[m.ToUserName]
	if !known || m.Type != 1 || m.FromUserName != w.idOf(WeChatBot) || m.ClientMsgID == "" || m.Content == "" || len(m.Content) > weChatTextBytes {
		w.t.Errorf("WeChat would not take %+v", m)
		call.code = 1
		return object{}
	}
	w.sent = append(w.sent, WeChatSent{To: to, Text: m.Content})
	if w.groups[to] != nil {
		w.stream = append(w.stream, weChatEntry{WeChatSaid: WeChatSaid{Group: to, From: WeChatBot, Text: m.Content}, at: time.Now()})
	}
	return object{"MsgID": fmt.Sprint(len(w.sent)), "LocalID": m.ClientMsgID}
}

func (w *WeChat) serveFile(out http.ResponseWriter, call *weChatCall) {
	position, err := strconv.Atoi(strings.TrimPrefix(call.FormValue("mediaid"), "@crypt_"))
	if err == nil && call.code == 0 && call.FormValue("webwx_data_ticket") == w.secret("ticket") {
		fmt.Fprint(out, w.stream[position].Body)
	}
}

// serving gives the Body of a message of one type, whose id is in a parameter.
func (w *WeChat) serving(messageType int, parameter string) func(http.ResponseWriter, *weChatCall) {
	return func(out http.ResponseWriter, call *weChatCall) {
		for position, e := range w.stream {
			if call.code == 0 && e.Type == messageType && weChatMessageID(position) == call.FormValue(parameter) {
				fmt.Fprint(out, e.Body)
			}
		}
	}
}
