package main

import (
	"net"

	"reins/bot/web"
	"reins/internal/sleep"
)

// open returns the port that the last engine left, unless the settings now name another.
func (r *reloader) open(listen string, anew func(address string) (net.Listener, error)) (net.Listener, error) {
	if r == nil {
		return anew(listen)
	}
	if r.asked != listen || r.port.TCPListener == nil {
		r.closePort()
		listener, err := anew(r.addressFor(listen))
		if err != nil {
			return nil, err
		}
		r.port.TCPListener, _ = listener.(*net.TCPListener)
	}
	return r.port.Lend()
}

func (r *reloader) closePort() {
	if r.port.TCPListener != nil {
		_ = r.port.Close() // nothing is lost
		r.port = web.Port{}
	}
}

// addressFor keeps a port that was picked freely, so that an open console survives a reload.
func (r *reloader) addressFor(listen string) string {
	if r.asked != listen {
		return listen
	}
	return r.granted
}

func (r *reloader) listensAt(listen string, address net.Addr) {
	if r == nil {
		return
	}
	r.asked, r.granted = listen, address.String()
	sleep.Wake(r.listening)
}
