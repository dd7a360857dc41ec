package web

import (
	"net"
	"testing"
)

func TestWhoeverConnectsBetweenTwoServersReachesTheSecond(t *testing.T) {
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(err)
	defer listener.Close()
	port, listen := &Port{}, func(string) (net.Listener, error) { return listener, nil }
	for range 200 {
		first, err := port.Lend("127.0.0.1:0", listen)
		must(err)
		ended := make(chan error)
		go func() {
			_, err := first.Accept()
			ended <- err
		}()
		must(first.Close())
		visitor, err := net.Dial("tcp", listener.Addr().String())
		if must(err); <-ended == nil {
			t.Fatal("a server that had stopped took the connection")
		}
		second, err := port.Lend("127.0.0.1:0", listen)
		must(err)
		conn, err := second.Accept()
		must(err)
		must(conn.Close())
		must(visitor.Close())
	}
}
