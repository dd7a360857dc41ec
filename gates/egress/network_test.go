package egress

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"
)

// fakeNetwork is the only resolver and dialer in these tests: no socket is
// ever opened. Every address answers 200, or redirects to its "to" parameter.
type fakeNetwork struct {
	t *testing.T
	// answers holds each name's successive answers; the last one repeats.
	answers map[string][]string
	silent  string // an address that never accepts

	mu      sync.Mutex
	dialled []string
	servers sync.WaitGroup
}

func (n *fakeNetwork) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	name := canonicalName(host)
	answers := n.answers[name]
	if len(answers) == 0 {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	if len(answers) > 1 {
		n.answers[name] = answers[1:]
	}
	var addrs []netip.Addr
	for text := range strings.FieldsSeq(answers[0]) {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	return addrs, nil
}

func (n *fakeNetwork) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dialled = append(n.dialled, address)
	n.mu.Unlock()
	if address == n.silent {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	client, server := net.Pipe()
	n.servers.Go(func() {
		if err := errors.Join(answer(server), server.Close()); err != nil {
			n.t.Errorf("fake server: %v", err)
		}
	})
	return client, nil
}

func answer(conn net.Conn) error {
	req, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil {
		return err
	}
	status, location := "200 OK", req.URL.Query().Get("to")
	if req.URL.Path == "/loop" {
		location = "/loop"
	}
	if location != "" {
		status = "302 Found"
	}
	_, err = fmt.Fprintf(conn, "HTTP/1.1 %s\r\nLocation: %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n", status, location)
	return err
}

// get fetches url through a new guard and returns the addresses that it dialled.
func (n *fakeNetwork) get(t *testing.T, url string, allow ...string) ([]string, error) {
	t.Helper()
	guard, err := New(allow)
	if err != nil {
		t.Fatal(err)
	}
	n.t, guard.Resolver, guard.Dialer = t, n, n
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := guard.Client().Do(req)
	if err == nil {
		err = resp.Body.Close()
	}
	n.servers.Wait()
	return n.dialled, err
}
