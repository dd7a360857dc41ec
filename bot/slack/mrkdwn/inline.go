package mrkdwn

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

const (
	bold      = "*"
	italic    = "_"
	strike    = "~"
	monospace = "`"

	// wordBreak is a zero-width space. Slack sees a mark only at the edge of a
	// word, and Chinese text has no such edges of its own.
	wordBreak = "\u200b"

	// maxLinkLength lets every link fit in one message. A longer one is written as text.
	maxLinkLength = MaxLength - 100
)

// inlineWriter renders the inside of one block. It writes a style's mark only
// when text follows, and anew on each line, because Slack's styles end with the line.
type inlineWriter struct {
	source     []byte
	out        strings.Builder
	styles     string // the marks in force, outermost first
	opened     int    // how many of them are written on this line
	justClosed bool
	inLabel    bool // a link's label is one line without markup
}

func renderInline(source []byte, parent ast.Node, style string) string {
	w := inlineWriter{source: source}
	w.styled(style, func() { w.children(parent) })
	return w.out.String()
}

func (w *inlineWriter) children(parent ast.Node) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		w.node(child)
	}
}

func (w *inlineWriter) node(node ast.Node) {
	switch n := node.(type) {
	case *ast.Text:
		w.text(decode(n.Value(w.source)))
		if n.SoftLineBreak() || n.HardLineBreak() {
			w.lineBreak()
		}
	case *ast.CodeSpan:
		w.styled(monospace, func() { w.text(w.codeSpan(n)) })
	case *ast.Emphasis:
		style := italic
		if n.Level > 1 {
			style = bold
		}
		w.styled(style, func() { w.children(n) })
	case *east.Strikethrough:
		w.styled(strike, func() { w.children(n) })
	case *ast.Link:
		w.labelledLink(n, n.Destination, n.Title)
	case *ast.Image:
		w.labelledLink(n, n.Destination, n.Title)
	case *ast.AutoLink:
		w.autoLink(n)
	}
}

// decode resolves Markdown's backslashes and entities.
func decode(raw []byte) string {
	return string(util.UnescapePunctuations(util.ResolveNumericReferences(util.ResolveEntityNames(raw))))
}

func (w *inlineWriter) codeSpan(span *ast.CodeSpan) string {
	var code []byte
	for child := span.FirstChild(); child != nil; child = child.NextSibling() {
		if line, ok := child.(*ast.Text); ok {
			code = append(code, line.Value(w.source)...)
		}
	}
	return string(code)
}

func (w *inlineWriter) styled(style string, write func()) {
	if w.inLabel || strings.Contains(w.styles, style) {
		write()
		return
	}
	outer := w.styles
	w.styles += style
	write()
	w.closeDownTo(len(outer))
	w.styles = outer
}

func (w *inlineWriter) closeDownTo(depth int) {
	for ; w.opened > depth; w.opened-- {
		w.out.WriteByte(w.styles[w.opened-1])
		w.justClosed = true
	}
}

func (w *inlineWriter) lineBreak() {
	if w.inLabel {
		w.put(" ")
		return
	}
	w.closeDownTo(0)
	w.out.WriteByte('\n')
	w.justClosed = false
}

func (w *inlineWriter) text(text string) {
	w.put(escape(strings.ReplaceAll(text, "\n", " ")))
}

// put writes mrkdwn that is already escaped.
func (w *inlineWriter) put(mrkdwn string) {
	if mrkdwn == "" {
		return
	}
	if w.opened < len(w.styles) {
		if last, size := utf8.DecodeLastRuneInString(w.out.String()); size > 0 && (w.justClosed || hidesMark(last)) {
			w.out.WriteString(wordBreak)
		}
		w.out.WriteString(w.styles[w.opened:])
		w.opened = len(w.styles)
	} else if next, _ := utf8.DecodeRuneInString(mrkdwn); w.justClosed && hidesMark(next) {
		w.out.WriteString(wordBreak)
	}
	w.justClosed = false
	w.out.WriteString(mrkdwn)
}

// hidesMark reports whether Slack would overlook a mark next to r.
func hidesMark(r rune) bool {
	return r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// labelledLink writes a link or, where Slack may not have one, the same words as text.
func (w *inlineWriter) labelledLink(n ast.Node, destination, title []byte) {
	labelWriter := inlineWriter{source: w.source, inLabel: true}
	labelWriter.children(n)
	label, address := strings.TrimSpace(labelWriter.out.String()), decode(destination)
	if markup, ok := w.linkMarkup(label, address); ok {
		w.put(markup)
	} else if label != "" && address != "" {
		w.put(label)
		w.text(" (" + address + ")")
	} else {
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
		label, address = escape(written), "mailto:"+written
	}
	if markup, ok := w.linkMarkup(label, address); ok {
		w.put(markup)
	} else {
		w.text("<" + written + ">")
	}
}

// linkMarkup is the only source of an unescaped "<".
func (w *inlineWriter) linkMarkup(label, address string) (string, bool) {
	scheme, rest, _ := strings.Cut(address, ":")
	scheme = strings.ToLower(scheme)
	if w.inLabel || rest == "" || (scheme != "http" && scheme != "https" && scheme != "mailto") {
		return "", false
	}
	markup := "<" + scheme + ":" + escape(percentEncode(rest))
	if label != "" && label != escape(address) {
		markup += "|" + label
	}
	return markup + ">", fits(markup, maxLinkLength)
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
