package egress

import (
	"net/netip"
	"slices"
)

// isPublic reports whether addr is an ordinary address on the internet.
func isPublic(addr netip.Addr) bool {
	in := func(cidr string) bool { return netip.MustParsePrefix(cidr).Contains(addr) }
	octets := addr.As16()
	switch {
	case addr.Is4In6(), in("64:ff9b::/96"): // IPv4-mapped, NAT64
		return isPublic(netip.AddrFrom4([4]byte(octets[12:])))
	case in("2002::/16"): // 6to4
		return isPublic(netip.AddrFrom4([4]byte(octets[2:6])))
	case addr.Is4(), in("2000::/3"): // the rest of IPv6 is local, multicast or unassigned
		return !slices.ContainsFunc(specialRanges(), in)
	default:
		return false
	}
}

func specialRanges() []string {
	return []string{
		"0.0.0.0/8",        // this network
		"10.0.0.0/8",       // private
		"100.64.0.0/10",    // carrier-grade NAT
		"127.0.0.0/8",      // loopback
		"168.63.129.16/32", // Azure's host services, which only look public
		"169.254.0.0/16",   // link-local, with most clouds' metadata service
		"172.16.0.0/12",    // private
		"192.0.0.0/24",     // protocol assignments
		"192.0.2.0/24",     // documentation
		"192.88.99.0/24",   // 6to4 relays
		"192.168.0.0/16",   // private
		"198.18.0.0/15",    // benchmarking
		"198.51.100.0/24",  // documentation
		"203.0.113.0/24",   // documentation
		"224.0.0.0/4",      // multicast
		"240.0.0.0/4",      // reserved, broadcast
		"2001::/23",        // protocol assignments, with Teredo
		"2001:db8::/32",    // documentation
		"3ffe::/16",        // the former 6bone
		"3fff::/20",        // documentation
	}
}
