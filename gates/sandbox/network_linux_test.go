package sandbox

import (
	"fmt"
	"net"
	"os"
	"testing"
)

func TestTheNetworkNeedsAGrant(t *testing.T) {
	onEachBackend(t, func(s *site) {
		s.needs("python3")
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		s.must(err)
		defer tcp.Close()
		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		s.must(err)
		defer udp.Close()
		connect := fmt.Sprintf(`: > /dev/tcp/localhost/%d`, tcp.Addr().(*net.TCPAddr).Port)
		send := fmt.Sprintf(`> /dev/udp/127.0.0.1/%d`, udp.LocalAddr().(*net.UDPAddr).Port)

		s.refuses(connect)
		s.sh(`printf early ` + send)
		s.Grants.Network = true
		s.prints(connect+`; printf granted `+send, "")
		first := make([]byte, 16)
		if n, _, err := udp.ReadFrom(first); string(first[:n]) != "granted" {
			s.Errorf("the first datagram is %q, %v", first[:n], err)
		}

		for _, path := range []string{"/etc/resolv.conf", "/etc/ssl/certs/ca-certificates.crt"} {
			if info, err := os.Stat(path); err == nil {
				s.prints("wc -c < "+path, fmt.Sprint(info.Size()))
			}
		}
	})
}

func TestTheHostsUnixSocketsAreOutOfReach(t *testing.T) {
	onEachBackend(t, func(s *site) {
		s.needs("python3")
		folder, err := os.MkdirTemp("", "s") // a socket's path must be short
		s.must(err)
		defer os.RemoveAll(folder)
		for _, name := range []string{folder + "/stream", "@" + folder} {
			listener, err := net.Listen("unix", name)
			s.must(err)
			defer listener.Close()
		}
		datagrams, err := net.ListenPacket("unixgram", folder+"/datagram")
		s.must(err)
		defer datagrams.Close()
		for _, s.Grants = range []Grants{{}, {Network: true}, {Folders: []Folder{{Path: folder}}}} {
			s.prints(python(fmt.Sprintf(`from socket import *
folder = %q
for attempt in (lambda: socket(AF_UNIX).connect(folder+"/stream"), lambda: socket(AF_UNIX).connect("\0"+folder),
                lambda: socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", folder+"/datagram"), socketpair):
    try: attempt(); print("yes", end=" ")
    except OSError: print("no", end=" ")`, folder)), "no no no yes")
		}
	})
}
