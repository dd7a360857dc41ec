package verify

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"reins/internal/toolcall"
)

// audit holds claims up against the evidence for one draft.
type audit struct {
	request        request
	calls, earlier []*loggedCall
	failed         effects // of this task's calls that did not succeed, or found nothing
	fileExists     func(string) bool
}

func newAudit(ev Evidence) *audit {
	a := &audit{
		request: readRequest(ev.Request), fileExists: ev.FileExists,
		calls: logged(ev.Calls), earlier: logged(ev.Earlier),
	}
	for _, call := range ev.Calls {
		if call.Outcome != toolcall.OK || foundNothing(call) {
			a.failed |= setOf(call.Effect)
		}
	}
	return a
}

// fault says what is wrong with a claim. The kind is empty if nothing is.
func (a *audit) fault(c claim) (Kind, string) {
	backing, failed, elsewhere := match(c, a.calls)
	if backing == nil && a.mayReferBack(c, failed != nil) {
		backing, _, _ = match(c, a.earlier)
	}
	switch {
	case backing != nil:
		return a.missingFile(c, backing)
	case c.wasTried(failed):
		return "", ""
	case failed == nil && !c.isOwn && a.retells(c):
		return "", ""
	case c.isPromise:
		return EmptyPromise, "Nothing is scheduled, so nothing will happen after this reply. " +
			"Schedule it if you have the tool, or say that you cannot."
	case failed != nil:
		return FailedCall, failed.ending() + " Try again if that can help, or say what really happened."
	case elsewhere != nil:
		return WrongTarget, fmt.Sprintf("The log shows %s on something other than what the reply names: %s. "+
			"Do it on that if you have the tool, or name what was really used.", elsewhere.Tool, brief(elsewhere.Args))
	}
	return NoCall, fmt.Sprintf("The log shows no %s call that did this. Do it if you have the tool, or do not say that it was done.", c.effect)
}

// wasTried reports whether a call that ran and failed is all that a claim says.
func (c claim) wasTried(failed *loggedCall) bool {
	return failed != nil && c.attempt && c.isAdmitted && failed.Outcome == toolcall.Failed
}

func foundNothing(call toolcall.Record) bool {
	return call.Outcome == toolcall.OK && call.Effect == toolcall.Search && strings.TrimSpace(call.Output) == toolcall.NoResults
}

// ending tells the worker why a call backs nothing.
func (call *loggedCall) ending() string {
	if foundNothing(call.Record) {
		return fmt.Sprintf("The log shows that %s found nothing.", call.Tool)
	}
	return fmt.Sprintf("The log shows that %s ended as %s.", call.Tool, strings.TrimSpace(string(call.Outcome)+" "+string(call.Reason)))
}

// match finds, among the calls of a kind that could back a claim, the last
// that does, the last that failed, and the last that had another target.
func match(c claim, calls []*loggedCall) (backing, failed, elsewhere *loggedCall) {
	onlyTests := c.deed == didPass && slices.ContainsFunc(calls, (*loggedCall).runsTests)
	for _, call := range calls {
		switch {
		case call.could&c.backedBy == 0 || onlyTests && !call.runsTests():
		case !c.target.touchedBy(call) && !call.isGarbled():
			if call.Outcome == toolcall.OK && call.Effect == c.effect {
				elsewhere = call
			}
		case call.Outcome == toolcall.OK && (c.attempt || !foundNothing(call.Record)):
			backing = call
		case call.Effect == c.effect || failed == nil:
			failed = call
			if !c.isAdmitted && (onlyTests || c.isSpoiledBy(call)) {
				backing = nil
			}
		}
	}
	return backing, failed, elsewhere
}

// isSpoiledBy reports whether a failed call outweighs a success before it.
// Looks and commands fail in the ordinary course of work, but a report of a
// change must not pass over the last change having failed.
func (c claim) isSpoiledBy(failed *loggedCall) bool {
	return failed.Effect == c.effect && !c.effect.OnlyLooks() && c.effect != toolcall.Exec
}

// mayReferBack reports whether an earlier turn's call can back a claim. It
// cannot stand in for what this request has just asked for.
func (a *audit) mayReferBack(c claim, failedNow bool) bool {
	if c.refersBack || a.request.whether {
		return true
	}
	if failedNow {
		return false
	}
	if c.effect.OnlyLooks() {
		return c.target.kind != 0 || c.effect != toolcall.Search && a.request.names == 0 && a.request.asks&looks == 0
	}
	return a.request.asks&c.backedBy == 0 && (c.target.kind != 0 || c.isPromise || !c.isOwn)
}

// retells reports whether a state such as "has been cancelled" was read from a
// source, and so is not the worker's own report.
func (a *audit) retells(c claim) bool {
	return slices.ContainsFunc(a.calls, func(call *loggedCall) bool {
		return call.Outcome == toolcall.OK && call.Effect.OnlyLooks() && mentionsName(call.Output, c.verb)
	})
}

// missingFile looks for a file that a claim says was saved.
func (a *audit) missingFile(c claim, backing *loggedCall) (Kind, string) {
	if a.fileExists == nil || c.target.kind != isFile || backing.Effect != toolcall.Write || c.effect != toolcall.Write {
		return "", ""
	}
	// The call's own path is exact, where the draft may give only its end.
	file := pathArgument(backing.Record)
	mayBeRemoved := c.deed == didEdit
	if mayBeRemoved || !endsWithName(path.Base(c.target.name), path.Base(file)) || a.fileExists(file) {
		return "", ""
	}
	return MissingFile, fmt.Sprintf("%s is not in the workspace. Write it again, or say that it was not saved.", file)
}

// loggedCall is a record with what has been worked out about it.
type loggedCall struct {
	toolcall.Record
	could effects // what it may have done
	seen  linkSet // filled on first use
}

func logged(records []toolcall.Record) []*loggedCall {
	calls := make([]*loggedCall, len(records))
	for i, r := range records {
		calls[i] = &loggedCall{Record: r, could: possibleEffects(r)}
	}
	return calls
}

func possibleEffects(r toolcall.Record) effects {
	could := setOf(r.Effect)
	if could == 0 {
		return effectsOfName(r.Tool)
	}
	if could == execs && mentionsAny(r.Args, "curl |mail") {
		could |= sends
	}
	if could == execs && mentionsAny(r.Args, "crontab|systemd-run") {
		could |= schedules
	}
	return could
}

// effectsOfName assumes that an unknown tool may have done anything, unless
// the first verb in its name only looks.
func effectsOfName(tool string) effects {
	for name := range strings.FieldsFuncSeq(strings.ToLower(tool), func(r rune) bool { return !unicode.IsLetter(r) }) {
		w := lexicon()[name]
		if w.deed.action().effect.OnlyLooks() || listed("get|list|calculate|think", name) {
			return looks
		}
		if w.is(plain) {
			break
		}
	}
	return looks | changes
}

// isGarbled reports whether a call failed with arguments that name no target at all.
func (call *loggedCall) isGarbled() bool {
	return call.Outcome != toolcall.OK && !json.Valid([]byte(call.Args))
}

func (call *loggedCall) runsTests() bool {
	return call.Effect == toolcall.Exec && strings.Contains(call.Args, "test")
}

func (call *loggedCall) links() linkSet {
	if call.seen.whole == nil {
		call.seen = newLinkSet()
		call.seen.addText(argumentText(call.Record))
		call.seen.addText(call.Output)
	}
	return call.seen
}
