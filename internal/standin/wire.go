package standin

import (
	"bytes"
	"errors"
	"net"
	"net/url"
	"sync"
	"testing"
)

// Wire is the network on the way to PostgreSQL, or to a stand-in.
type Wire struct {
	URL string // of the same server, through the wire

	mu      sync.Mutex
	strands []*strand
	refuses bool
	mark    []byte
	atMark  func(*strand) // called once
}

// strand is one connection.
type strand struct {
	client, server net.Conn
	silent         bool
}

func (s *strand) cut()     { _, _ = s.client.Close(), s.server.Close() }
func (s *strand) silence() { s.silent = true }

// StartWire passes connections on to a URL until the test ends.
func StartWire(t testing.TB, target string) *Wire {
	address, err := url.Parse(target)
	listener, failed := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err := errors.Join(err, failed); err != nil {
		t.Fatal(err)
	}
	host, query := address.Host, address.Query()
	if address.Scheme != "http" {
		query.Set("sslmode", "disable") // so that a mark can be seen
	}
	address.Host, address.RawQuery = listener.Addr().String(), query.Encode()
	w := &Wire{URL: address.String()}
	t.Cleanup(func() {
		_ = listener.Close()
		w.Unplug()
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			w.connect(client, host)
		}
	}()
	return w
}

func (w *Wire) connect(client net.Conn, host string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.refuses {
		if server, err := net.Dial("tcp", host); err == nil { // with no context, since it must work while the test cleans up
			s := &strand{client: client, server: server}
			w.strands = append(w.strands, s)
			go w.pass(s, client, server)
			go w.pass(s, server, client)
			return
		}
	}
	_ = client.Close()
}

func (w *Wire) pass(s *strand, to, from net.Conn) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		w.mu.Lock()
		passing, then := buffer[:n], func(*strand) {}
		if before, _, found := bytes.Cut(passing, w.mark); s.silent {
			passing = nil
		} else if err != nil {
			then = (*strand).cut
		} else if found && w.mark != nil {
			passing, then, w.mark = before, w.atMark, nil
		}
		w.mu.Unlock()
		_, _ = to.Write(passing) // the other direction meets a failure too
		w.change(func() { then(s) })
		if err != nil {
			return
		}
	}
}

func (w *Wire) change(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// CutAt ends the next connection on which a mark passes, just before it.
func (w *Wire) CutAt(mark string) {
	w.change(func() { w.mark, w.atMark = []byte(mark), (*strand).cut })
}

// SilenceAt is CutAt, but neither end is told.
func (w *Wire) SilenceAt(mark string) {
	w.change(func() { w.mark, w.atMark = []byte(mark), (*strand).silence })
}

// AwaitsMark reports whether the mark has yet to pass.
func (w *Wire) AwaitsMark() (awaits bool) {
	w.change(func() { awaits = w.mark != nil })
	return awaits
}

// Silence drops all that the open connections carry. New ones work.
func (w *Wire) Silence() { w.each((*strand).silence) }

// Refuse decides whether new connections fail.
func (w *Wire) Refuse(refuses bool) { w.change(func() { w.refuses = refuses }) }

// Unplug ends every connection, and refuses new ones.
func (w *Wire) Unplug() {
	w.Refuse(true)
	w.each((*strand).cut)
}

func (w *Wire) each(do func(*strand)) {
	w.change(func() {
		for _, s := range w.strands {
			do(s)
		}
	})
}
