package pdftext

import (
	"cmp"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

const (
	unknown     = string(unicode.ReplacementChar)
	lastCode    = 0xffff
	usualWidth  = 500 // of a standard font, whose widths a file may leave out
	squareWidth = 1000
)

// fonts holds each font of a file, by its dictionary as written.
type fonts map[string]*font

// font turns codes into text. What it cannot name is unknown, never a guess:
// the library would read a Chinese font's codes as Latin letters.
type font struct {
	composite bool              // its codes have two bytes
	charset   encoding.Encoding // of a composite font whose codes are in a standard one
	narrow    bool              // that charset has ASCII in one byte
	simple    pdf.TextEncoding
	named     map[int]string // from its ToUnicode table
	widths    map[int]float64
	width     float64
	scale     float64
	glyphs    map[string]glyph
}

type glyph struct {
	text  string
	width float64 // in font sizes
}

func (known fonts) load(v pdf.Value) *font {
	key := v.String()
	if known[key] != nil {
		return known[key]
	}
	f := &font{
		composite: v.Key("Subtype").Name() == "Type0", named: unicodeTable(v), widths: map[int]float64{},
		width: usualWidth, scale: cmp.Or(v.Key("FontMatrix").Index(0).Float64(), 0.001), glyphs: map[string]glyph{},
	}
	known[key] = f
	switch name := v.Key("Encoding").Name(); {
	case !f.composite:
		if !v.Key("Encoding").IsNull() || len(f.named) == 0 && v.Key("Subtype").Name() != "TrueType" {
			f.simple = (&pdf.Font{V: v}).Encoder()
		}
		f.addNumberedGlyphs(v.Key("Encoding").Key("Differences"))
		f.addWidths(int(v.Key("FirstChar").Int64()), v.Key("Widths"))
	case strings.Contains(name, "UCS2") || strings.Contains(name, "UTF16"):
		f.charset = utf16()
	case strings.HasPrefix(name, "GB"):
		f.charset, f.narrow = simplifiedchinese.GBK, true
	case strings.Contains(name, "B5"):
		f.charset, f.narrow = traditionalchinese.Big5, true
	default:
		f.addCompositeWidths(v.Key("DescendantFonts").Index(0))
	}
	return f
}

// addNumberedGlyphs covers names such as uni4E2D, and such as g17, which says nothing of its character.
func (f *font) addNumberedGlyphs(differences pdf.Value) {
	for i, code := 0, 0; i < differences.Len(); i++ {
		item := differences.Index(i)
		if item.Kind() == pdf.Integer {
			code = int(item.Int64())
			continue
		}
		name := item.Name()
		isStandard := !strings.ContainsAny(name, "0123456789") || strings.HasPrefix(name, "afii") || name == "a"+strconv.Itoa(code) // as TeX names a bitmap
		if _, isNamed := f.named[code]; !isNamed && !isStandard {
			f.named[code] = unknown
			if raw, err := hex.DecodeString(strings.TrimPrefix(name, "uni")); err == nil && strings.HasPrefix(name, "uni") {
				f.named[code] = decode(utf16(), string(raw))
			}
		}
		code++
	}
}

func utf16() encoding.Encoding { return utf.UTF16(utf.BigEndian, utf.IgnoreBOM) }

func decode(charset encoding.Encoding, raw string) string {
	text, _ := charset.NewDecoder().String(raw) // a bad code comes out as unknown
	return text
}

func (f *font) addWidths(first int, list pdf.Value) {
	for i := range list.Len() {
		f.widths[first+i] = list.Index(i).Float64()
	}
}

// addCompositeWidths reads entries of two forms: "first [widths]" and "first last width".
func (f *font) addCompositeWidths(v pdf.Value) {
	f.width = cmp.Or(v.Key("DW").Float64(), squareWidth)
	list := v.Key("W")
	for i := 0; i < list.Len(); i += 2 {
		first, next := int(list.Index(i).Int64()), list.Index(i+1)
		if next.Kind() == pdf.Array {
			f.addWidths(first, next)
			continue
		}
		i++
		for code := max(first, 0); code <= min(int(next.Int64()), lastCode); code++ {
			f.widths[code] = list.Index(i + 1).Float64()
		}
	}
}

func numberOf(code string) (n int) {
	for i := range len(code) {
		n = n<<8 | int(code[i])
	}
	return n
}

// unicodeTable reads a font's ToUnicode stream. The library skips it for most fonts,
// and gets a range wrong that crosses a multiple of 256.
func unicodeTable(v pdf.Value) map[int]string {
	named, stream := map[int]string{}, v.Key("ToUnicode")
	if stream.Kind() != pdf.Stream {
		return named
	}
	pdf.Interpret(stream, func(stack *pdf.Stack, op string) {
		args, _ := operands(stack)
		if op == "findresource" || op == "dup" { // "begin" follows, and takes any dictionary
			stack.Push(v)
		}
		for ; op == "endbfchar" && len(args) >= 2; args = args[2:] {
			named[numberOf(args[0].RawString())] = decode(utf16(), args[1].RawString())
		}
		for ; op == "endbfrange" && len(args) >= 3; args = args[3:] {
			first, start := numberOf(args[0].RawString()), []rune(decode(utf16(), args[2].RawString()))
			for code := max(first, 0); code <= min(numberOf(args[1].RawString()), lastCode); code++ {
				if len(start) == 0 {
					named[code] = decode(utf16(), args[2].Index(code-first).RawString())
					continue
				}
				named[code] = string(start)
				start[len(start)-1]++
			}
		}
	})
	return named
}

func (f *font) firstCode(codes string) string {
	if !f.composite || f.narrow && codes[0] <= unicode.MaxASCII {
		return codes[:1]
	}
	return codes[:min(2, len(codes))]
}

func (f *font) glyph(code string) glyph {
	if g, seen := f.glyphs[code]; seen {
		return g
	}
	text, isNamed := f.named[numberOf(code)]
	switch {
	case isNamed:
	case f.charset != nil:
		text = decode(f.charset, code)
	case f.simple != nil:
		text = f.simple.Decode(code)
	default:
		text = unknown
	}
	width, listed := f.widths[numberOf(code)]
	if !listed {
		width = f.width
	}
	if f.charset != nil && len(text) > 1 {
		width = squareWidth
	}
	f.glyphs[code] = glyph{plain(text), width * f.scale}
	return f.glyphs[code]
}

// plain spells out ligatures, and the radicals that many writers put for the characters that look the same.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Co):
			return unicode.ReplacementChar
		}
		return r
	}, spelledOut(text))
}

func spelledOut(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Radical, r) || r >= '\uf900' && r <= '\ufb06' }) {
		return norm.NFKC.String(text)
	}
	return text
}
