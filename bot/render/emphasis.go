package render

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// emphasisParser finds *, _ and ~~ marks. It departs from CommonMark where that
// misreads chat: it accepts **注意：**明天, and leaves 2*3*4, 3~5, src/*.go and __init__ alone.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (emphasisParser) Parse(_ ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	before := reader.PrecendingCharacter()
	line, segment := reader.PeekLine()
	if before == rune(line[0]) {
		return nil // the rest of a run that was passed over
	}
	run := parser.ScanDelimiter(line, before, 1, emphasisMark(line[0]))
	if run.Length > 3 || (run.Char == '~' && run.Length != 2) {
		return nil
	}
	after, size := utf8.DecodeRune(line[run.Length:])
	if size == 0 {
		after = '\n'
	}
	if run.Char != '_' && run.Length > 1 {
		loosen(run, before, after)
	}
	if isOperator(run.Length, before, after) || startsPythonName(line) {
		run.CanOpen = false
	}
	run.Segment = segment.WithStop(segment.Start + run.Length)
	reader.Advance(run.Length)
	pc.PushDelimiter(run)
	return run
}

// loosen drops CommonMark's demand for a space outside a mark that has punctuation
// inside it. Chinese has no spaces, and models leave out the one after a label.
func loosen(run *parser.Delimiter, before, after rune) {
	unspaced := before >= utf8.RuneSelf || after >= utf8.RuneSelf
	run.CanOpen = run.CanOpen || (unspaced && !unicode.IsSpace(after))
	run.CanClose = run.CanClose || ((unspaced || before == ':') && !unicode.IsSpace(before))
}

// isOperator reports whether a run reads as arithmetic, or as part of a path or an address.
func isOperator(length int, before, after rune) bool {
	followsOperand := unicode.IsLetter(before) || unicode.IsDigit(before) || strings.ContainsRune(")]", before)
	if length == 1 {
		return followsOperand || before == '/'
	}
	isASCII := before < utf8.RuneSelf && after < utf8.RuneSelf
	return isASCII && (followsOperand || (before == '/' && !unicode.IsLetter(after)))
}

func startsPythonName(line []byte) bool {
	name, ok := bytes.CutPrefix(line, []byte("__"))
	return ok && bytes.HasPrefix(bytes.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz"), []byte("__"))
}

// emphasisMark pairs the runs of one character.
type emphasisMark byte

func (m emphasisMark) IsDelimiter(c byte) bool { return c == byte(m) }

func (emphasisMark) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

func (m emphasisMark) OnMatch(length int) ast.Node {
	if m == '~' {
		return east.NewStrikethrough()
	}
	return ast.NewEmphasis(length)
}
