package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// ILinkVerifyCode is the number that the phone shows.
const ILinkVerifyCode = "4821"

// Scan sets the statuses that the QR goes through, after which it is confirmed.
// "need_verifycode" lasts until the right code comes, and a last "wait" until the next Scan.
func (l *ILink) Scan(statuses ...string) { l.update(func() { l.scans = statuses }) }

// ScanAs has somebody else scan from now on.
func (l *ILink) ScanAs(user string) { l.update(func() { l.scanner = user }) }

// Token is the token in force.
func (l *ILink) Token() (token string) {
	l.update(func() { token = l.token })
	return token
}

func (l *ILink) serveQR(w http.ResponseWriter, r *http.Request) {
	l.checkHeaders(r)
	var call struct {
		Tokens []string `json:"local_token_list"`
	}
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil || call.Tokens == nil || r.FormValue("bot_type") != "3" {
		l.t.Errorf("iLink got a malformed call for a QR: %v", err)
	}
	l.update(func() {
		if slices.Contains(call.Tokens, l.doubted) {
			l.token, l.doubted, l.scans = l.doubted, "", []string{"binded_redirect"}
		}
		l.logins++
		writeJSON(w, object{"qrcode": fmt.Sprint("qr+", l.logins), "qrcode_img_content": fmt.Sprint(l.URL, "/q/", l.logins)})
	})
}

func (l *ILink) serveScan(w http.ResponseWriter, r *http.Request) {
	l.checkHeaders(r)
	if !l.hold(r, func() bool { return l.down || !slices.Equal(l.scans, []string{"wait"}) }) {
		return
	}
	l.update(func() {
		if len(l.scans) > 0 && l.scans[0] == "need_verifycode" && r.FormValue("verify_code") == ILinkVerifyCode {
			l.scans = l.scans[1:]
		}
		switch {
		case r.FormValue("qrcode") != fmt.Sprint("qr+", l.logins):
			writeJSON(w, object{"status": "expired"})
		case len(l.scans) == 0:
			l.token = fmt.Sprint("ilink-token-", l.logins)
			writeJSON(w, object{"status": "confirmed", "bot_token": l.token, "ilink_bot_id": ILinkBot, "ilink_user_id": cmp.Or(l.scanner, ILinkUser), "baseurl": l.URL + "/"})
		default:
			writeJSON(w, object{"status": l.scans[0], "redirect_host": r.Host})
			if l.scans[0] != "need_verifycode" {
				l.scans = l.scans[1:]
			}
		}
	})
}
