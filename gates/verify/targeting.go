package verify

import (
	"slices"
	"strings"

	"reins/gates/verify/quantity"
	"reins/internal/toolcall"
)

// withTargets returns a claim for each target that a statement names, or else
// for each that the request named and the draft lets stand.
func (a *audit) withTargets(c claim, s statement, named []token) []claim {
	if !a.isDetailed {
		return []claim{c}
	}
	var targets []target
	for _, t := range named {
		targets = append(targets, a.draft.targetOf(t))
	}
	switch {
	case len(targets) > 0:
	case c.effect == toolcall.Schedule:
		if sentence := fold(c.sentence); !c.verb.hints(removes) && c.verb.deed != didEdit && !quantity.Said(sentence).IsEmpty() {
			targets = []target{{kind: aTime, name: sentence}}
		}
	case c.effect == toolcall.Send:
		targets = a.persons(a.draft.recipients(s.verb, s.before, s.after))
	case c.effect == toolcall.Write:
		targets = a.idsActedOn(s)
	}
	if len(targets) == 0 && !c.isPromise {
		targets = a.requestedTargets(c.effect, (hintsIn(s.before)|hintsIn(s.after))&every != 0)
	}
	return c.against(targets)
}

func (c claim) against(targets []target) []claim {
	claims := []claim{c}
	for i, t := range targets[:min(len(targets), maxSearches)] {
		c.target = t
		claims = append(claims[:i], c)
	}
	return claims
}

// idsActedOn finds the id in "order W123 has been cancelled", if it has only one.
func (a *audit) idsActedOn(s statement) (ids []target) {
	if s.verb.hints(adds) {
		return nil // it is the id of something new, or of its part
	}
	for _, t := range slices.Concat(s.before, s.after) {
		if name := a.draft.lower[t.start:t.end]; isID(name) {
			ids = append(ids, target{kind: anID, name: name})
		}
	}
	if len(ids) > 1 {
		return nil
	}
	return ids
}

// requestedTargets are what "done" is about: the files, links, people or time of the request.
func (a *audit) requestedTargets(effect toolcall.Effect, saysAll bool) []target {
	r := a.request
	if r.pastes || len(a.calls) == 0 || a.draft.demurs() {
		return nil
	}
	isOrdered := r.order.effect == effect
	switch {
	case effect == toolcall.Send && isOrdered:
		if !a.draftNames(recipientKeys) {
			return a.persons(r.recipients(r.command.verb, r.command.lead, r.command.after))
		}
	case effect == toolcall.Send:
		isToChannel := slices.ContainsFunc(a.calls, func(call *loggedCall) bool { return strings.ContainsAny(call.argument(recipientKeys), "#"+groupWord) })
		if names := r.channels(); len(names) == 1 && isToChannel && !a.draftNames(recipientKeys) {
			return []target{{kind: aPerson, name: names[0], aliases: a.textAround(names[0])}}
		}
	case effect == toolcall.Schedule:
		opening := a.draft.opening(stop)
		if said := fold(a.draft.text[:opening[len(opening)-1].end]); !quantity.Said(said).IsEmpty() {
			return []target{{kind: aTime, name: said}}
		}
		isOnlyOrder := isOrdered && len(r.command.lead)+len(r.command.after)+4 >= len(r.tokens)
		if isOnlyOrder && quantity.Said(fold(a.draft.text)).IsEmpty() && !strings.ContainsAny(a.draft.text, "0123456789") {
			return []target{{kind: aTime, name: fold(r.text)}}
		}
	case effect == toolcall.Write && !a.draftNames(pathKeys):
		if files := r.targets(isFile); len(files) == 1 && slices.ContainsFunc(a.calls, (*loggedCall).writesFile) &&
			!slices.ContainsFunc(a.calls, func(call *loggedCall) bool { return call.Effect != toolcall.Write && files[0].touchedBy(call) }) {
			return files
		}
	case effect.OnlyLooks() && effect != toolcall.Search:
		named := r.targets(isFile | isLink)
		isOnlyRead := !slices.ContainsFunc(a.calls, func(call *loggedCall) bool { return call.Effect != toolcall.Fetch && call.Effect != toolcall.Read })
		if isOnlyRead && (saysAll || len(named) == 1 && named[0].kind == aLink && a.failed == 0) {
			return named
		}
	}
	return nil
}

// draftNames reports whether the draft says which file, or whom, a call really used.
func (a *audit) draftNames(keys string) bool {
	return slices.ContainsFunc(a.calls, func(call *loggedCall) bool {
		name := lowerASCII(call.argument(keys))
		return !call.Effect.OnlyLooks() && name != "" && strings.Contains(a.draft.lower, name[strings.LastIndexByte(name, '/')+1:])
	})
}
