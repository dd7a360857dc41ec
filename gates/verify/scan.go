package verify

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxQuoteBytes bounds the search for the end of a quotation.
const maxQuoteBytes = 1500

// token is a word, a phrase or a mark. A quotation, a piece of code, a file
// name and a link are one token each, so the words inside them say nothing.
type token struct {
	word
	start, end int
}

// passage is a text cut into tokens.
type passage struct {
	text, lower   string
	tokens        []token // the last is always a stop
	hasCodeBlock  bool
	denied        effects // of the verbs that follow a "not"
	firstQuestion int     // offset of the first question mark or word, or the text's length
	lastAdmission int     // offset of the last word that admits a failure, or -1
}

func (p *passage) textOf(t token) string { return p.text[t.start:t.end] }

func (p *passage) isOneCharacter(t token) bool { return utf8.RuneCountInString(p.textOf(t)) == 1 }

func scan(text string) *passage {
	p := &passage{text: text, tokens: make([]token, 0, len(text)/4+1), firstQuestion: len(text), lastAdmission: -1}
	lower, index := lowerASCII(text), lexicon()
	p.lower = lower
	var previous token
	for i := 0; i < len(text); {
		t, keep := p.tokenAt(index, lower, i)
		i = t.end
		if !keep {
			continue
		}
		if t.is(failure) && !previous.is(negation) && p.textOf(previous) != "0" && !isMended(p.tokens, t) {
			p.lastAdmission = t.start
		}
		if t.is(isFile) && text[t.start] == '.' && previous.is(han) && previous.end == t.start {
			p.tokens[len(p.tokens)-1].word = word{role: han} // in 总结.md it is only a name
		}
		if t.is(question) {
			p.firstQuestion = min(p.firstQuestion, t.start)
		}
		if previous.is(negation) {
			p.denied |= setOf(t.deed.action().effect)
		}
		p.tokens, previous = append(p.tokens, t), t
	}
	p.tokens = append(p.tokens, token{word{role: stop}, len(text), len(text)})
	return p
}

// isMended reports whether a failure is over, as in "fixed the failing test".
func isMended(before []token, failure token) bool {
	near := before[max(0, len(before)-3):]
	return hintsIn(near)&mends != 0 && rolesIn(near)&(boundary|negation|but) == 0 && !failure.is(negation)
}

// span is where some tokens stand in the text, without a closing line break.
func (p *passage) span(tokens []token) (start, end int) {
	start, last := tokens[0].start, tokens[len(tokens)-1]
	if last.is(stop) && strings.Contains(p.textOf(last), "\n") {
		last.end = last.start
	}
	return start, start + len(strings.TrimRight(p.text[start:last.end], " \t\r"))
}

// tokenAt reads one token. Space, emphasis and emoji are not kept.
func (p *passage) tokenAt(index wordIndex, lower string, i int) (t token, keep bool) {
	mark := func(r role, end int) (token, bool) { return token{word{role: r}, i, end}, r != 0 }
	r, width := utf8.DecodeRuneInString(lower[i:])
	if r == ' ' || r == '\t' {
		return mark(0, i+1)
	}
	if end := endOfBullet(lower, i); end > i {
		return mark(bullet|filler, end)
	}
	switch {
	case isCodeMark(lower[i]):
		end, isCode := skipCode(lower, i)
		if !isCode {
			return mark(0, end)
		}
		if strings.Contains(lower[i:end], "\n") {
			p.hasCodeBlock = true
			return mark(stop, end)
		}
		return mark(inCode|targetRole(codeBody(p.text[i:end])), end)
	case r == '>' && startsLine(lower, i):
		line, _, _ := strings.Cut(lower[i:], "\n")
		return mark(quoted, i+len(line))
	case startsLink(lower[i:]):
		return mark(isLink, i+len(linkBeforeHan(lower[i:])))
	}
	if end := endOfFileName(p.text, i); end > i {
		return mark(isFile, end)
	}
	if isHan(r) || unicode.IsLetter(r) || unicode.IsDigit(r) {
		w, end := index.longestAt(lower, i)
		if isHan(r) {
			w.role |= han
		} else if isYear(lower[i:end]) {
			w.role |= dated
		}
		if !w.is(known) && (strings.HasSuffix(lower[i:end], "'s") || strings.HasSuffix(lower[i:end], "’s")) {
			w.role |= be // "table's booked"
		}
		if lower[i:end] == "may" && end+1 < len(lower) && isDigit(lower[end+1]) {
			w.role &^= modal // the month
		}
		if isDigit(lower[i]) {
			w.role |= clock
		}
		return token{w, i, end}, true
	}
	if end := endOfQuote(lower, i, r, width); end > i {
		return mark(quoted|targetRole(strings.Trim(p.text[i:end], targetWrappers)), end)
	}
	return mark(punctuation(lower, i, r), i+width)
}

func isYear(s string) bool {
	return len(s) >= 4 && (s[:2] == "19" || s[:2] == "20") && isDigit(s[3]) && !isWordAt(s, 4)
}

// linkBeforeHan leaves the Chinese words after a link to be read as words.
func linkBeforeHan(s string) string {
	for i, r := range s {
		if !fitsLink(r) || isHan(r) {
			return linkAt(s[:i])
		}
	}
	return linkAt(s)
}

// endOfUnit steps over one English word or number, or one other character,
// and over a space before it.
func endOfUnit(s string, i int) int {
	if s[i] == ' ' && i+1 < len(s) {
		i++
	}
	if !isWordAt(s, i) {
		_, width := utf8.DecodeRuneInString(s[i:])
		return i + width
	}
	for {
		switch {
		case isWordAt(s, i):
			i++
		case isWordAt(s, i+1) && (s[i] == '\'' || s[i] == '-'):
			i++
		case isWordAt(s, i+len("’")) && strings.HasPrefix(s[i:], "’"):
			i += len("’")
		default:
			return i
		}
	}
}

// endOfBullet steps over the mark of a list item, heading or table row.
func endOfBullet(s string, i int) int {
	if !startsLine(s, i) {
		return i
	}
	end, marks := i, "- |* |•|#"
	for end < len(s) && isDigit(s[end]) {
		end, marks = end+1, ". |) |、"
	}
	for mark := range strings.SplitSeq(marks, "|") {
		if strings.HasPrefix(s[end:], mark) {
			return end + len(mark)
		}
	}
	if s[i] == '|' {
		return i + 1
	}
	return i
}

func endOfQuote(s string, i int, opener rune, width int) int {
	closer := closerOf(opener)
	isApostrophe := func(at int) bool { return (closer == "'" || closer == "’") && isWordAt(s, at) }
	if closer == "" || isApostrophe(i-1) || opener == '"' && i > 0 && isDigit(s[i-1]) {
		return i
	}
	window := s[:min(len(s), i+maxQuoteBytes)]
	for end := i + width; ; {
		n := strings.Index(window[end:], closer)
		if n < 0 {
			return i
		}
		if end += n + len(closer); !isApostrophe(end) {
			return end
		}
	}
}

func closerOf(opener rune) string {
	switch opener {
	case '"', '\'':
		return string(opener)
	case '“':
		return "”"
	case '‘':
		return "’"
	case '「':
		return "」"
	case '『':
		return "』"
	case '《':
		return "》"
	}
	return ""
}

func punctuation(s string, i int, r rune) role {
	isInsideWord := isWordAt(s, i-1) && isWordAt(s, i+1) // 3.14, 1,000, 19:30
	switch r {
	case '?', '？':
		return stop | question
	case '\n', '!', '！', '。':
		return stop
	case '，', '、', ';', '；', '—', '–', '…':
		return comma
	case '：':
		return colon
	case '-':
		if i > 0 && s[i-1] == ' ' && !isWordAt(s, i+1) {
			return comma
		}
	case '.':
		if !isInsideWord {
			return stop
		}
	case ',':
		if !isInsideWord {
			return comma
		}
	case ':':
		if !isInsideWord {
			return colon
		}
	}
	return 0
}
