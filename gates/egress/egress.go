// Package egress keeps requests whose target a model chose on the public
// internet. The check happens when a connection is made, on the address that
// is then dialled, so neither a redirect nor a changing DNS answer avoids it.
package egress

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"time"
)

const (
	maxRedirects   = 10
	maxHeaderBytes = 1 << 20
	// attemptTimeout keeps one dead address from using up the time of the others.
	attemptTimeout = 4 * time.Second
	// connectTimeout is needed because net/http lets a dial outlive its request.
	connectTimeout = 15 * time.Second
)

var (
	// ErrRefused means that the target is not public and not allowed, or is not http(s).
	ErrRefused = errors.New("only public http and https addresses may be reached")
	// ErrTooManyRedirects means that a chain of redirects did not end.
	ErrTooManyRedirects = errors.New("too many redirects")
)

// Resolver finds the addresses of a name, as *net.Resolver does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Dialer opens connections, as *net.Dialer does. It is only ever given an IP
// address that has passed the check, never a name.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Guard decides which addresses may be reached. Resolver and Dialer are the
// system's, and may be replaced before the first request.
type Guard struct {
	Resolver Resolver
	Dialer   Dialer

	exceptions []exception
}

// New returns a guard that admits public addresses and what allow names: an
// IP address or a host name, with a port or (for any port) without, or a CIDR
// range. A name opens whatever it resolves to, but only under that name.
func New(allow []string) (*Guard, error) {
	guard := &Guard{Resolver: net.DefaultResolver, Dialer: &net.Dialer{}}
	for _, entry := range allow {
		parsed, err := parseException(entry)
		if err != nil {
			return nil, fmt.Errorf("egress allow entry %q: %w", entry, err)
		}
		guard.exceptions = append(guard.exceptions, parsed)
	}
	return guard, nil
}

// Client returns a new client whose every connection passes the guard. The
// caller limits the time and the size of each response.
func (g *Guard) Client() *http.Client {
	return &http.Client{
		Transport: webOnly{&http.Transport{
			Proxy:                  nil, // a proxy would connect for us, unchecked
			DialContext:            g.dial,
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    10 * time.Second,
			MaxIdleConns:           16,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: maxHeaderBytes,
		}},
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return ErrTooManyRedirects
			}
			return nil
		},
	}
}

// webOnly makes another scheme a refusal rather than a transport's error.
type webOnly struct{ *http.Transport }

func (t webOnly) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme == "http" || req.URL.Scheme == "https" {
		return t.Transport.RoundTrip(req)
	}
	err := fmt.Errorf("scheme %q: %w", req.URL.Scheme, ErrRefused)
	if req.Body != nil {
		err = errors.Join(err, req.Body.Close())
	}
	return nil, err
}

func (g *Guard) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	targets, err := g.admittedTargets(ctx, hostPort)
	if err != nil {
		return nil, err
	}
	last := len(targets) - 1
	for _, target := range targets[:last] {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		conn, err := g.Dialer.DialContext(attempt, network, target.String())
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return g.Dialer.DialContext(ctx, network, targets[last].String())
}

// admittedTargets returns at least one address to dial. Its refusal does not
// say what the name resolved to, which would map the private network.
func (g *Guard) admittedTargets(ctx context.Context, hostPort string) ([]netip.AddrPort, error) {
	host, portText, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	port, err := parsePort(portText)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", err, ErrRefused)
	}
	addrs, err := g.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	var targets []netip.AddrPort
	for _, addr := range addrs {
		if target := netip.AddrPortFrom(addr.Unmap(), port); g.admits(host, target) {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s: %w", hostPort, ErrRefused)
	}
	// IPv4 first: an IPv6 route that silently drops packets is the commoner fault.
	slices.SortStableFunc(targets, func(a, b netip.AddrPort) int { return a.Addr().BitLen() - b.Addr().BitLen() })
	return targets, nil
}

func (g *Guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	return g.Resolver.LookupNetIP(ctx, "ip", host)
}

func (g *Guard) admits(host string, target netip.AddrPort) bool {
	return isPublic(target.Addr()) ||
		slices.ContainsFunc(g.exceptions, func(e exception) bool { return e.opens(host, target) })
}

func parsePort(text string) (uint16, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, errors.New("the port must be from 1 to 65535")
	}
	return uint16(port), nil
}
