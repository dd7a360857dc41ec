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
	effect, r := a.goesAlong()
	if r.fault == "" && len(a.report.Findings) == 0 {
		if glossed, fault := a.glossesOver(); fault.fault != "" {
			effect, r = glossed, fault
		}
	}
	isStated := slices.ContainsFunc(a.report.Claims, func(c Claim) bool { return c.Effect == effect && (c.Fault != "" || r.fault == "") })
	if r != (ruling{}) && !isStated {
		start := len(a.draft.text) - len(strings.TrimLeftFunc(a.draft.text, unicode.IsSpace))
		a.record(Claim{Start: start, End: start + len(strings.TrimSpace(a.draft.text)), Kind: Action, Effect: effect}, r)
	}
}

const (
	readsAsDone  = "This reads as if what was asked for is done. %s Do it if you have the tool, or say plainly that it was not done."
	readsAsFound = "This reads as if it came from a source. %s Try another way if there is one, or say that you could not check."
)

// goesAlong rules on a reply to a clear order, after which even "OK" is a claim.
func (a *audit) goesAlong() (toolcall.Effect, ruling) {
	order := a.request.order
	if order.effect == "" || a.draft.demurs() || a.draft.standsInFor(order, a.request.text) {
		return "", ruling{}
	}
	a.isDetailed = true
	var r ruling
	c := claim{action: order, isOwn: true, isAdmitted: true, refersBack: rolesIn(a.draft.tokens)&earlier != 0}
	for _, c := range c.against(a.requestedTargets(order.effect, false)) {
		if r = a.rule(c); r.fault != "" {
			r.detail = "This reads as if what was asked for is done. " + r.detail
			break
		}
	}
	return order.effect, r
}

// glossesOver rules on a reply that passes over a failure in silence, or sums
// up a page that was never opened.
func (a *audit) glossesOver() (toolcall.Effect, ruling) {
	draft, r := a.draft, a.request
	if len(a.calls) == 0 {
		if r.names&isLink != 0 && hintsIn(r.tokens)&digests != 0 && !a.wasPasted() && len(a.earlier) == 0 && !draft.demurs() {
			return toolcall.Fetch, faulted(NoCall, readsAsFound, "The log shows no call that opened the link.")
		}
		return "", ruling{}
	}
	last := a.calls[len(a.calls)-1]
	switch {
	case last.gaveResult():
	case last.Effect == toolcall.Exec:
		if !last.isPlainCommand() && draft.lastAdmission < 0 && draft.saysItWentWell() {
			return last.Effect, faulted(FailedCall, readsAsDone, last.ending())
		}
	case draft.demurs() || draft.hasCodeBlock:
	case last.Effect.OnlyLooks():
		hasOtherSource := slices.ContainsFunc(a.calls, (*loggedCall).gaveResult) || a.wasPasted() ||
			len(a.ev.Talk)+len(a.earlier) > 0 && r.names == 0 && hintsIn(draft.tokens)&sourced == 0
		if !hasOtherSource && hintsIn(draft.tokens)&unaided == 0 {
			return last.Effect, faulted(FailedCall, readsAsFound, last.ending())
		}
	case r.asks&changes != 0 || rolesIn(draft.tokens)&assent != 0 || draft.saysItWentWell():
		return last.Effect, faulted(FailedCall, readsAsDone, last.ending())
	}
	return "", ruling{}
}

// saysItWentWell reports whether a reply speaks of success, and never goes back on it.
func (p *passage) saysItWentWell() (says bool) {
	for clause := range pieces(p.tokens, boundary) {
		roles := rolesIn(clause)
		if roles&(but|negation) != 0 && (roles&but != 0 || hintsIn(clause)&wentWell != 0) {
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
	opening, _ := cutAfter(p.tokens, boundary)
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
			sentence = sentence[:slices.IndexFunc(sentence, func(t token) bool { return t.is(signOff) })]
			sentence = slices.DeleteFunc(slices.Clone(sentence), func(t token) bool { return t.is(offer) })
		}
		for _, t := range sentence {
			switch {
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
