package protocol

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/eatmoreapple/openwechat"
	"golang.org/x/time/rate"
)

// Saved is all that resumes a session. It is a credential.
type Saved struct {
	Domain  string
	Cookies []cookie
	Info    openwechat.LoginInfo
	Device  string
	Key     Key
}

// Login waits for a scan, or for a tap on the phone.
type Login struct {
	client *client
	uuid   string
	tip    string
}

// Scan begins a login by QR code.
func (d Dialer) Scan(ctx context.Context) (*Login, error) {
	c := d.newClient("", nil)
	uuid, err := c.GetLoginUUID(ctx)
	return &Login{client: c, uuid: uuid, tip: "0"}, failure("asking for a QR code", err)
}

// Push has the phone of an ended session ask for a tap.
func (d Dialer) Push(ctx context.Context, ended Saved) (*Login, error) {
	const attempt = "asking the phone to confirm"
	c := d.newClient(ended.Domain, ended.Cookies)
	reply, err := c.WebWxPushLogin(ctx, ended.Info.WxUin)
	if err != nil {
		return nil, failure(attempt, err)
	}
	if !reply.Ok() {
		return nil, fmt.Errorf("%s: WeChat answered %s %s", attempt, reply.Ret, reply.Msg)
	}
	return &Login{client: c, uuid: reply.UUID, tip: "1"}, nil
}

// Text is what the QR code holds.
func (l *Login) Text() string { return "https://login.weixin.qq.com/l/" + l.uuid }

// Image is the address of the QR code as a picture.
func (l *Login) Image() string { return openwechat.GetQrcodeUrl(l.uuid) }

// Wait returns once the login is confirmed, refused or has expired. It outlasts
// network failures, so ctx should have a deadline, which also gives ErrExpired.
func (l *Login) Wait(ctx context.Context) (Saved, error) {
	pace := rate.NewLimiter(rate.Every(time.Second), 3) // for when the server does not hold the call
	for tip := l.tip; pace.Wait(ctx) == nil; tip = "0" {
		reply, err := l.client.CheckLogin(ctx, l.uuid, tip)
		if err != nil {
			continue
		}
		switch code, _ := reply.Code(); code {
		case openwechat.LoginCodeSuccess:
			saved, err := l.finish(ctx, reply)
			return saved, failure("logging in", err)
		case openwechat.LoginCodeWait, openwechat.LoginCodeScanned, "":
		default:
			return Saved{}, ErrExpired
		}
	}
	return Saved{}, ErrExpired
}

func (l *Login) finish(ctx context.Context, reply openwechat.CheckLoginResponse) (Saved, error) {
	address, err := reply.RedirectURL()
	if err != nil {
		return Saved{}, err
	}
	info, err := l.client.GetLoginInfo(ctx, address)
	if err != nil {
		return Saved{}, err
	}
	return Saved{Domain: address.Host, Cookies: l.client.savedCookies(), Info: *info, Device: openwechat.GetRandomDeviceId()}, nil
}

// Open starts or resumes a session. It needs nothing from the phone.
func (d Dialer) Open(ctx context.Context, saved Saved) (*Session, error) {
	const attempt = "opening the session"
	s := &Session{client: d.newClient(saved.Domain, saved.Cookies), info: saved.Info}
	s.client.share()
	s.base = openwechat.BaseRequest{Uin: s.info.WxUin, Sid: s.info.WxSid, Skey: s.info.SKey, DeviceID: saved.Device}
	opening, err := s.client.WebInit(ctx, &s.base)
	if err != nil {
		return nil, failure(attempt, err)
	}
	if opening.User == nil || opening.SyncKey == nil {
		return nil, failure(attempt, errors.New("the answer lacks the account or the sync key"))
	}
	s.Self, s.Account, s.FirstKey, s.OpenedAt = contactOf(opening.User), s.info.WxUin, opening.SyncKey.List, opening.SystemTime
	s.RecentChats = opening.ChatSet
	for _, chat := range opening.ContactList {
		if chat != nil {
			s.RecentChats += "," + chat.UserName
		}
	}
	err = s.client.WebWxStatusNotify(ctx, &openwechat.CallerWebWxStatusNotifyOptions{BaseRequest: &s.base, LoginInfo: &s.info, WebInitResponse: opening})
	return s, failure(attempt, err)
}
