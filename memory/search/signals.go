package search

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"reins/internal/clip"
)

// The signals that a message is ranked by. Most lie between 0 and 1.
const (
	own        = iota // BM25 of the message
	answers           // BM25 of the message before it, if that asks something
	leadIn            // the query's terms in it and the two before
	window            // the query's terms in it and two on each side
	moment            // the query's terms within two minutes
	stretch           // the query's terms within an hour
	raises            // the query's terms that it is the first in an hour to use
	byNamed           // the query names its sender
	inPeriod          // the query names its date
	soonAfter         // the query names its date, or one shortly before
	isNote            // somebody asked for it to be remembered
	echo              // it shares rare words with the best match; this and the rest are for questions only
	sameSender        // as the best match, if the query names nobody
	sameTime          // as the best match, within an hour
	tellsWhen         // the question asks when, and it has a word of time
	aboutSelf         // it says "I" more than "you"
	hasNumber
	opens // it is among the first two after an hour's silence
	onlyAsks
	signalCount
)

type signals [signalCount]float64

// weights were fitted together on the four sets in docs/search.md, except that of isNote.
func weights() signals {
	return signals{
		own: 1.6, answers: 1.3, leadIn: 0.9, window: 0.9, moment: 0.55, stretch: 1.5, raises: 0.8,
		byNamed: 2.25, inPeriod: 0.7, soonAfter: 2.8, isNote: 1,
		echo: 0.75, sameSender: 1.5, sameTime: 0.25, tellsWhen: 1.25, aboutSelf: 0.7, hasNumber: 0.4, opens: 0.3, onlyAsks: -0.25,
	}
}

const (
	lengthPull = 0.7 // BM25's b
	saturation = 1.2 // BM25's k1
	faintEcho  = 10  // about the weight of one rare word

	skimmed = 1000 // characters of a message that are read for its manner
)

// weightIn adds up the terms that any of the messages holds.
func weightIn(terms []term, messages ...*candidate) (total float64) {
	for _, t := range terms {
		if slices.ContainsFunc(messages, func(c *candidate) bool { return c != nil && t.in.has(c.place()) }) {
			total += t.weight
		}
	}
	return total
}

// weightNear adds up the terms that were used within a time of a place.
func weightNear(terms []term, p place, d time.Duration) (total float64) {
	for _, t := range terms {
		uses := float64(len(t.in.within(span{p.add(-d), p.add(d)})))
		total += t.weight * uses / (uses + 1)
	}
	return total
}

// bm25 counts a term once, since a chat message seldom repeats one.
func (p *pool) bm25(terms []term, c *candidate) float64 {
	length := float64(len(c.Text)*len(p.all)) / float64(max(p.bytes, 1))
	return weightIn(terms, c) * (1 + saturation) / (1 + saturation*(1-lengthPull+lengthPull*length))
}

func (s *search) measure(p *pool, c *candidate) {
	g, at, before, after := &c.signals, c.place(), c.prev, c.next
	g[own] = p.bm25(s.terms, c)
	if before != nil && (before.Role == requestRole || strings.ContainsAny(before.Text, "?？")) {
		g[answers] = p.bm25(s.terms, before)
	}
	g[leadIn] = weightIn(s.terms, c, before, before.earlier())
	g[window] = weightIn(s.terms, c, before, before.earlier(), after, after.later())
	g[moment], g[stretch] = weightNear(s.terms, at, 2*time.Minute), weightNear(s.terms, at, time.Hour)
	for _, t := range s.terms {
		if i, holds := slices.BinarySearch(t.in, at); holds && (i == 0 || t.in[i-1] < at.add(-time.Hour)) {
			g[raises] += t.weight
		}
	}
	g[byNamed] = truth(slices.Contains(s.named, c.Sender))
	if len(s.names) > 1 { // the first is still the likeliest
		g[byNamed] /= 3
	}
	g[inPeriod], g[soonAfter] = truth(s.inPeriod(at, 0)), truth(s.inPeriod(at, lateReport))
	g[isNote] = truth(c.Role == noteRole)
}

// measureAsAnswer adds what suggests that a message answers a question.
func (s *search) measureAsAnswer(p *pool, c, lead *candidate, echoes []term) {
	g := &c.signals
	if c != lead {
		g[echo] = p.bm25(echoes, c)
	}
	g[sameSender] = truth(c.Sender == lead.Sender && s.named == nil)
	g[sameTime] = truth(c.SentAt.Sub(lead.SentAt.Time).Abs() < time.Hour)
	var self, other float64
	words := lexicon()
	for t := range tokens(strings.ToLower(clip.First(c.Text, skimmed))) {
		self, other = self+truth(words.self[t.text]), other+truth(words.other[t.text])
		if s.asksWhen && words.times[t.text] {
			g[tellsWhen] = 1
		}
	}
	g[aboutSelf] = (self - other) / (self + other + 1)
	g[hasNumber] = truth(strings.ContainsAny(c.Text, "0123456789"))
	g[opens] = truth(c.opensTalk() || c.prev != nil && c.prev.opensTalk())
	g[onlyAsks] = truth(c.Role == requestRole || strings.HasSuffix(c.Text, "?") || strings.HasSuffix(c.Text, "？"))
}

// weigh scales the sums of terms by the best in the pool, and scores each message.
func (p *pool) weigh() {
	var top signals
	for _, c := range p.all {
		for i, value := range c.signals {
			top[i] = max(top[i], value)
		}
	}
	scale := signals{
		own: top[own], answers: top[own], raises: top[own], echo: max(top[echo], faintEcho),
		leadIn: top[leadIn], window: top[window], moment: top[moment], stretch: top[stretch],
	}
	for _, c := range p.all {
		for i, weight := range weights() {
			c.signals[i] /= cmp.Or(scale[i], 1)
			c.score += weight * c.signals[i]
		}
	}
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
