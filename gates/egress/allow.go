package egress

import (
	"errors"
	"net"
	"net/netip"
	"strings"
)

// exception is one entry of the allow list. It has a name or a range, not both.
type exception struct {
	name  string
	addrs netip.Prefix
	port  uint16 // 0 is any port
}

func (e exception) opens(host string, target netip.AddrPort) bool {
	if e.port != 0 && e.port != target.Port() {
		return false
	}
	if e.name != "" {
		return e.name == canonicalName(host)
	}
	return e.addrs.Contains(target.Addr())
}

func parseException(entry string) (exception, error) {
	host := strings.TrimSpace(entry)
	if addrs, err := netip.ParsePrefix(host); err == nil && !addrs.Addr().Is4In6() {
		return exception{addrs: addrs}, nil
	}
	var port uint16
	if name, portText, err := net.SplitHostPort(host); err == nil && !strings.Contains(host, "/") {
		if port, err = parsePort(portText); err != nil {
			return exception{}, err
		}
		host = name
	}
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil && addr.Zone() == "" {
		addr = addr.Unmap()
		return exception{addrs: netip.PrefixFrom(addr, addr.BitLen()), port: port}, nil
	}
	if name := canonicalName(host); isHostName(name) {
		return exception{name: name, port: port}, nil
	}
	return exception{}, errors.New(`want a host, host:port or CIDR range, such as "wiki.lan", "10.0.0.5:8080" or "10.0.0.0/24"`)
}

func canonicalName(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

func isHostName(name string) bool {
	const digits = "0123456789"
	labels := strings.Split(name, ".")
	for _, label := range labels {
		if label == "" || strings.Trim(label, digits+"abcdefghijklmnopqrstuvwxyz-_") != "" {
			return false
		}
	}
	// A number at the end is a mistyped IP address.
	return strings.Trim(labels[len(labels)-1], digits) != ""
}
