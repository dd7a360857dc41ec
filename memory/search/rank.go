package search

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

func (s *search) rank() (hits []Hit, err error) {
	scores := map[place]float64{}
	for _, t := range s.terms {
		in, err := s.scope.newest(s.tx, s.span, math.MaxInt32, t.text)
		if err != nil {
			return nil, err
		}
		for _, p := range in {
			scores[p] += t.weight * math.Log(1+float64(s.messages)/float64(len(in)))
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(scores), func(a, b place) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a)) }) {
		h, found, err := load(s.tx, s.Chat, p.id())
		if err != nil || len(hits) == s.Limit {
			return hits, err
		}
		if found && s.admits(h) {
			hits = append(hits, h)
		}
	}
	return hits, nil
}
