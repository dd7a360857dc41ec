package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

type style int

const (
	bold style = iota
	italic
	strike
	monospace
)

func (d *Dialect) mark(s style) string { return [...]string{d.Bold, d.Italic, d.Strike, d.Code}[s] }

// inlineWriter renders the inside of one block. It writes a style's mark only
// when text follows, and anew on each line, because a chat's styles end with the line.
type inlineWriter struct {
	*Dialect
	source       []byte
	out          strings.Builder
	styles       []style // those in force, outermost first
	opened       int     // how many of them are written on this line
	justClosed   bool
	afterAddress bool
	inLabel      bool // a link's label is one line without markup
}

func (d *Dialect) inline(source []byte, parent ast.Node, styles ...style) string {
	w := inlineWriter{Dialect: d, source: source, styles: styles}
	w.children(parent)
	w.closeDownTo(0)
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
		w.styled(monospace, func() { w.put(w.EscapeCode(strings.ReplaceAll(codeSpan(w.source, n), "\n", " "))) })
	case *ast.Emphasis:
		s := italic
		if n.Level > 1 {
			s = bold
		}
		w.styled(s, func() { w.children(n) })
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

func codeSpan(source []byte, span *ast.CodeSpan) string {
	var code []byte
	for child := span.FirstChild(); child != nil; child = child.NextSibling() {
		if line, ok := child.(*ast.Text); ok {
			code = append(code, line.Value(source)...)
		}
	}
	return string(code)
}

func (w *inlineWriter) styled(s style, write func()) {
	if w.inLabel || w.mark(s) == "" || slices.Contains(w.styles, s) {
		write()
		return
	}
	depth := len(w.styles)
	w.styles = append(w.styles, s)
	write()
	w.closeDownTo(depth)
	w.styles = w.styles[:depth]
}

func (w *inlineWriter) closeDownTo(depth int) {
	for ; w.opened > depth; w.opened-- {
		s := w.styles[w.opened-1]
		if w.BreakInside && s != monospace && isWidePunctuation(w.last()) {
			w.out.WriteString(wordBreak)
		}
		w.out.WriteString(w.mark(s))
		w.justClosed = true
	}
}

func (w *inlineWriter) last() rune {
	if w.out.Len() == 0 {
		return ' '
	}
	r, _ := utf8.DecodeLastRuneInString(w.out.String())
	return r
}

func (w *inlineWriter) lineBreak() {
	if w.inLabel {
		w.put(" ")
		return
	}
	w.closeDownTo(0)
	w.out.WriteByte('\n')
	w.justClosed, w.afterAddress = false, false
}

func (w *inlineWriter) text(text string) {
	w.put(w.Escape(strings.ReplaceAll(text, "\n", " ")))
}

// put writes markup that is already escaped.
func (w *inlineWriter) put(markup string) {
	if markup == "" {
		return
	}
	next, _ := utf8.DecodeRuneInString(markup)
	if w.afterAddress && !unicode.IsSpace(next) {
		w.out.WriteByte(' ')
	}
	if w.opened < len(w.styles) {
		w.open(next)
	} else if w.BreakOutside && w.justClosed && hidesMark(next) {
		w.out.WriteString(wordBreak)
	}
	w.justClosed, w.afterAddress = false, false
	w.out.WriteString(markup)
}

func (w *inlineWriter) open(next rune) {
	if w.BreakOutside && (w.justClosed || hidesMark(w.last())) {
		w.out.WriteString(wordBreak)
	}
	for ; w.opened < len(w.styles); w.opened++ {
		w.out.WriteString(w.mark(w.styles[w.opened]))
	}
	if w.BreakInside && w.styles[w.opened-1] != monospace && isWidePunctuation(next) {
		w.out.WriteString(wordBreak)
	}
}

func isWidePunctuation(r rune) bool { return r >= utf8.RuneSelf && unicode.IsPunct(r) }

// hidesMark reports whether r makes a mark beside it part of a word.
func hidesMark(r rune) bool {
	return r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r)
}
