// Package quantity reads figures and times in Chinese and English text, and
// says whether two of them can be the same. It errs towards yes. All text is
// expected in lower case.
package quantity

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	calendar       = "calendar" // the unit of a year, or of a part of a date, a time or a version
	maxDigits      = 24
	maxSuffixBytes = len("个全部通过")
	leadReach      = 40
)

// Figure is a number in a text.
type Figure struct {
	Value      float64
	Unit       string // a sign, a name for a known unit, or just the next word
	Start, End int
	slack      float64 // how far rounding may have moved it
}

// IsAmount tells a quantity from a part of a date, a time, a version or a name.
func (f Figure) IsAmount() bool { return f.Unit != calendar }

// IsSmallCount reports whether a reader could have got f by counting.
func (f Figure) IsSmallCount() bool {
	return f.Value <= 12 && f.slack >= 0.5 && f.Unit != Tests && !strings.ContainsAny(f.Unit, "%"+currencySigns)
}

// MayBePercentage reports whether f is one, or could be a table's cell under a heading that says so.
func (f Figure) MayBePercentage() bool {
	return f.Unit == "%" || f.Unit == "" || f.IsAmount() && f.Value != math.Trunc(f.Value)
}

// mayCountAnything is true of the first figures in "30 of 120 users" and "41 passed, 2 failed".
func (f Figure) mayCountAnything() bool { return f.Unit == "" || f.Unit == Tests }

// Loosened is f as in "about f".
func (f Figure) Loosened() Figure {
	f.slack = max(f.slack, f.Value*0.15)
	return f
}

// Rounds reports whether f is a fair way to write value.
func (f Figure) Rounds(value float64) bool { return math.Abs(math.Abs(value)-f.Value) <= f.slack }

// Restates reports whether f can be g in another measure, as 4% is 0.04.
func (f Figure) Restates(g Figure) bool {
	if f.Unit == "%" {
		return g.IsAmount() && g.Value < 1 && f.Rounds(g.Value*100)
	}
	if f.Rounds(g.Value) {
		return true
	}
	if !g.IsAmount() || f.Unit == g.Unit && f.Value < 1e3 {
		return false
	}
	for _, factor := range [...]float64{60, 100, 1e3, 1 << 10, 3600, 1e4, 86400, 1e6, 1 << 20, 1e8, 1e9, 1 << 30} {
		if f.Rounds(g.Value/factor) || f.Rounds(g.Value*factor) {
			return true
		}
	}
	return false
}

// FollowsFrom reports whether f is the sum or mean of a run of the figures,
// or one step of arithmetic away from two of them.
func (f Figure) FollowsFrom(figures []Figure) bool {
	if f.Unit == "%" && slices.ContainsFunc(figures, func(g Figure) bool { return g.Unit == "%" && f.Rounds(100-g.Value) }) {
		return true
	}
	for i, g := range figures {
		sum, count := g.Value, 1.0
		for j, h := range figures {
			if j > i && h.Unit == g.Unit && (f.Unit != "%" || g.MayBePercentage()) {
				if sum, count = sum+h.Value, count+1; f.Rounds(sum) || f.Rounds(sum/count) {
					return true
				}
			}
			if i != j && slices.ContainsFunc(f.combine(g, h), f.Rounds) {
				return true
			}
		}
	}
	return false
}

// IsMultipleOf reports whether f is a few times value, or a small share of it.
func (f Figure) IsMultipleOf(value float64) bool {
	for n := 2.0; n <= 12 && f.Unit != "%"; n++ {
		if f.Rounds(value*n) || f.Rounds(value/n) {
			return true
		}
	}
	return false
}

// combine gives the results of arithmetic on g and h that could be in f's unit.
func (f Figure) combine(g, h Figure) []float64 {
	a, b := g.Value, h.Value
	switch {
	case f.Unit == "%" && (g.Unit == "%") != (h.Unit == "%"):
		return nil
	case f.Unit == "%" && g.Unit == "%":
		return []float64{a + b, a - b, a * b / 100, 100 * (a - b) / b}
	case f.Unit == "%" && g.Unit != h.Unit && !g.mayCountAnything() && !h.mayCountAnything():
		return nil
	case f.Unit == "%":
		return []float64{100 * a / b, 100 * (a - b) / b, 100 * a / (a + b)}
	case h.Unit == "%":
		return []float64{a * b / 100, a * (1 + b/100), a * (1 - b/100), a / (1 + b/100)}
	case g.Unit == "%":
		return nil
	}
	return []float64{a + b, a - b, a * b, a / b}
}

// Figures yields the numbers that are written in digits.
func Figures(text string) iter.Seq[Figure] {
	return func(yield func(Figure) bool) {
		for i := 0; i < len(text); i++ {
			if isDigitAt(text, i) {
				f := figureAt(text, i)
				if !yield(f) {
					return
				}
				i = f.End - 1
			}
		}
	}
}

func figureAt(text string, start int) Figure {
	end := endOfDigits(text, start)
	for end < len(text) && text[end] == ',' && endOfDigits(text, end+1) == end+4 {
		end += 4
	}
	decimals := 0
	if isDigitAt(text, end+1) && text[end] == '.' {
		decimals = endOfDigits(text, end+1) - end - 1
		end += decimals + 1
	}
	digits := strings.ReplaceAll(text[start:end], ",", "")
	f := Figure{Start: start, End: end}
	f.Value, _ = strconv.ParseFloat(digits[:min(len(digits), maxDigits)], 64)
	if f.slack = 0.999 * math.Pow10(-decimals); decimals == 0 { // cutting decimals off is as common as rounding them
		f.slack = max(0.5, min(f.Value/10, math.Pow10(len(digits)-len(strings.TrimRight(digits, "0")))/2))
	}
	if f.readUnit(text); f.Unit == "%" {
		f.slack = min(f.slack, 0.999)
	}
	isYear := len(digits) == 4 && end-start == 4 && 1800 <= f.Value && f.Value <= 2100 && !strings.Contains(countedUnits, " "+f.Unit+" ")
	isJoined := func(mark, digit int) bool {
		return isDigitAt(text, digit) && strings.IndexByte(":/-.", text[mark]) >= 0
	}
	if isYear || isJoined(start-1, start-2) || isJoined(end, end+1) || start > 0 && (isLetter(text[start-1]) || strings.IndexByte("_#", text[start-1]) >= 0) {
		f.Unit = calendar
	}
	return f
}

func (f *Figure) readUnit(text string) {
	rest := strings.TrimLeft(text[f.End:], " *")
	s, width := suffixAt(rest)
	if s.scale != 0 {
		f.Value, f.slack = f.Value*s.scale, f.slack*s.scale
		rest = strings.TrimLeft(rest[width:], " ")
		s, _ = suffixAt(rest)
	}
	if sign, _ := utf8.DecodeLastRuneInString(text[:f.Start]); strings.ContainsRune(currencySigns, sign) {
		s = suffixIndex()[string(sign)]
	}
	if f.Unit = s.unit; f.Unit == "" {
		if word := firstWord(rest); !isLinking(word) {
			f.Unit = strings.TrimSuffix(word, "s")
		}
	}
}

// suffixAt finds the longest suffix that text starts with.
func suffixAt(text string) (s suffix, width int) {
	if text == "" || text[0] < utf8.RuneSelf && !isLetter(text[0]) && text[0] != '%' {
		return s, 0
	}
	for width = min(len(text), maxSuffixBytes); width > 0; width-- {
		if width < len(text) && (!utf8.RuneStart(text[width]) || isLetter(text[width]) && isLetter(text[width-1])) {
			continue
		}
		if s, found := suffixIndex()[text[:width]]; found {
			return s, width
		}
	}
	return s, 0
}

// Lead is the word before f in its text that says what it is, as in "price: 5".
func (f Figure) Lead(text string) string {
	before := text[max(0, f.Start-leadReach):f.Start]
	for {
		before = strings.TrimRight(before, ` :："=*`+currencySigns)
		last, width := utf8.DecodeLastRuneInString(before)
		start := len(before) - width
		for start > 0 && isLetter(before[start]) && isLetter(before[start-1]) {
			start--
		}
		if word := before[start:]; !unicode.IsLetter(last) {
			return ""
		} else if !isLinking(word) {
			return word
		}
		before = before[:start]
	}
}

// firstWord is an English word, or one Chinese character.
func firstWord(text string) string {
	if r, width := utf8.DecodeRuneInString(text); unicode.Is(unicode.Han, r) {
		return text[:width]
	}
	end := 0
	for end < len(text) && isLetter(text[end]) {
		end++
	}
	return text[:end]
}

func isLinking(word string) bool { return word != "" && strings.Contains(linkingWords, " "+word+" ") }
func isLetter(c byte) bool       { return 'a' <= c && c <= 'z' }

func isDigitAt(text string, i int) bool {
	return 0 <= i && i < len(text) && '0' <= text[i] && text[i] <= '9'
}

func endOfDigits(text string, i int) int {
	for isDigitAt(text, i) {
		i++
	}
	return i
}
