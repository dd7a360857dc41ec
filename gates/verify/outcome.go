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
	if a.request.whether || a.request.explains && standing == 0 {
		wanted = 0
	}
	if a.onlyAsksForCheck() {
		standing &^= execs
	}
	opens := true
	for sentence := range pieces(a.draft.tokens, stop) {
		around := rolesIn(sentence)
		for clause := range pieces(sentence, boundary) {
			roles := rolesIn(clause)
			switch {
			case givesUp(clause, around):
				if opens && done&changes == 0 || standing != 0 {
					return true
				}
			case around&(suppose|question) != 0:
			case standing != 0 && roles&failure != 0, standing != 0 && done == 0 && (roles&negation != 0 || hintsIn(clause)&sours != 0):
				return true
			case roles&negation != 0 && roles&someone == 0 && effectsIn(clause)&wanted&changes != 0:
				return true
			}
		}
		opens = opens && !slices.ContainsFunc(sentence, func(t token) bool { return !t.is(filler | boundary) })
	}
	return false
}

// givesUp tells "I can't open it" and 打不开 from "penguins can't fly" and 无法整除.
func givesUp(clause []token, around role) bool {
	lead, rest := cutWhile(clause, filler|self|but|forYou|coverb|later|demurs)
	if hintsIn(clause)&unable == 0 {
		return false
	}
	startsSo := hintsIn(lead)&unable != 0 || len(rest) > 0 && (rest[0].hints(unable) || rest[0].deed != noDeed)
	return rolesIn(lead)&self != 0 || startsSo && (around&demurs != 0 || effectsIn(clause) != 0 || !clause[0].is(han))
}

// effectsIn returns what the verbs of a clause are about.
func effectsIn(clause []token) (all effects) {
	about := topicOf(clause)
	for _, t := range clause {
		all |= setOf(t.deed.actionOn(about, 0).effect)
	}
	return all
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
	if len(a.calls) == 0 {
		return false
	}
	last := a.calls[len(a.calls)-1]
	return a.lastCodeChange() < 0 && a.request.asks&writes == 0 && last.Outcome == toolcall.Failed && last.names(testRun)
}
