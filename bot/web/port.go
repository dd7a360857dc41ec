package web

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// Port is a listener that outlasts a server. Whoever connects between two servers waits, and is not refused.
type Port struct {
	listener       *net.TCPListener
	asked, granted string // the last address, as it was asked for and as it came out
}

// Lend returns the listener for one server, whose Close only ends that server's accepting. It calls
// listen unless the last server had the same address. A port that was picked freely is asked for again.
func (p *Port) Lend(address string, listen func(address string) (net.Listener, error)) (net.Listener, error) {
	if p.asked != address || p.listener == nil {
		p.Close()
		wanted := address
		if p.asked == address {
			wanted = p.granted
		}
		listener, err := listen(wanted)
		if err != nil {
			return nil, err
		}
		p.listener, _ = listener.(*net.TCPListener)
		p.asked, p.granted = address, listener.Addr().String()
	}
	return &loan{TCPListener: p.listener}, p.listener.SetDeadline(time.Time{})
}

// Close frees the port until the next Lend.
func (p *Port) Close() {
	if p.listener != nil {
		_ = p.listener.Close() // nothing is lost
		p.listener = nil
	}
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
