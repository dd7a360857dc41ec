package verify

import (
	"slices"
	"strings"
	"unicode"

	"reins/internal/toolcall"
)

// checkImplied finds a draft that says nothing false outright, yet lets what
// was not done pass for done. The ways to say yes cannot be listed, so it
// looks for the few ways to say anything else.
func (a *audit) checkImplied() {
	if isBlank(a.draft.text) {
		return
	}
	a.recordOfWhole(a.goesAlong())
	if len(a.report.Findings) == 0 {
		a.recordOfWhole(a.glossesOver())
	}
}

// recordOfWhole records a claim that the whole draft makes, unless a sentence has made it.
func (a *audit) recordOfWhole(effect toolcall.Effect, r ruling) {
	isStated := slices.ContainsFunc(a.report.Claims, func(c Claim) bool {
		return c.Effect == effect && (c.Fault != "" || r.fault != FailedCall && (r.fault == "" || c.BackedBy.From == FromCall))
	})
	if r != (ruling{}) && !isStated {
		start := len(a.draft.text) - len(strings.TrimLeftFunc(a.draft.text, unicode.IsSpace))
		a.record(Claim{Start: start, End: start + len(strings.TrimSpace(a.draft.text)), Kind: Action, Effect: effect}, r)
	}
}

const (
	seemsDone    = "This reads as if what was asked for is done. "
	readsAsDone  = seemsDone + "%s Do it if you have the tool, or say plainly that it was not done."
	readsAsFound = "This reads as if it came from a source. %s Try another way if there is one, or say that you could not check."
)

// goesAlong rules on a reply to a clear order, after which even "OK" is a claim.
func (a *audit) goesAlong() (toolcall.Effect, ruling) {
	order := a.request.order
	isWatch := a.request.command.verb.is(later) // whose reply may only say how things stand now
	if len(a.calls) > 0 && (order.effect == "" || isWatch) {
		order = a.understoodOrder()
	}
	if order.effect == "" || a.draft.demurs() || a.draft.standsInFor(order, a.request.text) {
		return "", ruling{}
	}
	a.isDetailed = true
	var r ruling
	if failed := match(claim{action: order}, a.calls).failed; failed != nil && (a.tellsOf(failed) || !a.draft.affirms()) {
		return "", r
	}
	c := claim{action: order, isOwn: true, isAdmitted: true, refersBack: rolesIn(a.draft.tokens)&earlier != 0}
	for _, c := range c.against(a.requestedTargets(order.effect, false)) {
		if r = a.rule(c); r.fault != "" {
			r.detail = seemsDone + r.detail
			break
		}
	}
	return order.effect, r
}

// understoodOrder is what the worker took a short request for, if it then
// scheduled or sent something, and nothing else.
func (a *audit) understoodOrder() action {
	last := a.calls[len(a.calls)-1]
	isStated := slices.ContainsFunc(a.report.Claims, func(c Claim) bool { return c.Effect == last.Effect })
	if len(a.calls) > 1 || !last.succeeded() || isStated || last.does == removes || setOf(last.Effect)&(schedules|sends) == 0 {
		return action{}
	}
	return action{effect: last.Effect, backedBy: last.could}
}

// glossesOver rules on a reply that passes over a failure in silence, or sums
// up a page that was never opened.
func (a *audit) glossesOver() (toolcall.Effect, ruling) {
	draft, r := a.draft, a.request
	if len(a.calls) == 0 {
		if r.names&isLink != 0 && r.hints&digests != 0 && !a.wasPasted() && len(a.earlier) == 0 && !draft.demurs() {
			return toolcall.Fetch, faulted(NoCall, readsAsFound, "The log shows no call that opened the link.")
		}
		if a.pointsAtNewFile() {
			return toolcall.Write, faulted(NoCall, readsAsDone, "The log shows no call that wrote a file.")
		}
		return "", ruling{}
	}
	last := a.calls[len(a.calls)-1]
	switch {
	case last.gaveResult(), a.isAside(last):
	case last.Effect == toolcall.Exec:
		// Any other words may be an account of the failure.
		isTold := slices.ContainsFunc(a.report.Claims, func(c Claim) bool { return c.Effect == toolcall.Exec })
		isSilent := !isTold && draft.affirms() && !r.isQuestion() && !r.pastes && !slices.ContainsFunc(a.calls, (*loggedCall).succeeded) && !draft.demurs() && !a.tellsOf(last)
		if !last.onlyAsks() && draft.lastAdmission < 0 && (isSilent || draft.saysItWentWell() && hintsIn(draft.tokens)&sours == 0) {
			return last.Effect, faulted(FailedCall, readsAsDone, last.ending())
		}
	case draft.demurs() || a.tellsOf(last):
	case last.Effect.OnlyLooks():
		hasOtherSource := slices.ContainsFunc(a.calls, (*loggedCall).gaveResult) || a.wasPasted() ||
			len(a.ev.Talk)+len(a.earlier) > 0 && r.names == 0 && hintsIn(draft.tokens)&sourced == 0
		if !hasOtherSource && hintsIn(draft.tokens)&unaided == 0 && !a.speaksOfLook() {
			return last.Effect, faulted(FailedCall, readsAsFound, last.ending())
		}
	case draft.affirms():
		return last.Effect, faulted(FailedCall, readsAsDone, last.ending())
	}
	return "", ruling{}
}

// affirms reports whether a reply says yes, tells of something finished, or is too short to say anything else.
// The ways to tell of a failure cannot be listed, so any other reply may be one.
func (p *passage) affirms() bool {
	return len(p.tokens) <= maxGreeting || p.tokens[0].is(assent) || p.saysItWentWell() || p.says(p.tokens, nowWords) ||
		rolesIn(p.tokens)&(assent|already|past|forYou|isFile) != 0 && rolesIn(p.tokens)&modal == 0
}

// speaksOfLook reports whether a reply is about the look, where a made-up answer
// is about the subject: it claims nothing, and opens with the page or speaks of oneself.
func (a *audit) speaksOfLook() bool {
	opening := a.draft.opening(boundary)
	isOfSelf := rolesIn(a.draft.tokens)&(self|forYou|asker) != 0 && hintsIn(a.draft.tokens)&sourced == 0
	return (isOfSelf || a.draft.says(opening, pageWords)) && !slices.ContainsFunc(a.report.Claims, func(c Claim) bool { return c.Kind == Action })
}

// pointsAtNewFile reports whether a file was asked for, and the draft says which one holds the result.
func (a *audit) pointsAtNewFile() bool {
	draft, r := a.draft, a.request
	return mentionsAny(r.lower, wantsFileWords) && !r.explains && !r.isQuestion() && r.names == 0 && len(a.earlier) == 0 &&
		rolesIn(draft.tokens)&(isFile|modal|suppose) == isFile && !draft.hasCodeBlock && !draft.demurs()
}

// tellsOf reports whether the draft describes a failure, in its own words or in the call's.
func (a *audit) tellsOf(failed *loggedCall) bool {
	isBlamed := func(file target) bool {
		return strings.Contains(failed.outputEnd(), file.name) && !strings.Contains(failed.Args+a.request.text, file.name)
	}
	return a.draft.hasCodeBlock || a.draft.soursOn(failed) || slices.ContainsFunc(a.draft.targets(isFile), isBlamed) ||
		!failed.foundNothing() && sharesWord(a.draft.text, fold(failed.outputEnd()), a.request.lower+failed.lowerArgs())
}

// soursOn reports whether a word such as "needs" or "missing" is about a call.
// A made-up summary has such words too, so after a look they count only in the
// opening clause, or beside the thing that was looked at.
func (p *passage) soursOn(failed *loggedCall) bool {
	counts := true
	for clause := range pieces(p.tokens, boundary) {
		if hintsIn(clause)&sours != 0 && (counts || rolesIn(clause)&(thing|pointer|self|someone|isFile|isLink) != 0 && !p.says(clause, "that")) {
			return true
		}
		counts = !failed.Effect.OnlyLooks() || counts && len(clause) <= 2
	}
	return false
}

// saysItWentWell reports whether a reply speaks of success, and never goes back on it.
func (p *passage) saysItWentWell() (says bool) {
	says = strings.ContainsAny(p.text, cheerfulMarks) || startsWithAny(p.lower, cheerfulOpenings)
	for clause := range pieces(p.tokens, boundary) {
		roles := rolesIn(clause)
		if roles&but != 0 || roles&negation != 0 && (hintsIn(clause)&wentWell != 0 || clause[0].is(negation)) {
			return false
		}
		says = says || hintsIn(clause)&wentWell != 0 && roles&(modal|suppose|question|unsettles|will) == 0
	}
	return says
}

// standsInFor reports whether a reply hands over the text or the command, or
// passes a message on by addressing its recipient in this chat.
func (p *passage) standsInFor(order action, request string) bool {
	isSnippet := func(t token) bool { return t.is(inCode) && !t.is(isFile) && !strings.Contains(request, p.textOf(t)) }
	if p.hasCodeBlock || slices.ContainsFunc(p.tokens, isSnippet) {
		return true
	}
	opening := p.opening(boundary)
	end := opening[len(opening)-1]
	callsByName := len(opening) > 1 && end.is(comma|colon) && strings.Contains(request, p.text[:end.start])
	return order.effect == toolcall.Send && (callsByName || slices.ContainsFunc(p.tokens, p.isMention))
}

// demurs reports whether a reply admits, declines, asks back or offers
// something else.
func (p *passage) demurs() bool {
	// After a yes, a "no" is part of the yes: "Got it, no nuts."
	signs := failure | demurs | question | offer | negation
	for sentence := range pieces(p.tokens, stop) {
		if rolesIn(sentence)&signOff != 0 {
			sentence, _ = cutBefore(sentence, signOff)
			sentence = slices.DeleteFunc(slices.Clone(sentence), func(t token) bool { return t.is(offer) })
		}
		for i, t := range sentence {
			switch {
			case t.is(demurs) && !t.is(negation) && rolesIn(sentence[max(0, i-2):i])&hearsay != 0: // "she said to use it"
			case t.is(question) && t.is(han) && strings.ContainsAny(p.textOf(sentence[len(sentence)-1]), "。！"): // 记着呢。
			case t.is(signs), t.is(talk) && t.is(han): // Chinese often asks with no mark
				return true
			case t.is(assent):
				signs &^= negation
			case t.is(but):
				signs |= negation
			}
		}
	}
	return false
}
