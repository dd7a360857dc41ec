package search

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const longestWord = 64 // bytes; the rest of a longer one is left out of its term

// A token is a word, or one or two characters of a script written without spaces.
type token struct {
	text string
	kind kind
	at   int // where it begins in the folded text
}

type kind int

const (
	gap kind = iota
	word
	single
	pair
	symbol
)

// fold removes the differences of width, case and Latin accents.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	bare := strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036f' || r >= '\ufe00' && r <= '\ufe0f' || r == '\u00ad' || r == '\u200b' {
			return -1 // accents, variation selectors, and breaks that do not show
		}
		return r
	}, norm.NFKD.String(text))
	return norm.NFC.String(cases.Fold().String(bare))
}

func kindOf(r rune) kind {
	switch {
	case r >= 'a' && r <= 'z', r >= '0' && r <= '9':
		return word
	case r < utf8.RuneSelf, r == utf8.RuneError:
		return gap
	case r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return single
	case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return word
	case unicode.Is(unicode.So, r):
		return symbol
	}
	return gap
}

// tokens cuts up folded text.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		var found []token
		for at, previous := 0, 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			k := kindOf(r)
			switch found = found[:0]; k {
			case word:
				if size = strings.IndexFunc(text[at:], func(r rune) bool { return kindOf(r) != word }); size < 0 {
					size = len(text) - at
				}
				found = appendWord(found, text, at, at+size)
			case single, symbol:
				if k == single && previous > 0 {
					found = append(found, token{text[at-previous : at+size], pair, at - previous})
				}
				found = append(found, token{text[at : at+size], k, at})
			}
			for _, t := range found {
				if !yield(t) {
					return
				}
			}
			if at, previous = at+size, 0; k == single {
				previous = size
			}
		}
	}
}

// appendWord adds the parts of a word like "gpt4", so that "GPT-4" finds it,
// and tells "c++" and "c#" from "c".
func appendWord(found []token, text string, from, to int) []token {
	const digits = "0123456789"
	whole := text[from:to]
	found = append(found, token{whole, word, from})
	if len(whole) == 1 && strings.HasPrefix(text[to:], "++") {
		return append(found, token{whole + "pp", word, from})
	}
	if len(whole) == 1 && strings.HasPrefix(text[to:], "#") {
		return append(found, token{whole + "sharp", word, from})
	}
	letters := strings.Trim(whole, digits)
	if letters == "" || letters == whole || strings.ContainsAny(letters, digits) {
		return found
	}
	before, after, _ := strings.Cut(whole, letters)
	for _, part := range [...]string{before, letters, after} {
		if part != "" {
			found = append(found, token{part, word, from})
		}
	}
	return found
}

// term is the form in which a token is indexed.
func (t token) term() string {
	if t.kind != word {
		return t.text
	}
	if len(t.text) > longestWord {
		return strings.ToValidUTF8(t.text[:longestWord], "")
	}
	text := t.text
	if base, irregular := lexicon().bases[text]; irregular {
		text = base
	}
	if len(text) <= 2 {
		return text
	}
	stemmer := snowballstem.NewEnv(text)
	english.Stem(stemmer)
	return stemmer.Current()
}

// Terms lists what the index would hold of a text, less the words that say
// nothing of its subject. It is for matching text that the index does not have.
func Terms(text string) (terms []string) {
	for t := range tokens(fold(text)) {
		if !lexicon().empty[t.text] {
			terms = append(terms, t.term())
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}
