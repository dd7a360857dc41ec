package search

import "time"

const reach = 2 // neighbours on each side

// A candidate is a message that the second pass has read.
type candidate struct {
	Hit
	prev, next *candidate
	seeded     bool // its neighbours have been read
	signals    signals
	score      float64
}

// A pool holds the seeds and their neighbours.
type pool struct {
	all   []*candidate
	byID  map[int64]*candidate
	bytes int
}

func (p *pool) get(h Hit) *candidate {
	c := p.byID[h.ID]
	if c == nil {
		c = &candidate{Hit: h}
		p.byID[h.ID], p.all = c, append(p.all, c)
		p.bytes += len(h.Text)
	}
	return c
}

// read adds seeds and their neighbours to the pool.
func (s *search) read(p *pool, seeds places) error {
	for _, seed := range seeds {
		if err := s.readSeed(p, seed); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) readSeed(p *pool, seed place) error {
	c := p.byID[seed.id()]
	if c == nil {
		h, found, err := load(s.tx, s.Chat, seed.id())
		if !found {
			return err
		}
		c = p.get(h)
	}
	if c.seeded {
		return nil
	}
	c.seeded = true
	before, after, err := around(s.tx, s.Chat, c.Hit, reach)
	var last *candidate
	for _, h := range append(append(before, c.Hit), after...) {
		next := p.get(h)
		// A seed knows its own neighbours best: threads make the order differ.
		if last != nil && (last.next == nil || last == c) {
			last.next = next
		}
		if next.prev == nil || next == c {
			next.prev = last
		}
		last = next
	}
	return err
}

func (c *candidate) earlier() *candidate {
	if c == nil {
		return nil
	}
	return c.prev
}

func (c *candidate) later() *candidate {
	if c == nil {
		return nil
	}
	return c.next
}

// opensTalk reports whether the message is known to have broken a silence.
func (c *candidate) opensTalk() bool {
	if c.prev == nil {
		return c.seeded && c.Role != noteRole
	}
	return c.SentAt.Sub(c.prev.SentAt.Time) > time.Hour
}
