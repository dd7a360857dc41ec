package standin

import (
	"fmt"
	"net/http"
)

const (
	weChatDomain = "wx.wechat.test"
	weChatUin    = 4242
)

type weChatLogin struct {
	logins     int
	generation int // of the ids
	keepIDs    bool
	endedWith  int // the code that a session's calls get; 0 while it is good
	allowPush  bool
	uuids      int
	pending    string // "scan" or "push" while a login waits
	verdict    int    // on the newest uuid: 0, 200 or 400
}

func (l *weChatLogin) secret(name string) string { return fmt.Sprintf("%s-secret-%d", name, l.logins) }

// Scan waits for a QR code to be on offer, logs in with it, and waits for the first poll.
func (w *WeChat) Scan() { w.t.Helper(); w.Calls("synccheck", w.decide("scan", 200)+1) }

// Tap is Scan for a login that the phone is asked to confirm.
func (w *WeChat) Tap() { w.t.Helper(); w.Calls("synccheck", w.decide("push", 200)+1) }

// Confirm is Scan without the wait for a poll.
func (w *WeChat) Confirm() { w.t.Helper(); w.decide("scan", 200) }

// Expire waits for a "scan" or a "push" to be on offer, and lets it expire.
func (w *WeChat) Expire(kind string) { w.t.Helper(); w.decide(kind, 400) }

func (w *WeChat) decide(kind string, verdict int) (polls int) {
	w.t.Helper()
	w.await("a login by "+kind, func() bool { return w.pending == kind })
	w.update(func() { w.pending, w.verdict, polls = "", verdict, w.calls["synccheck"] })
	return polls
}

// LogOut ends the session with a code. The phone can be asked for a new one only if allowPush.
func (w *WeChat) LogOut(code int, allowPush bool) {
	w.update(func() { w.endedWith, w.allowPush = code, allowPush })
}

// KeepIDs has later logins give everyone the ids that they have now.
func (w *WeChat) KeepIDs() { w.update(func() { w.keepIDs = true }) }

func (w *WeChat) offer(kind string) string {
	w.uuids++
	w.pending, w.verdict = kind, 0
	return fmt.Sprintf("uuid%d==", w.uuids)
}

func (w *WeChat) serveQR(out http.ResponseWriter, _ *weChatCall) {
	fmt.Fprintf(out, `window.QRLogin.code = 200; window.QRLogin.uuid = "%s";`, w.offer("scan"))
}

func (w *WeChat) servePush(out http.ResponseWriter, call *weChatCall) {
	if !w.allowPush || call.FormValue("uin") != fmt.Sprint(weChatUin) || !w.hasTicket(call) {
		writeJSON(out, object{"ret": "1", "msg": "param error", "uuid": ""})
		return
	}
	writeJSON(out, object{"ret": "0", "msg": "", "uuid": w.offer("push")})
}

func (w *WeChat) serveVerdict(out http.ResponseWriter, call *weChatCall) {
	switch {
	case call.FormValue("uuid") != fmt.Sprintf("uuid%d==", w.uuids) || w.verdict == 400:
		fmt.Fprint(out, "window.code=400;")
	case w.verdict == 200:
		fmt.Fprintf(out, "window.code=200;\nwindow.redirect_uri=\"https://%s/cgi-bin/mmwebwx-bin/webwxnewloginpage?ticket=T\";", weChatDomain)
	default:
		fmt.Fprint(out, "window.code=408;")
	}
}

func (w *WeChat) serveLogin(out http.ResponseWriter, call *weChatCall) {
	if call.code != 0 || call.Header.Get("extspam") == "" || call.Header.Get("client-version") == "" || call.FormValue("ticket") != "T" {
		fmt.Fprint(out, "<error><ret>1203</ret><message>this account cannot log in on the web</message></error>")
		return
	}
	w.logins++
	if !w.keepIDs || w.generation == 0 {
		w.generation, w.handles = w.logins, map[string]string{}
	}
	w.endedWith = 0
	http.SetCookie(out, &http.Cookie{Name: "webwx_data_ticket", Value: w.secret("ticket"), Domain: weChatDomain, Path: "/"})
	fmt.Fprintf(out, "<error><ret>0</ret><message></message><skey>%s</skey><wxsid>%s</wxsid><wxuin>%d</wxuin><pass_ticket>%s</pass_ticket></error>",
		w.secret("skey"), w.secret("sid"), weChatUin, w.secret("pass"))
}

func (w *WeChat) hasTicket(call *weChatCall) bool {
	ticket, err := call.Cookie("webwx_data_ticket")
	return err == nil && ticket.Value == w.secret("ticket")
}

// check returns the code for a call that needs a session.
func (w *WeChat) check(call *weChatCall) int {
	sid, skey := call.BaseRequest.Sid+call.FormValue("sid"), call.BaseRequest.Skey+call.FormValue("skey")
	given := func(value, name string) bool {
		return value == "" || value == w.secret(name) || value == w.secret(name)+w.secret(name)
	}
	switch {
	case w.endedWith != 0:
		return w.endedWith
	case w.logins == 0 || !given(sid, "sid") || !given(skey, "skey") || !given(call.FormValue("pass_ticket"), "pass"):
		return 1101
	case !w.hasTicket(call):
		return 1102
	}
	return 0
}
