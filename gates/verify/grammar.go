package verify

// objectReach is how many tokens from its verb an object is looked for.
const objectReach = 24

// maxGreeting is how many tokens, as in "Sure thing!", may precede a reply's opening.
const maxGreeting = 4

// voice is who a statement says has acted.
type voice uint8

const (
	implied    voice = iota // "Saved it", 已保存
	firstHand               // "I saved it"
	impersonal              // "It has been saved", 文件已保存; in Chinese, also an unknown subject
	thirdParty              // "She saved it"
)

// statement is a verb that says something was done, or promises to do it
// later. Whether that is a claim of the worker's own is decided afterwards.
type statement struct {
	verb      token
	voice     voice
	isPromise bool
	opens     bool    // it comes before the reply has said anything else
	before    []token // its clause up to the verb, and after any earlier verb
	after     []token // its clause from there to the next verb
	sentence  []token
	around    role // the roles in its sentence
}

// statements reads a passage from left to right, once.
func statements(p *passage) []statement {
	var found []statement
	for rest := p.tokens; len(rest) > 0; {
		r := sentenceReader{passage: p, opens: len(p.tokens)-len(rest) <= maxGreeting}
		r.sentence, rest = cutAfter(rest, stop)
		r.around = rolesIn(r.sentence)
		for clause := range pieces(r.sentence, boundary) {
			found = r.readClause(clause, found)
		}
	}
	return found
}

// sentenceReader carries the subject and the mood through a sentence.
type sentenceReader struct {
	*passage
	sentence []token
	around   role
	opens    bool

	subject  voice // the voice that "and", or a new clause, goes back to
	voice    voice // the voice that a verb would have here
	inObject bool  // a coverb has opened its phrase
	seen     role  // the roles so far in this clause
	supposed bool  // a condition, an example or hearsay has begun
	promised bool  // "I'll" has been said
}

func (r *sentenceReader) readClause(clause []token, found []statement) []statement {
	r.voice, r.inObject, r.seen = r.subject, false, 0
	if r.subject == firstHand {
		r.voice = implied
	}
	asks := rolesIn(clause)&question != 0
	from := 0
	for i, t := range clause {
		if !asks && (t.deed != noDeed || t.is(followUp)) && !r.namesObject(clause, i) {
			s := statement{
				verb: t, voice: r.voice, sentence: r.sentence, around: r.around, opens: r.opens,
				before: clause[max(from, i-objectReach):i], after: r.untilNextVerb(clause[i+1:]),
			}
			if namesSearchAsSource(s) {
				s.verb.deed = didConsult
			}
			s.isPromise = r.promises(s)
			if s.isPromise || r.reports(s) {
				found, from = append(found, s), i+1
				r.inObject = t.is(han)
			}
		}
		if t.is(and) && from > 0 {
			from = i + 1
		}
		r.advance(t)
	}
	// What follows "I can search," or 先保存， continues that thought.
	if r.seen&(negation|modal|will) != 0 || r.subject == implied && r.voice == impersonal && from == 0 {
		r.subject = max(r.subject, impersonal)
	}
	return found
}

// namesObject reports whether a verb is only part of a noun, as 阅读 and 安排 are in 把阅读安排保存到.
func (r *sentenceReader) namesObject(clause []token, i int) bool {
	if i == 0 || i+1 == len(clause) || !clause[i].is(han) || r.isOneCharacter(clause[i]) {
		return false
	}
	next := clause[i+1]
	opens := listed("把|将", r.textOf(clause[i-1])) && !next.is(result|aspect|finished|place|boundary) && r.textOf(next) != "的"
	closes := r.inObject && r.seen&coverb != 0 && next.deed != noDeed && !r.isOneCharacter(next)
	return opens || closes
}

// untilNextVerb returns the tokens that can belong to the verb before them.
func (p *passage) untilNextVerb(tokens []token) []token {
	tokens = tokens[:min(len(tokens), objectReach)]
	for i, t := range tokens {
		isJoined := t.is(and) && i+1 < len(tokens) && !tokens[i+1].is(isFile|isLink|determiner) && !p.isAddressee(tokens[i+1]) && !listed(nounJoiners, p.textOf(t))
		if isJoined || t.is(boundary|but) {
			return tokens[:i]
		}
	}
	return tokens
}

func (r *sentenceReader) advance(t token) {
	if t.is(self) && r.voice == r.subject && r.seen&and != 0 {
		r.seen = 0 // "… and I" starts a clause
	}
	r.seen |= t.role
	r.supposed = r.supposed || t.is(suppose|hearsay)
	r.promised = r.promised || t.is(will) && (t.is(self) || r.voice <= firstHand)
	switch {
	case t.is(but):
		r.subject, r.voice, r.inObject, r.seen, r.supposed = implied, implied, false, 0, false
		if t.is(self) { // "…, which I checked"
			r.subject, r.voice = firstHand, firstHand
		}
	case t.is(and):
		r.voice = r.subject
	case t.is(self) && !r.inObject:
		r.subject, r.voice = firstHand, firstHand
	case t.is(forYou) && r.voice == implied:
		r.subject, r.voice = firstHand, firstHand
	case t.is(coverb):
		r.inObject = true
	case r.inObject, t.is(han) && r.voice == thirdParty:
	case t.is(someone), t.is(be) && r.voice == firstHand:
		r.subject, r.voice = thirdParty, thirdParty
	case t.is(filler | forYou | already | succeeded | aspect | will | later | earlier | boundary):
	default:
		if r.voice == implied && t.deed == noDeed {
			r.subject = impersonal
		}
		r.voice = impersonal
	}
}
