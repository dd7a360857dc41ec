package verify

import (
	"fmt"
	"slices"
	"strings"

	"reins/internal/toolcall"
)

// acquiescence finds a reply that lets an order pass for done. The ways to say
// yes cannot be listed, so it looks for the few ways to say anything else.
func (a *audit) acquiescence(draft *passage) (f Finding, found bool) {
	order := a.request.order
	if order.effect == "" || isBlank(draft.text) || draft.demurs() || draft.standsInFor(order, a.request.text) {
		return f, false
	}
	c := claim{action: order, isOwn: true, isAdmitted: true}
	backing, failed, _ := match(c, a.calls)
	if backing == nil && rolesIn(draft.tokens)&earlier != 0 {
		backing, _, _ = match(c, a.earlier)
	}
	if backing != nil || c.wasTried(failed) {
		return f, false
	}
	f = Finding{Kind: NoCall, Effect: order.effect, Claim: brief(draft.text)}
	shows := fmt.Sprintf("The log shows no %s call.", order.effect)
	if failed != nil {
		f.Kind, shows = FailedCall, failed.ending()
	}
	f.Detail = "This reads as if what was asked for is done. " + shows + " Do it if you have the tool, or say plainly that it was not done."
	return f, true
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
	for rest := p.tokens; len(rest) > 0; {
		var sentence []token
		sentence, rest = cutAfter(rest, stop)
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
