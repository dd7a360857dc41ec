// Package protocol speaks WeChat's web protocol through openwechat's Caller.
// The library's own loop is not used, because it stores the sync key before
// the messages, and retries without a pause. No error from here holds a credential.
package protocol

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/eatmoreapple/openwechat"
)

// Dialer makes clients.
type Dialer struct {
	Transport http.RoundTripper
	// Via, if set, takes every request in place of WeChat's hosts, which stay in the Host header.
	Via *url.URL
}

// RoundTrip implements http.RoundTripper.
func (d Dialer) RoundTrip(request *http.Request) (*http.Response, error) {
	if d.Via != nil {
		request = request.Clone(request.Context())
		request.Host, request.URL.Scheme, request.URL.Host = request.URL.Host, d.Via.Scheme, d.Via.Host
	}
	return d.Transport.RoundTrip(request)
}

// client is the library's caller, and the cookies that it has been given.
// Those are kept here because the library saves them without their domains.
type client struct {
	*openwechat.Caller
	dialer Dialer

	mu      sync.Mutex
	cookies map[string]cookie
}

type cookie struct{ Host, Line string }

func (d Dialer) newClient(domain string, cookies []cookie) *client {
	library := openwechat.NewBot(context.Background())
	openwechat.Desktop.Prepare(library)
	c := &client{Caller: library.Caller, dialer: d, cookies: map[string]cookie{}}
	c.Client.MaxRetryTimes = 1 // or a send whose answer was lost would go out five times
	c.Client.HTTPClient().Transport = c
	c.Client.Domain = openwechat.WechatDomain(domain)
	for _, saved := range cookies {
		if parsed, err := http.ParseSetCookie(saved.Line); err == nil {
			c.remember(saved.Host, parsed)
			c.Client.Jar().SetCookies(&url.URL{Scheme: "https", Host: saved.Host}, []*http.Cookie{parsed})
		}
	}
	return c
}

// share readies the client for several goroutines. The library's jar notes
// each new host in a map that has no lock, so it meets them all now.
func (c *client) share() {
	for _, prefix := range []string{"", "webpush.", "file."} {
		c.Client.Jar().SetCookies(&url.URL{Scheme: "https", Host: prefix + string(c.Client.Domain)}, nil)
	}
}

func (c *client) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.dialer.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest { // the library would read an error page as an answer
		return nil, errors.Join(fmt.Errorf("HTTP %s", response.Status), response.Body.Close())
	}
	for _, set := range response.Cookies() {
		c.remember(request.URL.Host, set)
	}
	return response, nil
}

func (c *client) remember(host string, set *http.Cookie) {
	if set.MaxAge > 0 {
		set.Expires, set.MaxAge = time.Now().Add(time.Duration(set.MaxAge)*time.Second), 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cookies[cmp.Or(set.Domain, host)+" "+set.Path+" "+set.Name] = cookie{host, set.String()}
}

func (c *client) savedCookies() (all []cookie) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(c.cookies)) {
		all = append(all, c.cookies[key])
	}
	return all
}
