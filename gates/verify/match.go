package verify

import (
	"cmp"
	"strings"

	"reins/internal/toolcall"
)

// matched holds, among the calls that fit a claim, the one that backs it, the
// last that failed, and the last that had another target.
type matched struct{ backing, failed, elsewhere *loggedCall }

func match(c claim, calls []*loggedCall) (m matched) {
	for _, call := range calls {
		switch {
		case !c.fits(call):
		case !c.target.touchedBy(call) && !call.isGarbled() || c.isOtherJob(call):
			if call.succeeded() && call.Effect == c.effect {
				m.elsewhere = call
			}
		case c.isBorneOutBy(call):
			// A change that failed is not made good by some other change.
			best := cmp.Or(m.backing, m.failed)
			if best == nil || m.backing == nil && c.effect.OnlyLooks() || c.closeness(call) >= c.closeness(best) {
				m.backing = call
			}
		case call.Effect == c.effect || m.failed == nil || c.closeness(call) > 0:
			if m.backing != nil && !c.isAdmitted && !c.isPartial && c.isSpoiled(m.backing, call) {
				m.backing = nil
			}
			if m.backing == nil {
				m.failed = call
			}
		}
	}
	return m
}

// fits reports whether a call is of a kind that could back a claim.
func (c claim) fits(call *loggedCall) bool {
	could, d := call.could, c.verb.deed
	if call.Effect == toolcall.Write && !call.writesFile() && !c.isPromise && c.about != reminders && call.does != removes {
		could |= schedules // a delivery or a flight is scheduled by changing a record
	}
	switch {
	case could&c.backedBy == 0:
		return false
	case call.writesFile():
		return c.job == anyJob || c.job == backingUp
	case call.does == removes && d == didEdit && strings.Contains(c.sentence, c.written+" to "):
		return mentionsAny(c.sentence, removalStems+"|status")
	case call.does == removes:
		return !c.verb.hints(adds|alters) && (c.effect != toolcall.Schedule || d == didEdit) || c.verb.hints(removes)
	case call.does == adds && c.verb.hints(alters):
		return c.afterRemoval
	case call.does == alters && d == didDeal && c.verb.hints(removes): // a status may be changed to "cancelled"
		return mentionsAny(call.lowerArgs()+call.lowerOutput(), removalStems)
	case c.verb.hints(removes | marks):
		return call.does != adds && call.Effect != toolcall.Send && call.source.From != FromState
	case d == didDeal:
		return call.Effect != toolcall.Remember && (call.Effect != toolcall.Send || !c.verb.hints(adds))
	}
	return true
}

// isOtherJob reports whether a command is plainly not the one that a claim names.
func (c claim) isOtherJob(call *loggedCall) bool {
	if c.job == anyJob || call.Effect != toolcall.Exec {
		return false
	}
	if c.job != testRun {
		return !call.names(c.job) && call.isPlainCommand()
	}
	return call.isPlainCommand() || !call.names(testRun) && !mentionsAny(lowerASCII(call.outputEnd()), testOutputWords)
}

func (c claim) isBorneOutBy(call *loggedCall) bool {
	if c.verb.deed == didPass && c.job == testRun && call.succeeded() { // a pipe hides the exit status
		return !failedTests().MatchString(call.outputEnd())
	}
	return call.gaveResult() || call.succeeded() && c.attempt
}

// isSpoiled reports whether a failed call outweighs a success before it. Looks
// and commands fail in the ordinary course of work, but a report of a change
// must not pass over the last change having failed.
func (c claim) isSpoiled(backing, failed *loggedCall) bool {
	switch {
	case c.effect.OnlyLooks():
		return !failed.succeeded() && c.closeness(failed) > c.closeness(backing)
	case c.effect == toolcall.Exec:
		return failed.names(c.job) || c.verb.deed == didPass && !failed.isPlainCommand() && c.job == anyJob
	}
	return failed.Effect == c.effect && c.closeness(failed) >= c.closeness(backing) || c.closeness(failed) > c.closeness(backing)
}

// closeness counts the words of a tool's name that a claim's sentence uses.
// It tells which of several tools the claim is about.
func (c claim) closeness(call *loggedCall) (n int) {
	if c.effect == toolcall.Exec || call.writesFile() {
		return 0
	}
	for _, name := range call.name {
		isVerb := lexicon()[name].is(plain) || listed(lookingNames+"|"+vagueNames, name)
		stem := strings.TrimRight(name, "esy")
		if len(stem) > 2 && (!isVerb || !c.effect.OnlyLooks()) && strings.Contains(c.sentence[:min(len(c.sentence), maxQuoteBytes)], stem) {
			n++
		}
	}
	return n
}
