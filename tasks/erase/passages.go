package erase

import (
	"hash/maphash"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mark stands where text was erased.
const Mark = "[erased]"

const (
	passageWords = 5
	shortestText = 10 // bytes; a whole message shorter than this is anybody's words
	shortestCode = 4
)

// passages recognises erased text where a model has copied it, in any case,
// spacing or punctuation. A passage is five words in a row, a whole shorter
// message, or one code: a number, a key or an address. A Han character is a word.
type passages struct {
	seed maphash.Seed
	set  map[uint64]struct{}
}

func newPassages() passages { return passages{maphash.MakeSeed(), map[uint64]struct{}{}} }

type word struct {
	from, to int
	hash     uint64
}

func standsAlone(r rune) bool {
	return r >= '\u0e00' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.So)
}

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !standsAlone(r)
}

// wordLength is in bytes, and is 0 if no word begins the text. The marks inside
// an address or a key do not end one.
func wordLength(text string) int {
	if first, size := utf8.DecodeRuneInString(text); standsAlone(first) {
		return size
	}
	for i, r := range text {
		if inWord(r) {
			continue
		}
		if next, _ := utf8.DecodeRuneInString(text[i+1:]); i == 0 || !strings.ContainsRune("-_.@", r) || !inWord(next) {
			return i
		}
	}
	return len(text)
}

func (p passages) words(text string) (words []word) {
	for at := 0; at < len(text); {
		length := wordLength(text[at:])
		if length > 0 {
			words = append(words, word{at, at + length, maphash.String(p.seed, strings.ToLower(text[at:at+length]))})
		} else {
			_, length = utf8.DecodeRuneInString(text[at:])
		}
		at += length
	}
	return words
}

// runs yields the hash of each run of up to passageWords words.
func runs(words []word) iter.Seq2[[]word, uint64] {
	return func(yield func([]word, uint64) bool) {
		for i := range words {
			var hash uint64
			for j := i; j < min(i+passageWords, len(words)); j++ {
				if hash = hash*0x9e3779b97f4a7c15 + words[j].hash; !yield(words[i:j+1], hash) {
					return
				}
			}
		}
	}
}

func isCode(text string) bool {
	isYear := len(text) == 4 && (strings.HasPrefix(text, "19") || strings.HasPrefix(text, "20"))
	return len(text) >= shortestCode && strings.ContainsAny(text, "0123456789@") && !isYear
}

func (p passages) add(text string) {
	if text == Mark {
		return
	}
	words := p.words(text)
	for run, hash := range runs(words) {
		spelling := text[run[0].from:run[len(run)-1].to]
		if len(run) == passageWords || len(run) == len(words) && len(spelling) >= shortestText || len(run) == 1 && isCode(spelling) {
			p.set[hash] = struct{}{}
		}
	}
}

// spare takes out the passages that are in a text which is to stay.
func (p passages) spare(text string) {
	for _, hash := range runs(p.words(text)) {
		delete(p.set, hash)
	}
}
