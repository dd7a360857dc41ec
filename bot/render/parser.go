package render

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes quadratic time on deep nesting, on runs of unmatched marks and
// on wide tables, all of which a looping model produces. Markup past these
// bounds stays as text.
const (
	maxDepth         = 20   // a list counts twice: itself and its item
	maxMarksPerBlock = 2000 // of each kind
	maxColumns       = 50
)

// parse reads Markdown without HTML and link definitions. Both would hide text,
// and unparsed they show as they were written.
func parse(source []byte) ast.Node {
	return parser.NewParser(
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(),
			parser.NewThematicBreakParser(),
			shallow{parser.NewListParser()},
			parser.NewListItemParser(),
			parser.NewCodeBlockParser(),
			parser.NewATXHeadingParser(),
			parser.NewFencedCodeBlockParser(),
			shallow{parser.NewBlockquoteParser()},
			parser.NewParagraphParser(),
		)...),
		parser.WithInlineParsers(inOrder(
			&rationed{InlineParser: parser.NewCodeSpanParser()},
			&rationed{InlineParser: parser.NewLinkParser()},
			&rationed{InlineParser: parser.NewAutoLinkParser()},
			&rationed{InlineParser: emphasisParser{}},
		)...),
		parser.WithParagraphTransformers(inOrder(narrow{extension.NewTableParagraphTransformer()})...),
	).Parse(text.NewReader(source))
}

func inOrder(parsers ...any) []util.PrioritizedValue {
	ranked := make([]util.PrioritizedValue, len(parsers))
	for i, p := range parsers {
		ranked[i] = util.Prioritized(p, i)
	}
	return ranked
}

// shallow opens no block below maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	// A list is asked once between its items as well, and must hear that call.
	if depth > maxDepth && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// rationed looks at no more than maxMarksPerBlock marks in one block.
type rationed struct {
	parser.InlineParser
	marks int
}

func (r *rationed) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	if r.marks++; r.marks > maxMarksPerBlock {
		return nil
	}
	return r.InlineParser.Parse(parent, reader, pc)
}

func (r *rationed) CloseBlock(parent ast.Node, reader text.Reader, pc parser.Context) {
	r.marks = 0
	if closer, ok := r.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, reader, pc)
	}
}

// narrow finds no table of more than maxColumns, since every row is padded to the widest.
type narrow struct{ parser.ParagraphTransformer }

func (n narrow) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	for i := range node.Lines().Len() {
		line := node.Lines().At(i)
		if bytes.Count(line.Value(reader.Source()), []byte("|")) > maxColumns+1 {
			return
		}
	}
	n.ParagraphTransformer.Transform(node, reader, pc)
}
