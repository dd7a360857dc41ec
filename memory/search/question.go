package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"reins/internal/chat"
	"reins/internal/clip"
)

const (
	longestQuestion = 2000 // characters; the middle of a longer one is left out
	prefixLength    = 4
	mostTerms       = 128
)

// What a term's weight is multiplied by.
const (
	singleWeight   = 0.8 // one character
	prefixWeight   = 0.3 // it only begins like the query's word
	vagueWeight    = 0.35
	nameWeight     = 0.1 // a speaker's name: what they said rarely holds it
	dateWeight     = 0.5
	preambleWeight = 0.3 // it comes before the sentence that asks
)

// question is what a query's text asks for.
type question struct {
	terms    []term
	names    []string      // of speakers, as it spells them
	named    []chat.UserID // the first of them
	periods  []span
	isAsked  bool // it is a question, whose answer need not repeat its words
	isBare   bool // it has no subject, but for a speaker or a date
	asksWhen bool
}

type term struct {
	text   string
	prefix string  // what to try as well, if the term is rare
	weight float64 // times its rarity, once it has been looked up
	in     places
}

func readQuestion(text string, speakers []speaker, now time.Time) question {
	text = fold(clip.Middle(text, longestQuestion))
	q := question{isAsked: asks().MatchString(text), asksWhen: asksWhen().MatchString(text), isBare: true}
	periods, date := periodsIn(text, now)
	for _, p := range periods {
		q.periods = append(q.periods, spanOf(p.from, p.to))
	}
	q.named, q.names = firstNamed(speakers, text)

	terms, asking, dateAt := map[string]term{}, lastQuestion(text), strings.Index(text, date)
	for _, t := range tellingTokens(text) {
		stem, weight := t.term(), 1.0
		switch {
		case t.at >= dateAt && t.at < dateAt+len(date):
			weight = dateWeight
		case slices.ContainsFunc(q.names, func(name string) bool { return indexOfName(name, t.text) >= 0 }):
			weight = nameWeight
		case vagueTerms()[stem]:
			weight = vagueWeight
		case t.kind != pair:
			q.isBare = false
		}
		if t.kind == single {
			weight *= singleWeight
		}
		if t.at < asking {
			weight *= preambleWeight
		}
		if weight > terms[stem].weight {
			terms[stem] = term{text: stem, prefix: q.prefixOf(t, stem), weight: weight}
		}
	}
	// "What did we discuss today?" is not after old messages that say "today".
	if !q.isAsked || !q.isBare || q.periods == nil {
		q.terms = slices.SortedFunc(maps.Values(terms), func(a, b term) int {
			return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.text, b.text))
		})[:min(len(terms), mostTerms)]
	}
	return q
}

// tellingTokens leaves out the empty words, unless there are no others.
func tellingTokens(text string) []token {
	all := slices.Collect(tokens(text))
	if telling := slices.DeleteFunc(slices.Clone(all), func(t token) bool { return lexicon().empty[t.text] }); len(telling) > 0 {
		return telling
	}
	return all
}

// prefixOf lets a question's word find its kin, as "adoption" does "adoptive",
// and a keyword find what it begins.
func (q question) prefixOf(t token, stem string) string {
	for !strings.HasPrefix(t.text, stem) { // the stem of "happy" is "happi"
		stem = stem[:len(stem)-1]
	}
	if len(t.text) < prefixLength || len(stem) < prefixLength-1 || strings.ContainsFunc(t.text, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return ""
	}
	if q.isAsked {
		stem = stem[:min(len(stem), prefixLength)]
	}
	return stem + "*"
}

// lastQuestion is where the last sentence with a question mark begins, or 0.
func lastQuestion(text string) int {
	body := strings.TrimRight(text[:max(strings.LastIndex(text, "?"), 0)], "?! ")
	return max(strings.LastIndexAny(body, "?!。\n"), strings.LastIndex(body, ". "), 0)
}
