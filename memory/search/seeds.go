package search

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// The first pass works on the term lists alone, and picks the few messages
// that are worth reading.

const (
	lateReport = 3 * 24 * time.Hour // people speak of a day for some days after it

	// rarityPower favours rare terms more than BM25 does. A chat is small, so
	// everyday words look rarer in it than they are.
	rarityPower = 1.3

	// longestLists bounds the work for a long question in a large chat. Once
	// so many places are read, its lighter terms count only if their lists are short.
	longestLists = 150_000
	shortList    = 2000

	rareUses = 100 // a term is rare if it is in no more messages than this
)

// lookUpQuery fills in the query's terms, and drops those that no message holds.
func (s *search) lookUpQuery() (err error) {
	terms, read := s.terms, 0
	s.terms = nil
	for i := 0; i < len(terms) && err == nil; i++ {
		t := terms[i]
		if read > longestLists {
			t.in, err = s.ifAtMost(shortList, t.text)
		} else {
			t.in, err = s.scope.all(s.tx, t.text)
		}
		// A common word has hits enough, and its prefix would list them all again.
		if t.prefix != "" && len(t.in) <= rareUses && read <= longestLists {
			terms = append(terms, term{text: t.prefix, weight: t.weight * prefixWeight})
		}
		s.terms, read = s.appendWeighed(s.terms, t), read+len(t.in)
	}
	return err
}

// ifAtMost lists the messages that hold a term, or none if they are too many.
func (s *search) ifAtMost(most int, text string) (places, error) {
	in, err := s.scope.some(s.tx, most+1, text)
	if len(in) > most {
		return nil, err
	}
	return in, err
}

// appendWeighed weighs a term by its rarity, and leaves it out if no message holds it.
func (s *search) appendWeighed(terms []term, t term) []term {
	if t.in = slices.DeleteFunc(t.in, func(p place) bool { return p.id() == s.Skip }); len(t.in) == 0 {
		return terms
	}
	uses := float64(len(t.in))
	t.weight *= math.Pow(math.Log(1+(max(float64(s.messages)-uses, 0)+0.5)/(uses+0.5)), rarityPower)
	return append(terms, t)
}

type scored struct {
	place
	score float64
}

// sum adds up the weights of each message's terms, in order of place.
func sum(terms []term, within span) []scored {
	var total, spare []scored
	for _, t := range slices.SortedStableFunc(slices.Values(terms), func(a, b term) int { return cmp.Compare(len(a.in), len(b.in)) }) {
		merged, rest := slices.Grow(spare[:0], len(total)+len(t.in)), total
		for _, p := range t.in.within(within) {
			for len(rest) > 0 && rest[0].place < p {
				merged, rest = append(merged, rest[0]), rest[1:]
			}
			next := scored{p, t.weight}
			if len(rest) > 0 && rest[0].place == p {
				next.score, rest = next.score+rest[0].score, rest[1:]
			}
			merged = append(merged, next)
		}
		merged = append(merged, rest...)
		total, spare = merged, total
	}
	return total
}

// best keeps the highest scores, and among equals the newest.
func best(all []scored, most int) (top []scored) {
	for _, next := range slices.Backward(all) {
		if len(top) == most && next.score <= top[most-1].score {
			continue
		}
		at, _ := slices.BinarySearchFunc(top, next, func(a, b scored) int {
			return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.place, a.place))
		})
		top = slices.Insert(top, at, next)
		top = top[:min(len(top), most)]
	}
	return top
}

// seeds picks the messages that score best for the terms.
func (s *search) seeds(terms []term, most int) (seeds places) {
	all := slices.DeleteFunc(sum(terms, s.span), func(m scored) bool { return s.only != nil && !s.byOnly.has(m.place) })
	for i, m := range all {
		all[i].score *= s.favour(m.place)
	}
	for _, m := range best(all, most) {
		seeds = append(seeds, m.place)
	}
	return seeds
}

// favour multiplies the score of a message whose speaker or date the query names.
func (s *search) favour(p place) float64 {
	return (1 + truth(s.byNamed.has(p))/2) * (1 + truth(s.inPeriod(p, lateReport)))
}

func (q question) inPeriod(p place, grace time.Duration) bool {
	for _, period := range q.periods {
		if period.from <= p && p.add(-grace) < period.to {
			return true
		}
	}
	return false
}

// lookUpSenders lists what the person of the filter, and the one whom the question names, have said.
func (s *search) lookUpSenders() (err error) {
	if s.only != nil {
		s.byOnly, err = s.scope.all(s.tx, termsOfSenders(s.only)...)
	} else if s.named != nil {
		s.byNamed, err = s.scope.all(s.tx, termsOfSenders(s.named)...)
	}
	return err
}

// circumstantial lists messages that fit the question by their date or speaker,
// whatever their words: "what did Ann say yesterday?" has no others.
func (s *search) circumstantial(most int) (all places, err error) {
	senders, periods := s.only, s.periods
	if senders == nil {
		senders = s.named
	}
	if periods == nil && s.named != nil && s.isBare {
		periods = []span{s.span}
	}
	for _, period := range periods {
		list, err := s.newestBy(senders, period.overlap(s.span), most-len(all))
		if all = append(all, list...); err != nil || len(all) == most {
			return all, err
		}
	}
	return all, nil
}
