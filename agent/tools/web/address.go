package web

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/leap-app/leap/agent/safety/policy"
)

const maxURL = 8 << 10

// parseURL reads an address, relative to base if there is one, and spells its host in one way only.
func parseURL(base *url.URL, text string) (*url.URL, error) {
	if len(text) > maxURL {
		return nil, fmt.Errorf("the URL is over the limit of %d bytes", maxURL)
	}
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("the URL cannot be read: %w", errors.Unwrap(err))
	}
	if base != nil {
		u = base.ResolveReference(u)
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the URL must begin with http:// or https://")
	} else if u.User != nil {
		return nil, errors.New("the URL holds a user name or a password, and none is ever sent; leave it out")
	}
	host := u.Hostname()
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		if host, err = idna.Lookup.ToASCII(host); err != nil {
			return nil, fmt.Errorf("the URL's host is not a name: %w", err)
		}
	}
	if host = strings.TrimSuffix(strings.ToLower(host), "."); host == "" {
		return nil, errors.New("the URL names no host")
	} else if addr, ok := literal(host); ok {
		host = addr.String()
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil || port == 0 {
			return nil, errors.New("the URL's port must be from 1 to 65535")
		}
		host += fmt.Sprint(":", port)
	}
	u.Host, u.Fragment, u.RawFragment, u.RawQuery = host, "", "", strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, nil
}

// literal reads an IP address, also as inet_aton does: 127.1, 0x7f000001 or 0177.0.0.1.
func literal(host string) (netip.Addr, bool) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr, true
	}
	parts := strings.Split(host, ".")
	if len(parts) > 4 || strings.ContainsAny(host, "_o") {
		return netip.Addr{}, false
	}
	var all uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil || strings.HasPrefix(part, "0b") {
			return netip.Addr{}, false
		}
		all = all<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(all >> 24), byte(all >> 16), byte(all >> 8), byte(all)}), true
}

// private reports whether an address is anything but one host on the internet.
func private(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	in := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return netip.MustParsePrefix(p).Contains(addr) })
	}
	switch b := addr.As16(); {
	case addr.Is4():
		return !addr.IsGlobalUnicast() || addr.IsPrivate() || in("0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4")
	case in("64:ff9b::/96"): // NAT64
		return private(netip.AddrFrom4([4]byte(b[12:])))
	case in("2002::/16"): // 6to4
		return private(netip.AddrFrom4([4]byte(b[2:6])))
	}
	return !in("2000::/3") || in("2001::/32") // Teredo
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// A permit is what a request must have been allowed.
type permit struct {
	category policy.Category
	scope    string
}

func (p permit) need() policy.Need { return policy.Need{Category: p.category, Scope: p.scope} }

func privatePermit(u *url.URL) permit {
	return permit{policy.Private, net.JoinHostPort(u.Hostname(), port(u))}
}

// permitFor is what can be told from a URL alone.
func permitFor(u *url.URL) permit {
	host := u.Hostname()
	if addr, ok := literal(host); ok && private(addr) || strings.HasSuffix("."+host, ".localhost") {
		return privatePermit(u)
	}
	return permit{policy.Network, host}
}

func (p permit) private() bool { return p.category == policy.Private }
