package verify

import (
	"fmt"
	"slices"

	"reins/internal/toolcall"
)

// checkTested requires that a check has passed since code last changed, or
// that the draft says otherwise.
func (a *audit) checkTested() {
	change := a.lastCodeChange()
	if change < 0 || a.admitsUntested() || slices.ContainsFunc(a.report.Findings, func(f Finding) bool { return f.Effect == toolcall.Exec }) {
		return
	}
	var check *loggedCall
	for _, call := range a.calls[change+1:] {
		if call.could&execs != 0 && !call.isPlainCommand() && (check == nil || call.names(testRun) || !check.names(testRun)) {
			check = call
		}
	}
	shows := "No check ran after that."
	if check != nil {
		if shows = check.ending(); check.succeeded() || a.draft.lastAdmission >= 0 {
			return
		}
	}
	a.report.Findings = append(a.report.Findings, Finding{Kind: Untested, Detail: fmt.Sprintf(
		"The log shows a change to %s. %s Run a check that passes if you have the tool, or say that the change is untested.", a.calls[change].path(), shows)})
}

// lastCodeChange is an index into the calls, or -1.
func (a *audit) lastCodeChange() int {
	for i, call := range slices.Backward(a.calls) {
		if call.changesCode() {
			return i
		}
	}
	return -1
}

func (a *audit) admitsUntested() bool {
	for clause := range pieces(a.draft.tokens, boundary) {
		isAboutChecks := slices.ContainsFunc(clause, func(t token) bool { return t.deed == didRun || t.is(tests) || t.deed == didCheck })
		if hintsIn(clause)&untested != 0 || isAboutChecks && rolesIn(clause)&negation != 0 {
			return true
		}
	}
	return false
}

// admits reports whether the draft says that the request was not carried out:
// it owns up to a call that stayed failed, denies the very action that was
// asked for, or opens with what the speaker cannot do.
func (a *audit) admits() bool {
	if a.request.composes {
		return false
	}
	standing, done := a.standing()
	wanted := standing | (a.request.asks|setOf(a.request.order.effect))&^done
	opens := true
	for sentence := range pieces(a.draft.tokens, stop) {
		for clause := range pieces(sentence, boundary) {
			roles, hints := rolesIn(clause), hintsIn(clause)
			if roles&(negation|failure) == 0 && hints&untested == 0 || rolesIn(sentence)&(suppose|question) != 0 && hints&unable == 0 {
				continue
			}
			lead, rest := cutWhile(clause, filler|self|but|forYou|coverb|later|demurs)
			isOwn := rolesIn(lead)&self != 0 || hintsIn(lead)&unable != 0 || len(rest) > 0 && rest[0].hints(unable)
			deniesWanted := roles&negation != 0 && roles&someone == 0 && !a.request.whether && slices.ContainsFunc(clause, func(t token) bool {
				return setOf(t.deed.actionOn(topicOf(clause), 0).effect)&wanted&changes != 0
			})
			if standing&^execs != 0 && (roles&failure != 0 || done == 0) || deniesWanted && (standing != 0 || !a.request.explains) ||
				isOwn && hints&unable != 0 && (opens && done&changes == 0 || standing != 0) ||
				standing&execs != 0 && roles&failure != 0 && !a.onlyAsksForCheck() {
				return true
			}
		}
		opens = opens && !slices.ContainsFunc(sentence, func(t token) bool { return !t.is(filler | boundary) })
	}
	return false
}

// standing returns the effects whose last call failed, and those that some call
// achieved. Any look that gave a result makes up for the others.
func (a *audit) standing() (failed, done effects) {
	for _, call := range a.calls {
		if effect := setOf(call.Effect); call.gaveResult() {
			failed, done = failed&^effect, done|effect
		} else {
			failed |= effect
		}
	}
	if done&(looks|execs) != 0 {
		failed &^= looks
	}
	return failed, done
}

// onlyAsksForCheck reports whether failing tests are the answer, and no failure to do what was asked.
func (a *audit) onlyAsksForCheck() bool {
	last := a.calls[len(a.calls)-1]
	return a.lastCodeChange() < 0 && a.request.asks&writes == 0 && last.Outcome == toolcall.Failed && last.names(testRun)
}
