package render

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
)

// labelledLink writes a link or, where the channel may not have one, the same words as text.
func (w *inlineWriter) labelledLink(n ast.Node, destination, title []byte) {
	labelWriter := inlineWriter{Dialect: w.Dialect, source: w.source, inLabel: true}
	labelWriter.children(n)
	label, address := strings.TrimSpace(labelWriter.out.String()), decode(destination)
	switch {
	case w.link(label, address):
	case label != "" && address != "":
		w.put(label)
		w.text(" (" + address + ")")
	default:
		w.put(label)
		w.text(address)
	}
	if len(title) > 0 {
		w.text(" (" + decode(title) + ")")
	}
}

func (w *inlineWriter) autoLink(n *ast.AutoLink) {
	written := string(n.Label(w.source))
	label, address := "", written
	if n.AutoLinkType == ast.AutoLinkEmail {
		label, address = w.Escape(written), "mailto:"+written
	}
	if !w.link(label, address) {
		w.text("<" + written + ">")
	}
}

// link reports whether the address is one to link to, and then has written it.
func (w *inlineWriter) link(label, address string) bool {
	scheme, rest, _ := strings.Cut(address, ":")
	scheme = strings.ToLower(scheme)
	if w.inLabel || rest == "" || (scheme != "http" && scheme != "https" && scheme != "mailto") {
		return false
	}
	if label == w.Escape(address) {
		label = ""
	}
	address = scheme + ":" + percentEncode(rest)
	if w.Link == nil {
		w.bareAddress(label, strings.TrimPrefix(address, "mailto:"))
		return true
	}
	markup, ok := w.Link(label, address)
	if ok {
		w.put(markup)
	}
	return ok
}

// bareAddress leaves a space on each side, or a phone would take the words and
// punctuation around an address for a part of it.
func (w *inlineWriter) bareAddress(label, address string) {
	if label != address {
		w.put(label)
	}
	if !unicode.IsSpace(w.last()) {
		w.put(" ")
	}
	w.put(address)
	w.afterAddress = true
}

// percentEncode hides the characters that would end a link's address early.
func percentEncode(address string) string {
	encoded := make([]byte, 0, len(address))
	for _, c := range []byte(address) {
		if c <= ' ' || strings.IndexByte("<>|`", c) >= 0 {
			encoded = fmt.Appendf(encoded, "%%%02X", c)
		} else {
			encoded = append(encoded, c)
		}
	}
	return string(encoded)
}
