package verify

import "slices"

// promises reports whether the verb commits the speaker to act after this reply.
func (r *sentenceReader) promises(s statement) bool {
	if r.seen&negation != 0 || r.around&(offer|hearsay) != 0 || r.voice == thirdParty {
		return false
	}
	// After asking back, and in 你发来我就看, it waits for the member's next message.
	if r.firstQuestion < r.sentence[0].start || r.seen&(someone|self|then) == someone|self|then {
		return false
	}
	if s.verb.is(will) { // "you'll hear from me"
		return !r.supposed && r.around&(modal|explain) == 0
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
		isLater = isLater || r.seen&(then|aspect) != 0 && len(s.after) == 0 // 到了我就告诉你
		_, subject := cutWhile(s.before, later|clock|will|filler)
		return (r.voice <= firstHand || isLater && len(subject) == 0 && !r.supposed) && (isLater || r.promised) || isLater && r.seen&aspect != 0 && r.seen&will == 0 && !r.supposed
	}
	if r.around&assent != 0 && r.seen&later != 0 && s.verb.deed == didSend && r.seen&someone == 0 && rolesIn(s.after)&then == 0 { // 收到，明早就发
		return !r.isPartOfWord(s)
	}
	return r.voice == firstHand && r.seen&later != 0 && s.verb.deed != didRemember && !r.isPartOfWord(s)
}

// reports says whether the verb tells of something finished.
func (r *sentenceReader) reports(s statement) bool {
	if s.verb.deed == didCite {
		return r.seen&(negation|modal) == 0
	}
	if s.verb.deed == didConsult {
		isAlgorithm := len(s.before) > 0 && !s.before[len(s.before)-1].is(known) // "binary search shows"
		return !isAlgorithm && r.seen&(negation|modal|someone) == 0 && r.around&suppose == 0
	}
	if s.verb.deed == noDeed || r.supposed || r.voice == thirdParty || r.seen&(negation|modal|failure) != 0 {
		return false
	}
	if r.seen&will != 0 {
		return s.verb.deed == didRemember && r.promised && r.around&offer == 0 // "I'll remember that" says it is stored
	}
	if len(s.after) > 0 && s.after[0].is(negation|failure) {
		return false
	}
	switch {
	case s.verb.deed == didIt:
		return r.voice == implied && len(s.after) == 0
	case s.verb.deed == didPass:
		return r.seen&then == 0 && reportsPass(s)
	case s.verb.is(han):
		return r.reportsInChinese(s)
	}
	return r.reportsInEnglish(s)
}

// namesSearchAsSource finds a clause like "based on my search results" or 据最新检索.
func namesSearchAsSource(s statement) bool {
	if s.verb.deed != didSearch || len(s.before) == 0 || !s.before[0].is(basis) {
		return false
	}
	_, qualifiers := cutWhile(s.before[1:], determiner|self|filler|already|basis|thing|earlier)
	_, rest := cutWhile(s.after, basis|result|unsettles|plain)
	return len(qualifiers) == 0 && len(rest) == 0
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
		isHabit := s.verb.is(plain) && len(s.after) > 0 && s.after[0].is(thing) && !r.says(s.before, perfectWords) // "I read files"
		return !isHabit
	case implied:
		// Not an order ("Run the tests"), a label ("- Created at: …"), history
		// ("Created in 1991, …") or an adjective ("Stored procedures").
		isOrder := s.verb.is(plain) && r.subject != firstHand && r.seen&already == 0
		isLabel := s.around&bullet != 0 && s.around&colon != 0
		if isOrder || isLabel || len(s.after) == 2 && s.after[1].is(dated) {
			return false
		}
		if len(s.after) == 0 || r.subject == firstHand || s.after[0].topic == web {
			return true
		}
		initial := r.text[s.after[0].start]
		return s.after[0].is(determiner|place|isFile|isLink|inCode|succeeded|filler) || 'A' <= initial && initial <= 'Z' || isDigit(initial)
	}
	if s.verb.deed == didRun && len(s.after) > 0 && s.after[0].is(succeeded) { // "The script ran successfully"
		return true
	}
	for i, t := range slices.Backward(s.before) {
		if !t.is(filler|succeeded|earlier) || t.is(be) {
			isHeadline := t.is(thing|isFile) && i <= 1 && (len(s.after) == 0 || s.after[0].is(place|succeeded))
			isHistory := t.is(was) && s.around&dated != 0
			isGeneral := t.is(present) && rolesIn(s.before)&(determiner|isFile) == 0 && topicOf(s.before) != reminders && !r.says(s.before, nowWords)
			return (t.is(be) && !isHistory && !isGeneral || isHeadline) && rolesIn(s.after)&suppose == 0
		}
	}
	return false
}

func (r *sentenceReader) reportsInChinese(s statement) bool {
	if s.verb.is(past) {
		return true
	}
	isSubject := s.verb.is(tests) && slices.ContainsFunc(s.after, func(t token) bool { return t.deed == didPass }) // 测试都过了
	if isSubject || r.isPartOfWord(s) {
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
	// With no 我 or 已, 了 often marks a condition: 装好了再说, 点一下就保存了.
	isBare := r.voice != firstHand && r.seen&already == 0 && !s.verb.deed.action().effect.OnlyLooks()
	if isBare && (r.seen&then != 0 || rolesIn(rest)&(then|modal) != 0) {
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
	return r.isOneCharacter(s.verb) && len(s.after) > 0 &&
		s.after[0].is(han) && !s.after[0].is(aspect|finished|result|place|forYou|someone)
}
