package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/configs"
)

// grace is how long a server has to show that it is alive, or to end of its own accord.
const grace = 2 * time.Second

// link is one session with a server. When its life ends, so do its requests and processes.
type link struct {
	session *sdk.ClientSession
	process *process // nil over HTTP
	life    context.Context
	cut     context.CancelFunc
}

func (s *Server) connect(ctx context.Context) (_ *link, err error) {
	l := &link{}
	l.life, l.cut = context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, l.cut)()

	var transport sdk.Transport
	switch s.settings.Type {
	case "http":
		transport = &sdk.StreamableClientTransport{Endpoint: s.settings.URL, HTTPClient: s.client(), DisableStandaloneSSE: true}
	case "sse":
		transport = &sdk.SSEClientTransport{Endpoint: s.settings.URL, HTTPClient: s.client()}
	default:
		if l.process, err = startProcess(l.life, s.settings, &s.ending); err != nil {
			l.cut()
			return nil, err
		}
		transport = &sdk.IOTransport{Reader: l.process.output, Writer: l.process.input}
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "reins", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	if l.session, err = client.Connect(l.life, transport, nil); err != nil {
		if l.cut(); ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, l.explained(err)
	}
	s.ending.Go(func() {
		_ = l.session.Wait() // the requests that it failed have the cause
		l.cut()
	})
	s.ending.Go(func() {
		<-l.life.Done()
		_ = l.session.Close() // there is nothing more to do about it
	})
	return l, nil
}

// explained adds how the process ended, once the link is cut.
func (l *link) explained(err error) error {
	if l.process == nil {
		return err
	}
	<-l.process.ended
	return fmt.Errorf("%w (%s)", err, l.process.lastWords())
}

// within gives a request its time. If that runs out and the server ignores a ping too, the link is cut.
func (l *link) within(ctx context.Context, timeout time.Duration, request func(context.Context, *link) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(l.life, func() { cancel(sdk.ErrConnectionClosed) })()
	pinged := make(chan struct{})
	timer := time.AfterFunc(timeout, func() {
		defer close(pinged)
		cancel(errSilent)
		defer time.AfterFunc(grace, l.cut).Stop()
		_ = l.session.Ping(l.life, nil) // even a refusal is a sign of life
	})
	err := request(ctx, l)
	if !timer.Stop() {
		<-pinged
	}
	switch {
	case err == nil, isForgotten(err), isAnswer(err):
		return err
	case errors.Is(context.Cause(ctx), errSilent):
		return errSilent
	case l.process != nil && (ctx.Err() == nil || l.life.Err() != nil): // its pipe broke
		l.cut()
		return l.explained(err)
	}
	return err
}

// leave lets a process finish its writing before it is killed.
func (l *link) leave() {
	if l.process != nil {
		_ = l.process.input.Close() // which tells it to end; it may have already
		select {
		case <-l.process.ended:
		case <-time.After(grace):
		}
	}
	l.cut()
}

func isForgotten(err error) bool { return errors.Is(err, sdk.ErrSessionMissing) }

func (s *Server) client() *http.Client {
	address, _ := url.Parse(s.settings.URL) // the settings have checked it
	return &http.Client{Transport: withHeaders{s.http.Transport, address, s.settings.Headers}}
}

// withHeaders adds the server's headers, and lets no request go elsewhere: a
// redirect would take them, and a call's arguments, to a host that the owner never named.
type withHeaders struct {
	next    http.RoundTripper
	origin  *url.URL
	headers map[string]configs.Scalar
}

func (w withHeaders) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != w.origin.Scheme || req.URL.Host != w.origin.Host {
		return nil, errors.New(`the server leads to another address; if you trust that, make it the "url"`)
	}
	req = req.Clone(req.Context())
	for name, value := range w.headers {
		req.Header.Set(name, string(value))
	}
	return w.next.RoundTrip(req)
}
