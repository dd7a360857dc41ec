package bot

import (
	"context"
	"errors"
	"net"
	"net/http"
)

var errUnsure = errors.New("this node cannot tell that its work is still its own")

// Fenced returns a transport that writes nothing unless sure holds. It asks at the socket, because a
// process can be frozen anywhere before that, and wake after another has looked for the same reply and sent it.
func Fenced(transport *http.Transport, sure func() bool) *http.Transport {
	fenced, dial := transport.Clone(), transport.DialContext
	fenced.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return fencedConn{conn, sure}, nil
	}
	return fenced
}

type fencedConn struct {
	net.Conn
	sure func() bool
}

func (c fencedConn) Write(bytes []byte) (int, error) {
	if !c.sure() {
		return 0, errUnsure
	}
	return c.Conn.Write(bytes)
}
