package web

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// Port is a listener that outlasts a server. Whoever connects between two servers waits, and is not refused.
type Port struct{ *net.TCPListener }

// Lend returns the listener for one server, whose Close only ends that server's accepting.
func (p Port) Lend() (net.Listener, error) {
	return &loan{TCPListener: p.TCPListener}, p.SetDeadline(time.Time{})
}

type loan struct {
	*net.TCPListener
	accepting sync.Mutex
}

func (l *loan) Accept() (net.Conn, error) {
	l.accepting.Lock()
	defer l.accepting.Unlock()
	return l.TCPListener.Accept()
}

// Close waits for an Accept in progress, which could otherwise still take a connection that is meant for the next server.
func (l *loan) Close() error {
	if err := l.SetDeadline(time.Unix(1, 0)); err != nil {
		return err
	}
	l.accepting.Lock()
	defer l.accepting.Unlock()
	return nil
}

// serverEnd is closed once the server of a visit takes no more visits.
func serverEnd(v *Visit) <-chan struct{} {
	ended := make(chan struct{})
	if server, ok := v.Context().Value(http.ServerContextKey).(*http.Server); ok {
		server.RegisterOnShutdown(func() { close(ended) })
	}
	return ended
}
