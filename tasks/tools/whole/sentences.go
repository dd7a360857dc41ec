package whole

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"reins/internal/lazy"
)

// Sizes are in bytes.
const (
	shortestSentence = 40 // a shorter one is joined to the next
	longestSentence  = 500
	longestHeading   = 120
)

// sentence is a part of the text. In order, they make up all of it.
type sentence struct {
	text    string
	heading bool
}

const numeral = `[0-9０-９一二三四五六七八九十百]+`

var headings = lazy.Regexp(`^(?:#{1,6} +\S.*|\[page \d+\]|(?:\*\*)?(?:第 ?` + numeral + ` ?[章节節部]|[一二三四五六七八九十]+、|(?i:chapter|section|part) \d+\b)[^。.]*|\*\*[^*。，,！!？?：:]+\*\*)$`)

var links = lazy.Regexp(`\]\([^)\s]*\)|(?m:^\[page \d+\]$)`)

func sentencesOf(text string) (all []sentence) {
	start, end, inCode := 0, 0, false
	flush := func() {
		for rest := text[start:end]; rest != ""; {
			first := firstSentence(rest)
			all, rest = append(all, sentence{text: first}), rest[len(first):]
		}
		start = end
	}
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		inCode = inCode != strings.HasPrefix(trimmed, "```")
		if !inCode && len(line) <= longestHeading && headings().MatchString(trimmed) {
			flush()
			all, start = append(all, sentence{line, true}), end+len(line)
		}
		end += len(line)
	}
	flush()
	return all
}

// firstSentence does not end at a single line break, which in a PDF may fall
// anywhere, unless it must. Nor does it cut a figure in two.
func firstSentence(text string) string {
	space, gap := 0, 0
	for i, r := range text {
		_, size := utf8.DecodeRuneInString(text[i:])
		end := i + size
		if end > longestSentence {
			if space > longestSentence/2 {
				return text[:space]
			}
			if gap > 0 {
				return text[:gap]
			}
			return text[:i]
		}
		switch after := text[end:]; {
		case i < shortestSentence:
		case strings.ContainsRune("。！？", r), r == '\n' && strings.HasPrefix(after, "\n"),
			strings.ContainsRune(".!?", r) && (strings.HasPrefix(after, " ") || strings.HasPrefix(after, "\n")):
			return text[:end]
		case r == '\n' || r == '，' || r == ' ' && text[i-1] == ',':
			space = end
		case r == ' ' || unicode.Is(unicode.Han, r):
			gap = end
		}
	}
	return text
}

// Sections lists a text's headings. A PDF's pages are not among them.
func Sections(text string) (sections []string) {
	for _, s := range sentencesOf(text) {
		if s.heading && !s.isPageMark() {
			sections = append(sections, strings.Trim(s.text, "#* \r\n"))
		}
	}
	return sections
}

func (s sentence) isPageMark() bool { return s.heading && strings.HasPrefix(s.text, "[page ") }

// Words counts as a word processor does, where each Chinese character and mark
// is a word. Markup and the targets of links do not count.
func Words(text string) (count int) {
	inWord := false
	for _, r := range links().ReplaceAllString(text, " ") {
		switch {
		case unicode.IsSpace(r):
			inWord = false
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r >= '\u3000' && unicode.IsPunct(r):
			count, inWord = count+1, false
		case !inWord && (unicode.IsLetter(r) || unicode.IsNumber(r)):
			count, inWord = count+1, true
		}
	}
	return count
}
