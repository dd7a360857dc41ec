package search

import (
	"cmp"
	"slices"

	"reins/internal/clip"
)

const (
	leastSeeds = 40

	// The second look, for the other words of the best match.
	echoLength = 300 // characters that they are taken from
	echoTerms  = 32
	echoSeeds  = 10
)

// rank reads the messages that the term lists favour, with their neighbours,
// and orders them by all the signals.
func (s *search) rank() ([]Hit, error) {
	p, err := s.gather()
	if err != nil {
		return nil, err
	}
	lead := s.lead(p)
	var echoes []term
	if s.isAsked && lead != nil {
		if echoes, err = s.followUp(p, lead); err != nil {
			return nil, err
		}
	}
	for _, c := range p.all {
		if s.measure(p, c); s.isAsked && lead != nil {
			s.measureAsAnswer(p, c, lead, echoes)
		}
	}
	p.weigh()
	slices.SortFunc(p.all, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.place(), a.place()))
	})
	var hits []Hit
	for _, c := range p.all {
		// A keyword's neighbours are no hits, but the reply to a question may be.
		if len(hits) < s.Limit && s.admits(c.Hit) && (c.seeded || s.isAsked && lead != nil) {
			hits = append(hits, c.Hit)
		}
	}
	return hits, nil
}

func (s *search) gather() (p *pool, err error) {
	if err := s.lookUpQuery(); err != nil {
		return nil, err
	}
	if err := s.lookUpSenders(); err != nil {
		return nil, err
	}
	var seeds places
	if s.isAsked || s.isBare {
		if seeds, err = s.circumstantial(max(leastSeeds/2, s.Limit+1)); err != nil {
			return nil, err
		}
	}
	p = &pool{byID: map[int64]*candidate{}}
	return p, s.read(p, append(seeds, s.seeds(s.terms, max(leastSeeds, s.Limit))...))
}

// lead is the best match by its own words, or nil if nothing has any.
func (s *search) lead(p *pool) (lead *candidate) {
	var top float64
	for _, c := range p.all {
		if score := p.bm25(s.terms, c) * s.favour(c.place()); score > top && s.admits(c.Hit) {
			lead, top = c, score
		}
	}
	return lead
}

// followUp adds the messages that share the lead's other words, and returns
// those. "Where does my boss live?" needs the message that gives her name.
func (s *search) followUp(p *pool, lead *candidate) (echoes []term, err error) {
	seen := map[string]bool{}
	for _, t := range s.terms {
		seen[t.text] = true
	}
	for t := range tokens(fold(clip.First(lead.Text, echoLength))) {
		other := term{text: t.term(), weight: 1}
		if seen[other.text] || t.kind == single || lexicon().empty[t.text] || len(seen) >= len(s.terms)+echoTerms {
			continue
		}
		if other.in, err = s.ifAtMost(rareUses, other.text); err != nil {
			return nil, err
		}
		seen[other.text], echoes = true, s.appendWeighed(echoes, other)
	}
	return echoes, s.read(p, s.seeds(echoes, echoSeeds))
}
