package verify

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	passageBytes = 400
	minExcerpt   = 3 * passageBytes
	cutMark      = " […] "
)

// termSet numbers the words of a draft.
type termSet map[string]int

func termsOf(draft string) termSet {
	set := termSet{}
	for term := range terms(fold(draft)) {
		if _, found := set[term]; !found {
			set[term] = len(set)
		}
	}
	return set
}

// terms yields English words, numbers, and pairs of Chinese characters.
func terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); {
			r, width := utf8.DecodeRuneInString(text[i:])
			end := i + width
			for isWordAt(text, i) && isWordAt(text, end) && isDigit(text[i]) == isDigit(text[end]) {
				end++
			}
			term := text[i:end]
			if next, more := utf8.DecodeRuneInString(text[end:]); isHan(r) && isHan(next) {
				term = text[i : end+more]
			}
			if (isWordAt(text, i) || len(term) > width) && !yield(term) {
				return
			}
			i = end
		}
	}
}

// halfMeetIn reports whether half of the terms stand close together somewhere in a text.
func (set termSet) halfMeetIn(text string) bool {
	window := make([]int, 3*len(set)) // the last terms of the text: their numbers plus one, or zero
	counts := make([]int, len(set)+1)
	at, distinct := 0, 0
	for term := range terms(text) {
		if len(window) == 0 {
			break
		}
		if left := window[at]; left > 0 {
			if counts[left]--; counts[left] == 0 {
				distinct--
			}
		}
		window[at] = 0
		if n, found := set[term]; found {
			if window[at], counts[n+1] = n+1, counts[n+1]+1; counts[n+1] == 1 {
				distinct++
			}
		}
		if at = (at + 1) % len(window); 2*distinct >= len(set) {
			return true
		}
	}
	return len(set) == 0
}

// sharesWord reports whether two texts have an uncommon word that a third lacks.
func sharesWord(said, source, except string) bool {
	set := termsOf(said)
	for term := range terms(source) {
		if _, isSaid := set[term]; isSaid && len(term) > 3 && !isDigit(term[0]) && !lexicon()[term].is(known) && !strings.Contains(except, term) {
			return true
		}
	}
	return false
}

// excerpt cuts a text to at most limit bytes. It keeps the start, the end, and
// the passages that share the rarest words with the draft.
func (set termSet) excerpt(text string, limit int) string {
	type part struct {
		text  string
		terms []int
		score float64
		kept  bool
	}
	var parts []*part
	spread := make([]int, len(set)) // how many passages have each term
	for rest := text; rest != ""; {
		p := &part{text: firstPassage(rest)}
		for term := range terms(fold(p.text)) {
			if n, found := set[term]; found && !slices.Contains(p.terms, n) {
				p.terms = append(p.terms, n)
				spread[n]++
			}
		}
		parts, rest = append(parts, p), rest[len(p.text):]
	}
	for _, p := range parts {
		for _, n := range p.terms {
			p.score += 1 / float64(spread[n]) // so each term has the same weight to share out
		}
	}
	parts[0].score, parts[len(parts)-1].score = math.Inf(1), math.Inf(1) // a title, and an exit status
	for _, p := range slices.SortedStableFunc(slices.Values(parts), func(a, b *part) int { return cmp.Compare(b.score, a.score) }) {
		if limit -= len(p.text) + len(cutMark); limit < 0 {
			break
		}
		p.kept = true
	}
	var kept strings.Builder
	for i, p := range parts {
		if p.kept {
			kept.WriteString(p.text)
		} else if parts[i-1].kept {
			kept.WriteString(cutMark)
		}
	}
	return kept.String()
}

// firstPassage ends at a line, a sentence or a word if it can.
func firstPassage(text string) string {
	if len(text) <= passageBytes {
		return text
	}
	for _, mark := range []string{"\n", "。", ". ", ",", " "} {
		if i := strings.LastIndex(text[passageBytes/4:passageBytes], mark); i >= 0 {
			return text[:passageBytes/4+i+len(mark)]
		}
	}
	end := passageBytes
	for end > passageBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}
