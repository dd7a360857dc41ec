package render

import (
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// HTML is Markdown for a web page. Tags in the source stay text, an image is
// only a link to it, and a link leads only to the web.
func HTML(markdown string) g.Node {
	source := htmlSource(withUnixLines(strings.ToValidUTF8(markdown, "\uFFFD")))
	return h.Div(h.Class("prose"), source.children(parse(source)))
}

type htmlSource []byte

func (s htmlSource) children(parent ast.Node) (all g.Group) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		all = append(all, s.node(child))
	}
	return all
}

func (s htmlSource) node(node ast.Node) g.Node {
	switch n := node.(type) {
	case *ast.Text:
		return g.Group{g.Text(decode(n.Value(s))), g.If(n.SoftLineBreak() || n.HardLineBreak(), h.Br())}
	case *ast.CodeSpan:
		return h.Code(g.Text(codeSpan(s, n)))
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return h.Pre(g.Text(string(n.Lines().Value(s))))
	case *ast.Link:
		return webLink(decode(n.Destination), s.children(n))
	case *ast.Image:
		return webLink(decode(n.Destination), s.children(n))
	case *ast.AutoLink:
		return webLink(string(n.Label(s)), nil)
	case *ast.List:
		if n.IsOrdered() {
			return h.Ol(g.Attr("start", strconv.Itoa(n.Start)), s.children(n))
		}
	case *ast.Emphasis:
		if n.Level > 1 {
			return h.Strong(s.children(n))
		}
	}
	if tag := tagOf(node); tag != "" {
		return g.El(tag, s.children(node))
	}
	return s.children(node)
}

func tagOf(node ast.Node) string {
	switch node.(type) {
	case *ast.Paragraph:
		return "p"
	case *ast.Heading:
		return "h4"
	case *ast.Blockquote:
		return "blockquote"
	case *ast.List:
		return "ul"
	case *ast.ListItem:
		return "li"
	case *ast.ThematicBreak:
		return "hr"
	case *ast.Emphasis:
		return "em"
	case *east.Strikethrough:
		return "s"
	case *east.Table:
		return "table"
	case *east.TableHeader, *east.TableRow:
		return "tr"
	case *east.TableCell:
		return "td"
	}
	return ""
}

func webLink(address string, label g.Group) g.Node {
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	isWeb := (scheme == "http" || scheme == "https") && len(scheme) < len(address)
	switch {
	case isWeb && len(label) == 0:
		label = g.Group{g.Text(address)}
	case len(label) == 0:
		return g.Text("<" + address + ">")
	case !isWeb:
		return append(label, g.Text(" ("+address+")"))
	}
	return h.A(h.Href(address), h.Rel("noopener noreferrer"), h.Target("_blank"), label)
}
