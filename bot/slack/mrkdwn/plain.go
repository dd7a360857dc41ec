package mrkdwn

import (
	"cmp"
	"strings"
)

// Plain turns the text of a message from Slack into what its sender saw:
// mentions become @name or #name with their id, links show their address, and entities are decoded.
func Plain(text string) string {
	var plain strings.Builder
	for piece := range strings.SplitAfterSeq(text, ">") {
		if open := strings.LastIndexByte(piece, '<'); open >= 0 && strings.HasSuffix(piece, ">") {
			piece = piece[:open] + plainControl(piece[open+1:len(piece)-1])
		}
		plain.WriteString(piece)
	}
	// &amp; goes last, or "&amp;lt;" would be decoded twice.
	text = strings.ReplaceAll(plain.String(), "&lt;", "<")
	text = strings.ReplaceAll(text, "&gt;", ">")
	return strings.ReplaceAll(text, "&amp;", "&")
}

// plainControl rewrites what stood between < and >.
func plainControl(control string) string {
	target, label, _ := strings.Cut(control, "|")
	switch {
	case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "#"):
		if sigil := target[:1]; label != "" { // only the id can be acted on
			return sigil + strings.TrimPrefix(label, sigil) + " (" + target + ")"
		}
		return target
	case strings.HasPrefix(target, "!date^"):
		return cmp.Or(label, target[1:])
	case strings.HasPrefix(target, "!"):
		return "@" + strings.TrimPrefix(cmp.Or(label, strings.TrimPrefix(target[1:], "subteam^")), "@")
	}
	scheme, rest, isLink := strings.Cut(target, ":")
	if !isLink {
		return "<" + control + ">"
	}
	address := target
	if scheme == "mailto" || scheme == "tel" {
		address = rest
	}
	if label == "" || label == target || strings.TrimSuffix(label, "/") == strings.Trim(rest, "/") {
		return address
	}
	return label + " (" + address + ")"
}
