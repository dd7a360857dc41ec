package web

import (
	"net"
	"net/http"
	"time"
)

// Port is a listener that outlasts a server. Whoever connects between two servers waits, and is not refused.
type Port struct{ *net.TCPListener }

// Lend returns the listener for one server, whose Close only ends that server's accepting.
func (p Port) Lend() (net.Listener, error) { return loan(p), p.SetDeadline(time.Time{}) }

type loan struct{ *net.TCPListener }

func (l loan) Close() error { return l.SetDeadline(time.Unix(1, 0)) }

// serverEnd is closed once the server of a visit takes no more visits.
func serverEnd(v *Visit) <-chan struct{} {
	ended := make(chan struct{})
	if server, ok := v.Context().Value(http.ServerContextKey).(*http.Server); ok {
		server.RegisterOnShutdown(func() { close(ended) })
	}
	return ended
}
