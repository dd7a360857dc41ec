package render

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"reins/internal/chat"
)

const (
	quoteMark  = "> "
	listIndent = "    "
)

// block is rendered text that should stay within one message if it can.
type block struct {
	gap    string // parts it from the block before, within one message
	text   string
	fence  string // the line above and below it, if it is code
	quoted bool   // its lines start with quoteMark
}

// nesting is what surrounds a block. Chats have one level of quotes and no real lists.
type nesting struct {
	quoted bool
	indent string
	marker string // stands in for the last step of indent on an item's first line
}

type blockWriter struct {
	*Dialect
	source []byte
	blocks []block
	gap    string // for the next block
}

func withUnixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func (d *Dialect) layOut(markdown string) []block {
	w := blockWriter{Dialect: d, source: []byte(withUnixLines(markdown))}
	for n := parse(w.source).FirstChild(); n != nil; n = n.NextSibling() {
		w.gap = "\n\n"
		if before := n.PreviousSibling(); n.Kind() == ast.KindList && !n.HasBlankPreviousLines() && before != nil && before.Kind() == ast.KindParagraph {
			w.gap = "\n" // as it was written; a phone has few lines
		}
		w.write(n, nesting{})
	}
	return w.blocks
}

func (w *blockWriter) write(node ast.Node, in nesting) {
	switch n := node.(type) {
	case *ast.Blockquote:
		in.quoted = true
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			if child.Kind() == ast.KindParagraph && child != n.FirstChild() && w.gap == "\n" {
				w.gap = "\n>\n"
			}
			w.write(child, in)
		}
	case *ast.List:
		w.list(n, in)
	case *ast.FencedCodeBlock:
		// One word is a language, which a chat cannot use. More is the writer's text.
		if n.Info != nil && bytes.ContainsAny(n.Info.Value(w.source), " \t") {
			w.prose(w.Escape(string(n.Info.Value(w.source))), in)
		}
		w.code(n)
	case *ast.CodeBlock:
		w.code(n)
	case *ast.ThematicBreak:
		w.prose("———", in)
	case *east.Table:
		w.prose(w.table(n), in)
	case *ast.Heading:
		w.prose(w.heading(n), in)
	default:
		w.prose(w.inline(w.source, n), in)
	}
}

// heading is bold or, where there is none and the words are Chinese, in 【】.
func (w *blockWriter) heading(n *ast.Heading) string {
	text := w.inline(w.source, n, bold)
	if language, _ := chat.LanguageOf(text); w.Bold == "" && language == chat.Chinese && !strings.ContainsAny(text, "【\n") {
		return "【" + text + "】"
	}
	return text
}

func (w *blockWriter) add(b block) {
	if strings.TrimSpace(b.text) != "" {
		b.gap, w.gap = w.gap, "\n"
		w.blocks = append(w.blocks, b)
	}
}

func (w *blockWriter) prose(text string, in nesting) {
	lead := in.indent
	if in.quoted {
		lead = quoteMark + lead
	}
	first := lead
	if in.marker != "" {
		first = strings.TrimSuffix(lead, listIndent) + in.marker + " "
	}
	text = first + strings.ReplaceAll(w.defused(strings.TrimSpace(text)), "\n", "\n"+lead)
	w.add(block{text: strings.TrimRight(text, " "), quoted: in.quoted})
}

// code ignores its nesting: an indent or a quote mark would become part of the code.
func (w *blockWriter) code(n ast.Node) {
	text := strings.TrimSuffix(string(n.Lines().Value(w.source)), "\n")
	w.add(block{text: w.EscapeCode(text), fence: w.Fence(text)})
}

func (w *blockWriter) list(list *ast.List, in nesting) {
	bullet := w.Bullets[0]
	if in.indent != "" {
		bullet = w.Bullets[1]
	}
	in.indent += listIndent
	number := list.Start - 1
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := bullet
		if list.IsOrdered() {
			number = w.itemNumber(item, list.Start, number+1)
			marker = strconv.Itoa(number) + "."
		}
		w.item(item, marker, in)
	}
}

// itemNumber keeps the writer's number, which may be a rank or a year, unless
// it only repeats the first one and so asks to be counted.
func (w *blockWriter) itemNumber(item ast.Node, first, next int) int {
	rest := bytes.TrimLeft(w.source[item.Pos():], " \t")
	digits := rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))]
	if written, err := strconv.Atoi(string(digits)); err == nil && written != first {
		return written
	}
	return next
}

func (w *blockWriter) item(item ast.Node, marker string, in nesting) {
	marked := in
	marked.marker = marker
	child := item.FirstChild()
	switch child.(type) {
	case *ast.TextBlock, *ast.Paragraph, *ast.Heading:
		w.write(child, marked)
		child = child.NextSibling()
	default:
		w.prose("", marked)
	}
	for ; child != nil; child = child.NextSibling() {
		w.write(child, in)
	}
}

func (w *blockWriter) table(table *east.Table) string {
	var rows []string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var styles []style
		if row.Kind() == east.KindTableHeader {
			styles = []style{bold}
		}
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			// A pipe is escaped for the table's sake, even inside code.
			cells = append(cells, strings.ReplaceAll(w.inline(w.source, cell, styles...), `\|`, "|"))
		}
		if surplus := w.surplus(row.LastChild()); surplus != "" {
			cells = append(cells, surplus)
		}
		rows = append(rows, strings.Join(cells, " | "))
	}
	return strings.Join(rows, "\n")
}

// surplus recovers the cells that the parser drops from a row wider than its header.
func (w *blockWriter) surplus(lastCell ast.Node) string {
	if lastCell == nil || lastCell.Lines().Len() == 0 {
		return ""
	}
	rest, _, _ := bytes.Cut(w.source[lastCell.Lines().At(0).Stop:], []byte("\n"))
	return w.Escape(string(bytes.Trim(rest, "| \t")))
}
