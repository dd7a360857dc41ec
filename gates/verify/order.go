package verify

import (
	"slices"

	"reins/gates/verify/quantity"
	"reins/internal/toolcall"
)

// convertingVerbs may ask for no more than another format, unless a file is named.
const convertingVerbs = "export|导出"

// noteEndings mark files that are added to as they are. "Add logging to
// main.py" may ask only for advice.
const noteEndings = ".md|.txt|.csv"

// orderIn returns the action that a request plainly orders the bot to take and
// that only a tool can do, or the zero action. It errs towards none, since
// after an order even a bare "OK" is a claim.
func orderIn(p *passage) (action, imperative) {
	for rest := p.withoutSpeaker(); len(rest) > 0; {
		var clause []token
		clause, rest = cutAfter(rest, boundary)
		if c, ok := imperativeIn(p, clause, rest); ok {
			if a := c.ordered(); a.effect != "" && !c.leadsToQuestion() && !c.isTopic() {
				return a, c
			}
		}
		// What follows is a text to work on, or what some other job should do.
		if rolesIn(clause)&(colon|question|explain|compose|author|hearsay|suppose|bullet) != 0 {
			break
		}
	}
	return action{}, imperative{}
}

// withoutSpeaker drops a name and a colon from the start, as in a chat's export.
func (p *passage) withoutSpeaker() []token {
	label, rest := cutAfter(p.tokens, boundary)
	if len(label) < 2 || len(label) > 4 || !label[len(label)-1].is(colon) || rolesIn(label)&^(han|colon|continues) != 0 {
		return p.tokens
	}
	return rest
}

// imperative is a clause whose verb has no subject but the bot.
type imperative struct {
	*passage
	verb        token
	lead, after []token // its clause on either side of the verb
	rest        []token // the request after this clause
}

func imperativeIn(p *passage, clause, rest []token) (c imperative, ok bool) {
	// 清单帮我存下: in Chinese the object may open the clause.
	if subject, order := cutBefore(clause, polite); len(order) > 0 && order[0].is(han) && rolesIn(subject)&^(han|thing|pointer|continues|known|result|place|filler) == 0 && p.says(order[:1], favourWords) {
		clause = order
	}
	inObject := false // after 把 or 给, whose object precedes the verb
	for i, t := range clause[:min(len(clause), objectReach)] {
		next := clause[min(i+1, len(clause)-1)]
		// 把测试结果保存一下: a verb in the object has no marker after it.
		isVerb := t.is(plain) && (!inObject || endsObject(t.deed) || next.is(result|place|boundary))
		switch {
		case isVerb && p.isOneCharacter(t) && !next.is(known|boundary|isFile) && p.textOf(next) != groupWord:
			return c, false // 发烧, 存款
		case isVerb && next.is(aspect) && rolesIn(clause[:i])&polite == 0 && i+2 < len(clause) && clause[i+2].is(clock):
			return c, false // 发了两次 tells what happened
		case isVerb:
			c = imperative{p, t, clause[:i], clause[i+1 : min(len(clause), i+objectReach)], rest}
			asksIfAble := rolesIn(clause)&question != 0 && rolesIn(c.lead)&polite == 0
			asksIfDone := rolesIn(clause)&whether != 0 && rolesIn(clause)&question != 0
			return c, len(c.after) > 0 && !asksIfAble && !asksIfDone && rolesIn(c.lead)&(talk|explain|negation) == 0
		case t.is(coverb):
			inObject = true
		case inObject, t.is(polite | later | clock | place), t.is(filler) && !t.is(bullet), p.isMention(t):
		default:
			return c, false
		}
	}
	return c, false
}

// endsObject reports whether a deed's verbs are seldom part of a noun.
func endsObject(d deed) bool {
	return d == didSave || d == didSchedule || d == didSend || d == didRelay
}

func (c imperative) ordered() action {
	d, all := c.verb.deed, rolesIn(c.lead)|rolesIn(c.after)
	var isClear bool
	switch {
	case d == didDeal: // not "book ideas" or "cancel that"
		isMarked := c.after[0].is(determiner|asker) || c.verb.is(han) && rolesIn(c.lead)&(polite|asker|coverb) != 0
		isClear = isMarked && (all&later != 0 || topicOf(c.after) == reminders || hintsIn(c.lead)&remote != 0 || hintsIn(c.after)&remote != 0) && all&(talk|explain|inChat) == 0
	case c.asksForTalk():
	case d == didSend && c.recurs():
		return action{effect: toolcall.Schedule, backedBy: schedules}
	case d == didSchedule || d == didCreate && (c.follows(alarm, place|boundary) || c.verb.is(han) && all&alarm != 0):
		isPlan := c.after[0].is(pointer) && topicOf(c.after) != reminders && !c.verb.is(later) // "schedule my day"
		d, isClear = didSchedule, c.saysWhen() && !isPlan
	case d == didRemember:
		isClear = c.givesFact()
	case d == didSend || d == didRelay:
		d, isClear = didSend, c.namesRecipient()
	case c.verb.is(han) && !c.isMarked():
	case d == didSave && (all&isFile != 0 || !listed(convertingVerbs, lowerASCII(c.textOf(c.verb)))):
		isClear = c.verb.is(han) && all&clock == 0 || all&(pointer|isFile|colon) != 0 || all&determiner != 0 && all&thing != 0
	case d == didCreate:
		d, isClear = didSave, c.follows(place, isFile) && mentionsAny(c.text, noteEndings)
	case d == didOperate:
		isClear = c.verb.is(han) && rolesIn(c.lead)&polite != 0 || !c.verb.is(han) && c.after[0].is(determiner) && len(c.rest) <= 1
	case d == didRun:
		isClear = all&(isFile|inCode) != 0 || all&tests != 0 && (c.verb.is(han) || c.after[0].is(determiner|filler))
	}
	if !isClear {
		return action{}
	}
	if d == didDeal {
		return d.actionOn(topicOf(c.after), 0)
	}
	return d.action()
}

// leadsToQuestion reports whether the request goes on to want something that
// the reply may rightly spend itself on. What follows a colon is only content.
func (c imperative) leadsToQuestion() bool {
	rest, _ := cutAfter(c.rest, colon)
	return !c.endsIn(colon) && rolesIn(rest)&(question|talk|explain|compose|author|inChat) != 0
}

func (c imperative) endsIn(r role) bool { return c.after[len(c.after)-1].is(r) }

// isTopic finds a Chinese clause that starts like an order and ends as a noun
// (…的方法) or as a question with no mark (…行不, …还是…).
func (c imperative) isTopic() bool {
	if !c.verb.is(han) || rolesIn(c.lead)&polite != 0 || rolesIn(c.after)&alarm != 0 || c.verb.deed == didSchedule || c.verb.deed == didRemember {
		return false
	}
	tail := c.after[max(0, len(c.after)-4):]
	return c.says(tail, "的") || c.says(c.after, "还是") || len(tail) > 1 && tail[len(tail)-2].is(negation)
}

// asksForTalk reports whether the reply itself is what is wanted, as in
// "remind me what it was" and "send me an example".
func (c imperative) asksForTalk() bool {
	if c.verb.deed != didSchedule && (c.after[0].is(asker) || c.follows(place, asker)) {
		return true
	}
	near := c.after
	if !c.verb.is(han) { // further on, it is what the reminder or message says
		near = c.near()
	}
	return rolesIn(near)&(talk|explain) != 0 && !c.follows(place, isFile)
}

// near returns the few words after the verb that can be its objects.
func (c imperative) near() []token { return c.after[:min(len(c.after), 4)] }

// follows reports whether, after the verb, a word of one role directly follows one of another.
func (c imperative) follows(first, second role) bool {
	for i, t := range c.after[1:] {
		if t.is(second) && c.after[i].is(first) {
			return true
		}
	}
	return false
}

// isMarked tells a Chinese order (保存一下, 帮我保存) from a subject (保存很慢).
func (c imperative) isMarked() bool {
	return rolesIn(c.after)&failure == 0 && (rolesIn(c.lead)&(polite|coverb) != 0 || c.after[0].is(result|filler|place))
}

// recurs finds "every day" and 每天.
func (c imperative) recurs() bool {
	return slices.ContainsFunc(slices.Concat(c.lead, c.after), func(t token) bool {
		return t.is(later) && startsWithAny(c.lower[t.start:], recurringWords)
	})
}

func (c imperative) saysWhen() bool {
	if (rolesIn(c.lead)|c.verb.role|rolesIn(c.after))&later != 0 || rolesIn(c.lead)&clock != 0 {
		return true
	}
	return c.follows(place, clock) || !quantity.Said(fold(c.text[c.verb.end:c.after[len(c.after)-1].end])).IsEmpty() ||
		c.verb.deed == didCreate && rolesIn(c.after)&clock != 0 || c.textOf(c.after[0]) == "to"
}

// givesFact tells something to keep from a rule for the job that comes next.
func (c imperative) givesFact() bool {
	if rolesIn(c.after)&(question|inChat) != 0 {
		return false
	}
	if _, next := cutAfter(c.rest, stop); len(next) > 1 || len(c.rest) > 1 && c.endsIn(stop) {
		return false
	}
	return c.after[0].is(pointer|self|someone|boundary) || c.verb.is(han) && (c.isMarked() || !c.isOneCharacter(c.verb) && len(c.rest) <= 1)
}
