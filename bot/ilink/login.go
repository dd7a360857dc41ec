package ilink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"reins/internal/chat"
)

const (
	codesPerLogin = 3
	loginTime     = 10 * time.Minute
)

var errNoScan = errors.New("the QR code was not scanned and confirmed")

// scan is the state of a QR code.
type scan struct {
	outcome
	Status   string `json:"status"`
	Token    string `json:"bot_token"`
	Bot      string `json:"ilink_bot_id"`
	User     string `json:"ilink_user_id"`
	Base     string `json:"baseurl"`
	Redirect string `json:"redirect_host"`
}

// login is one attempt to bind.
type login struct {
	*Channel
	pace  *rate.Limiter
	owner chat.Account // if set, nobody else may bind
	cause string       // why a code is being shown
}

// bind shows a few QR codes in turn, and returns the confirmed scan. That has
// no token if WeChat says that oldToken is still bound.
func (c *Channel) bind(ctx context.Context, oldToken, cause string) (scan, error) {
	owner, _, err := c.host.Owner(ctx)
	if err != nil {
		return scan{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginTime, errNoScan)
	defer cancel()
	l := login{Channel: c, pace: newPollPace(), owner: owner.Account, cause: cause}
	for range codesPerLogin {
		s, err := l.offerCode(ctx, oldToken)
		switch {
		case err != nil:
			return s, cmp.Or(context.Cause(ctx), err)
		case s.Status == "expired":
		case s.Status == "verify_code_blocked":
			l.cause = "too many wrong numbers were given; scan again"
		case s.Status == "binded_redirect" && oldToken != "":
			return scan{}, nil
		case s.Status == "binded_redirect":
			l.cause = "WeChat says that the account is already bound, but this data folder has no token; remove the bot in WeChat and scan again"
		case s.Token == "" || s.User == "":
			return s, errors.New("WeChat confirmed the scan, but gave no token or no account")
		case l.owner != "" && l.owner != ownerAccount(s.User).Account:
			l.cause = "an account other than the owner's scanned, and was refused; to change the owner, run “reins unpair ilink” and restart"
			c.log.Warn("refused a scan by an account that is not the owner's", "account", s.User)
		default:
			return s, nil
		}
	}
	return scan{}, fmt.Errorf("%s: %w", l.cause, errNoScan)
}

// offerCode follows one QR code to its last status.
func (l login) offerCode(ctx context.Context, oldToken string) (scan, error) {
	var qr struct {
		outcome
		ID   string `json:"qrcode"`
		Link string `json:"qrcode_img_content"`
	}
	host := api{http: l.http, base: l.settings.BaseURL}
	bounded, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	known := map[string][]string{"local_token_list": append([]string{}, strings.Fields(oldToken)...)}
	if err := host.call(bounded, http.MethodPost, "get_bot_qrcode?bot_type=3", known, &qr); err != nil {
		return scan{}, fmt.Errorf("asking for a QR code: %w", err)
	}
	// The first to scan becomes the owner, so that code is not sent anywhere.
	health := chat.Health{State: chat.WaitingForScan, Cause: l.cause, QR: qr.Link}
	if l.owner != "" {
		health.Link = qr.Link
	}
	l.host.Report(ctx, health)

	for query := (url.Values{"qrcode": {qr.ID}}); l.pace.Wait(ctx) == nil; {
		switch s := l.status(ctx, host, query); s.Status {
		case "scaned":
			query.Del("verify_code")
		case "scaned_but_redirect":
			if scheme, _, _ := strings.Cut(host.base, "://"); s.Redirect != "" {
				host.base = scheme + "://" + s.Redirect
			}
		case "need_verifycode":
			l.askForNumber(ctx, query, health)
		case "confirmed", "expired", "verify_code_blocked", "binded_redirect":
			s.Base = cmp.Or(strings.TrimRight(s.Base, "/"), l.settings.BaseURL)
			return s, nil
		}
	}
	return scan{}, errNoScan
}

// status takes a failure for "wait": the code is still good, and a gateway may cut a long poll.
func (l login) status(ctx context.Context, host api, query url.Values) (s scan) {
	ctx, cancel := context.WithTimeout(ctx, longPoll+callTimeout)
	defer cancel()
	if host.call(ctx, http.MethodGet, "get_qrcode_status?"+query.Encode(), nil, &s) != nil {
		return scan{}
	}
	return s
}

func (l login) askForNumber(ctx context.Context, query url.Values, health chat.Health) {
	health.Cause = "type the number that the phone shows into the terminal, or say “ilink code NUMBER” in a DM"
	if query.Has("verify_code") {
		health.Cause = "that number was wrong; " + health.Cause
	}
	query.Del("verify_code")
	if number := l.keypad.await(ctx, func() { l.host.Report(ctx, health) }); number != "" {
		query.Set("verify_code", number)
	}
}

// newPollPace keeps a poll that is answered at once from spinning.
func newPollPace() *rate.Limiter { return rate.NewLimiter(rate.Every(time.Second), 16) }
