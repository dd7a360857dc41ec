package wechat

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"reins/bot"
	"reins/bot/wechat/protocol"
	"reins/internal/standin"
)

func TestThePauseDoublesUntilASendSucceeds(t *testing.T) {
	c := New(Settings{SendsPerMinute: 20}, nil, nil, standin.Log(t))
	pause := func() time.Duration {
		notSent, ok := errors.AsType[*bot.NotSentError](c.classify("part", protocol.TooOften))
		if !ok || !notSent.WholeChannel {
			t.Fatalf("got %+v, not a pause for every chat", notSent)
		}
		return notSent.RetryAfter
	}
	for _, minutes := range []time.Duration{1, 2, 4, 8, 16, 30, 30} {
		if got := pause(); got != minutes*time.Minute {
			t.Errorf("got %v, want %d minutes", got, minutes)
		}
	}
	if err := c.classify("part", nil); err != nil || pause() != time.Minute {
		t.Errorf("a send that succeeded did not reset the pause: %v", err)
	}
}

func TestASendWithNoConnectionCanBeRepeated(t *testing.T) {
	wx := standin.StartWeChat(t)
	transport := &http.Transport{}
	c := New(Settings{BaseURL: wx.URL, SendsPerMinute: 20}, nil, transport, standin.Log(t))
	ctx := standin.Context(t)
	login, err := c.dialer.Scan(ctx)
	if err != nil {
		t.Fatal(err)
	}
	wx.Confirm()
	saved, err := login.Wait(ctx)
	if err != nil {
		t.Fatal(err)
	}
	session, err := c.dialer.Open(ctx, saved)
	if err != nil {
		t.Fatal(err)
	}
	transport.CloseIdleConnections()
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no route") }
	err = c.classify("part", session.Send(ctx, "@someone", "hi"))
	if _, ok := errors.AsType[*bot.NotSentError](err); !ok || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %#v", err)
	}
}

func TestCodesAndLabelsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"pair ABCD-EFGH-2345": "ABCD-EFGH-2345", "请配对：ａｂｃｄ efgh 2345。": "abcd efgh 2345", "`PAIR abcdefgh2345`": "abcdefgh2345",
		"pair programming": "", "how do I pair my new headphones": "",
	} {
		if got := codeIn(typed); got != want {
			t.Errorf("%q: got the code %q, want %q", typed, got, want)
		}
	}
	for typed, want := range map[string]string{
		"": "[] true", "W2": "[2] true", "w3,W1 and 3": "[1 3] true", "W1和W2": "[1 2] true", "the file": "[] false", "W0": "[] false", "w": "[] false",
	} {
		if labels, ok := labelsIn(typed); fmt.Sprint(labels, ok) != want {
			t.Errorf("%q: got %v %v, want %s", typed, labels, ok, want)
		}
	}
}
