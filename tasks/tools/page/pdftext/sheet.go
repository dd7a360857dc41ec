package pdftext

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// Distances are in font sizes.
const (
	wordGap  = 0.15
	hanGap   = 0.8 // justified Chinese is spaced out, and has no gaps between words
	raised   = 0.2 // as a footnote's mark, which must not join the figure before it
	lineStep = 0.7

	maxFormDepth = 12
	iconPixels   = 64
)

// matrix is a transformation in the order in which a PDF writes one.
type matrix [6]float64

func identity() matrix { return matrix{1, 0, 0, 1, 0, 0} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

func (m matrix) moved(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y}.then(m) }

// state is what the operator q saves.
type state struct {
	ctm                                          matrix
	font                                         *font
	size, leading, charSpace, wordSpace, stretch float64
}

// sheet gathers a page's text in the order in which it is drawn. A PDF seldom
// holds spaces or line ends, so those follow from where each glyph stands.
// The library's own extraction drops them, and so joins a table's figures.
type sheet struct {
	state
	fonts     fonts
	saved     []state
	pen, line matrix
	depth     int

	text      strings.Builder
	last      rune
	end       matrix // where the last glyph ended
	images    int
	hasCurves bool // perhaps letters that were turned into outlines
}

func (s *sheet) run(contents, resources pdf.Value) {
	named := map[string]*font{}
	pdf.Interpret(contents, func(stack *pdf.Stack, op string) {
		args, numbers := operands(stack)
		switch op {
		case "Tf":
			name := args[0].Name()
			if named[name] == nil {
				named[name] = s.fonts.load(resources.Key("Font").Key(name))
			}
			s.font, s.size = named[name], numbers[1]
		case "Do":
			s.place(resources.Key("XObject").Key(args[0].Name()), resources)
		case "Tj":
			s.show(args[0].RawString())
		case "'", `"`:
			s.set("T*", numbers)
			s.show(args[len(args)-1].RawString())
		case "TJ":
			for i := range args[0].Len() {
				item := args[0].Index(i) // a string, or a step back
				s.pen = s.pen.moved(-item.Float64()/1000*s.size*s.stretch, 0)
				s.show(item.RawString())
			}
		default:
			s.set(op, numbers)
		}
	})
}

func operands(stack *pdf.Stack) (args []pdf.Value, numbers matrix) {
	args = make([]pdf.Value, stack.Len())
	for i := len(args) - 1; i >= 0; i-- {
		if args[i] = stack.Pop(); i < len(numbers) {
			numbers[i] = args[i].Float64()
		}
	}
	return args, numbers
}

// set obeys the operators that draw no text.
func (s *sheet) set(op string, n matrix) {
	switch op {
	case "q":
		s.saved = append(s.saved, s.state)
	case "Q":
		if last := len(s.saved) - 1; last >= 0 {
			s.state, s.saved = s.saved[last], s.saved[:last]
		}
	case "cm":
		s.ctm = n.then(s.ctm)
	case "BT":
		s.startLine(identity())
	case "Tm":
		s.startLine(n)
	case "TD":
		s.leading = -n[1]
		fallthrough
	case "Td":
		s.startLine(s.line.moved(n[0], n[1]))
	case "T*":
		s.startLine(s.line.moved(0, -s.leading))
	case "TL":
		s.leading = n[0]
	case "Tc":
		s.charSpace = n[0]
	case "Tw":
		s.wordSpace = n[0]
	case "Tz":
		s.stretch = n[0] / 100
	case "c":
		s.hasCurves = true
	}
}

func (s *sheet) startLine(at matrix) { s.pen, s.line = at, at }

func (s *sheet) place(object, resources pdf.Value) {
	switch object.Key("Subtype").Name() {
	case "Image":
		if object.Key("Width").Int64() > iconPixels {
			s.images++
		}
	case "Form":
		if s.depth++; s.depth > maxFormDepth {
			panic("forms draw each other")
		}
		if own := object.Key("Resources"); !own.IsNull() {
			resources = own
		}
		outer, transform := s.state, identity()
		for i := range min(len(transform), object.Key("Matrix").Len()) {
			transform[i] = object.Key("Matrix").Index(i).Float64()
		}
		s.ctm = transform.then(s.ctm)
		s.run(object, resources)
		s.state, s.depth = outer, s.depth-1
	}
}

func (s *sheet) show(codes string) {
	for codes != "" {
		code := s.font.firstCode(codes)
		g := s.font.glyph(code)
		if first, _ := utf8.DecodeRuneInString(g.text); g.text != "" {
			s.text.WriteString(s.gapBefore(first) + g.text)
			s.last, _ = utf8.DecodeLastRuneInString(g.text)
		}
		advance := g.width * s.size
		s.end = s.pen.moved(advance*s.stretch, 0).then(s.ctm)
		if advance += s.charSpace; code == " " {
			advance += s.wordSpace
		}
		s.pen, codes = s.pen.moved(advance*s.stretch, 0), codes[len(code):]
	}
}

// gapBefore measures along the text's own direction, so that a turned page reads the same.
func (s *sheet) gapBefore(next rune) string {
	at := s.pen.then(s.ctm)
	dx, dy, unit := at[4]-s.end[4], at[5]-s.end[5], (at[0]*at[0]+at[1]*at[1])*s.size
	along, across := (dx*at[0]+dy*at[1])/unit, math.Abs((dy*at[0]-dx*at[1])/unit)
	switch {
	case across > lineStep:
		return "\n"
	case next == ' ' || s.last == ' ' || math.Abs(along) < hanGap && (unicode.Is(unicode.Han, next) || unicode.Is(unicode.Han, s.last)):
		return ""
	case across > raised || along > wordGap || along < -1:
		return " "
	}
	return ""
}
