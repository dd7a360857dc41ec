package search

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"reins/internal/chat"
	"reins/internal/clip"
)

const (
	longestQuestion = 2000 // characters; the middle of a longer one is left out
	mostTerms       = 128
)

// How much a term counts, beside a word or a pair.
var (
	singleWeight   = 0.6
	prefixWeight   = 0.3
	nameWeight     = 0.2
	dateWeight     = 0.5
	preambleWeight = 0.4 // in the sentences before the last question
	prefixLength   = 4
)

// question is what a query's text asks for.
type question struct {
	terms    []term
	named    []chat.UserID
	periods  []span
	isAsked  bool // it is a question, whose answer need not repeat its words
	asksWhen bool
}

type term struct {
	text   string
	weight float64 // times its rarity, once it has been looked up
	in     places
}

func readQuestion(text string, speakers []speaker, now time.Time) question {
	text = fold(clip.Middle(text, longestQuestion))
	q := question{isAsked: asks().MatchString(text), asksWhen: asksWhen().MatchString(text)}
	periods, date := periodsIn(text, now)
	for _, p := range periods {
		q.periods = append(q.periods, spanOf(p.from, p.to))
	}
	var names []string
	q.named, names = firstNamed(speakers, text)

	all := slices.Collect(tokens(text))
	telling := slices.DeleteFunc(slices.Clone(all), func(t token) bool { return lexicon().empty[t.text] })
	if len(telling) == 0 {
		telling = all
	}
	weights, asking, dateAt := map[string]float64{}, lastQuestion(text), strings.Index(text, date)
	for _, t := range telling {
		weight := 1.0
		if t.kind == single {
			weight *= singleWeight
		}
		if t.at < asking {
			weight *= preambleWeight
		}
		if t.at >= dateAt && t.at < dateAt+len(date) {
			weight *= dateWeight
		}
		stem := t.term()
		if slices.ContainsFunc(names, func(name string) bool { return indexOfName(name, t.text) >= 0 }) {
			weight *= nameWeight
		} else if prefix := q.prefixOf(t, stem); prefix != "" {
			weights[prefix] = max(weights[prefix], weight*prefixWeight)
		}
		weights[stem] = max(weights[stem], weight)
	}
	q.terms = weightiest(weights, mostTerms)
	return q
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

func weightiest(weights map[string]float64, most int) (terms []term) {
	for text, weight := range weights {
		terms = append(terms, term{text: text, weight: weight})
	}
	slices.SortFunc(terms, func(a, b term) int { return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.text, b.text)) })
	return terms[:min(len(terms), most)]
}
