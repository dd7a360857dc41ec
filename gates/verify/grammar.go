package verify

import "unicode/utf8"

// objectReach is how many tokens from its verb an object is looked for.
const objectReach = 24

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
	before    []token // its clause up to the verb, and after any earlier verb
	after     []token // its clause from there to the next verb
	sentence  []token
	around    role // the roles in its sentence
}

// statements reads a passage from left to right, once.
func statements(p *passage) []statement {
	var found []statement
	for rest := p.tokens; len(rest) > 0; {
		r := sentenceReader{passage: p}
		r.sentence, rest = cutAfter(rest, stop)
		r.around = rolesIn(r.sentence)
		for clauses := r.sentence; len(clauses) > 0; {
			var clause []token
			clause, clauses = cutAfter(clauses, boundary)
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
		if !asks && (t.deed != noDeed || t.is(followUp)) {
			s := statement{
				verb: t, voice: r.voice, sentence: r.sentence, around: r.around,
				before: clause[max(from, i-objectReach):i], after: untilNextVerb(clause[i+1:]),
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

// untilNextVerb returns the tokens that can belong to the verb before them.
func untilNextVerb(tokens []token) []token {
	tokens = tokens[:min(len(tokens), objectReach)]
	for i, t := range tokens {
		isJoined := t.is(and) && i+1 < len(tokens) && !tokens[i+1].is(isFile|isLink|determiner)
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

// promises reports whether the verb commits the speaker to act after this reply.
func (r *sentenceReader) promises(s statement) bool {
	if r.seen&negation != 0 || r.around&(offer|hearsay) != 0 || r.voice == thirdParty {
		return false
	}
	isLater := (r.seen|rolesIn(s.after))&later != 0
	if !s.verb.is(han) {
		isOwn := r.promised && r.voice <= firstHand
		return isOwn && (s.verb.is(followUp) || s.verb.is(plain) && isLater && s.verb.deed != didRemember)
	}
	if r.seen&(modal|already) != 0 || rolesIn(s.after)&aspect != 0 {
		return false
	}
	if s.verb.is(followUp) {
		// "日历会提醒你" has another subject; "八点提醒你" has none.
		return r.voice <= firstHand && (isLater || r.promised) || isLater && r.seen&will == 0
	}
	return r.voice == firstHand && r.seen&later != 0 && s.verb.deed != didRemember && !r.isPartOfWord(s)
}

// reports says whether the verb tells of something finished.
func (r *sentenceReader) reports(s statement) bool {
	if s.verb.deed == didCite {
		return r.seen&(negation|modal) == 0
	}
	if s.verb.deed == noDeed || r.supposed || r.voice == thirdParty || r.seen&(negation|modal|failure) != 0 {
		return false
	}
	if r.seen&will != 0 {
		return s.verb.deed == didRemember && r.promised // "I'll remember that" says it is stored
	}
	if len(s.after) > 0 && s.after[0].is(negation|failure) {
		return false
	}
	switch {
	case s.verb.deed == didIt:
		return r.voice == implied && len(s.after) == 0
	case s.verb.deed == didPass:
		return reportsPass(s)
	case s.verb.is(han):
		return r.reportsInChinese(s)
	}
	return r.reportsInEnglish(s)
}

func reportsPass(s statement) bool {
	near := s.before[max(0, len(s.before)-8):]
	endsClause := len(s.after) == 0 || s.after[0].is(aspect)
	if s.verb.is(han) && !endsClause {
		return false // 通过 is also "by means of"
	}
	return (rolesIn(near)|s.verb.role)&tests != 0 && rolesIn(s.after)&(suppose|unsettles) == 0
}

func (r *sentenceReader) reportsInEnglish(s statement) bool {
	if !s.verb.is(past) {
		return false
	}
	switch r.voice {
	case firstHand:
		return true
	case implied:
		// Not an order ("Run the tests"), a label ("- Created at: …"), history
		// ("Created in 1991, …") or an adjective ("Stored procedures").
		isOrder := s.verb.is(plain) && r.subject != firstHand && r.seen&already == 0
		isLabel := s.around&bullet != 0 && s.around&colon != 0
		if isOrder || isLabel || len(s.after) == 2 && s.after[1].is(dated) {
			return false
		}
		if len(s.after) == 0 || r.subject == firstHand {
			return true
		}
		initial := r.text[s.after[0].start]
		return s.after[0].is(determiner|place|isFile|isLink|inCode|succeeded|filler) || 'A' <= initial && initial <= 'Z' || isDigit(initial)
	}
	for i := len(s.before) - 1; i >= 0; i-- {
		if t := s.before[i]; !t.is(filler|succeeded|earlier) || t.is(be) {
			isHeadline := t.is(thing|isFile) && i <= 1 && (len(s.after) == 0 || s.after[0].is(place|succeeded))
			isHistory := t.is(was) && s.around&dated != 0
			return (t.is(be) && !isHistory || isHeadline) && rolesIn(s.after)&suppose == 0
		}
	}
	return false
}

func (r *sentenceReader) reportsInChinese(s statement) bool {
	if r.isPartOfWord(s) {
		return false
	}
	// The markers right after the verb belong to it.
	rest, marks := s.after, role(0)
	for len(rest) > 0 && rest[0].is(aspect|finished|result) {
		marks, rest = marks|rest[0].role, rest[1:]
	}
	if len(rest) > 0 && (rest[0].is(unsettles) || rest[len(rest)-1].is(unsettles) && r.voice != firstHand) {
		return false
	}
	if marks&aspect != 0 || marks&finished != 0 && len(rest) == 0 {
		return true
	}
	if rolesIn(rest)&(negation|failure|modal) != 0 {
		return false
	}
	return r.seen&(already|succeeded) != 0 || len(rest) > 0 && rest[len(rest)-1].is(aspect)
}

// isPartOfWord reports whether a verb of one character is more likely the
// start of a longer word, as 发 is of 发烧.
func (r *sentenceReader) isPartOfWord(s statement) bool {
	return utf8.RuneCountInString(r.textOf(s.verb)) == 1 && len(s.after) > 0 &&
		s.after[0].is(han) && !s.after[0].is(aspect|finished|result|place|forYou|someone)
}
