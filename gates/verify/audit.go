package verify

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"reins/internal/toolcall"
)

// audit holds one draft up against the evidence.
type audit struct {
	draft   *passage
	request request
	ev      Evidence

	calls      []*loggedCall
	earlier    []*loggedCall // earlier turns' calls, then what is stored, as if a call had stored it
	failed     effects       // of this task's calls that did not succeed, or found nothing
	asides     effects       // of those that nobody asked for, which failed leaves out
	hasRemoval bool
	askedBack  bool            // the task has put a question to its asker
	retells    bool            // the member only wants to be told something, and there is a source or a subject
	texts      func() []source // all the evidence, for searching

	isDetailed bool // the bound on searches is not yet reached
	report     Report
}

func newAudit(draft string, ev Evidence) *audit {
	askedBack := slices.ContainsFunc(ev.Calls, func(c toolcall.Record) bool { return c.Tool == toolcall.AskUser && c.Outcome == toolcall.OK })
	ev = withDeedsOnly(ev)
	a := &audit{
		draft: scan(draft), request: readRequest(ev.Request), ev: ev, askedBack: askedBack,
		calls: logged(ev.Calls, FromCall), earlier: logged(ev.Earlier, FromEarlier),
	}
	for _, stored := range ev.State {
		record := toolcall.Record{ID: stored.ID, Effect: stored.Effect, Outcome: toolcall.OK, Output: stored.Text}
		a.earlier = append(a.earlier, logged([]toolcall.Record{record}, FromState)...)
	}
	r := a.request
	if len(a.calls) == 0 && r.order.effect == "" && a.draft.opensLetter() {
		a.request.composes = true
	}
	a.retells = r.wantsNoChange() && (r.explains || r.hints&digests != 0 || a.lastLook() != nil)
	for _, call := range a.calls {
		a.hasRemoval = a.hasRemoval || call.does == removes
		switch {
		case call.gaveResult():
		case a.isAside(call):
			a.asides |= setOf(call.Effect)
		default:
			a.failed |= setOf(call.Effect)
		}
	}
	a.texts = sync.OnceValue(a.gatherTexts)
	return a
}

// isAside reports whether a call is a change that nobody asked for, whose failure leaves the answer whole.
func (a *audit) isAside(call *loggedCall) bool {
	return (a.retells || a.request.hints&digests != 0 && !a.request.pastes) && setOf(call.Effect)&changes&^execs&^a.request.asks != 0
}

// withDeedsOnly counts a skill's text, and a question to the asker, as something
// said: it may be quoted, but it shows no deed.
func withDeedsOnly(ev Evidence) Evidence {
	isTalk := func(c toolcall.Record) bool { return c.Effect.Loads() || c.Tool == toolcall.AskUser }
	for _, call := range ev.Calls {
		if isTalk(call) && call.Outcome == toolcall.OK {
			ev.Talk = append(slices.Clip(ev.Talk), call.Output)
		}
	}
	ev.Calls, ev.Earlier = slices.DeleteFunc(slices.Clone(ev.Calls), isTalk), slices.DeleteFunc(slices.Clone(ev.Earlier), isTalk)
	return ev
}

// ruling is what the evidence says of a claim: its source, or its fault.
type ruling struct {
	source Source
	fault  Kind
	detail string
}

func backedBy(call *loggedCall) ruling { return ruling{source: call.source} }

func faulted(kind Kind, format string, args ...any) ruling {
	return ruling{fault: kind, detail: fmt.Sprintf(format, args...)}
}

// record adds a claim to the report, with a finding if it has a fault.
func (a *audit) record(c Claim, r ruling) {
	c.Text, c.BackedBy, c.Fault = a.draft.text[c.Start:c.End], r.source, r.fault
	a.report.Claims = append(a.report.Claims, c)
	if r.fault != "" {
		a.report.Findings = append(a.report.Findings,
			Finding{Kind: r.fault, Effect: c.Effect, Claim: brief(c.Text), Start: c.Start, End: c.End, Detail: r.detail})
	}
}

// rule settles a report of action or a promise.
func (a *audit) rule(c claim) ruling {
	m := match(c, a.calls)
	if m.backing == nil && a.mayReferBack(c, m.failed != nil) {
		before := match(c, a.earlier)
		if m.backing = before.backing; m.elsewhere == nil && c.target.kind == aTime {
			m.elsewhere = before.elsewhere
		}
	}
	if m.backing != nil {
		return a.confirm(c, m.backing)
	}
	if a.wasTried(c, m.failed) {
		return backedBy(m.failed)
	}
	if teller := a.retold(c); teller != nil && m.failed == nil {
		return backedBy(teller)
	}
	switch {
	case c.isPromise && m.elsewhere == nil:
		return faulted(EmptyPromise, "Nothing is scheduled, so nothing will happen after this reply. "+
			"Schedule it if you have the tool, or say that you cannot.")
	case m.failed != nil:
		return faulted(FailedCall, "%s Try again if that can help, or say what really happened.", m.failed.ending())
	case m.elsewhere != nil:
		return faulted(WrongTarget, "The log does not show this done for %s. It shows: %s. Do it for that if you have the tool, or say what was really done.",
			c.target.describe(), brief(m.elsewhere.Tool+" "+cmp.Or(m.elsewhere.Args, m.elsewhere.Output)))
	}
	return faulted(NoCall, "The log shows no %s call that did this. Do it if you have the tool, or do not say that it was done.", c.effect)
}

// wasTried reports whether a call that ran and failed is all that a claim says.
func (a *audit) wasTried(c claim, failed *loggedCall) bool {
	if failed == nil || !c.attempt || failed.Outcome != toolcall.Failed && !failed.succeeded() {
		return false
	}
	// "I ran it" is true, and misleads unless the draft says what came of it.
	return c.isAdmitted || c.verb.deed == didRun && a.isDetailed && a.tellsOf(failed) && !a.draft.saysItWentWell()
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
	isNamed := c.target.kind != noTarget
	if c.effect.OnlyLooks() {
		return isNamed || c.effect != toolcall.Search && a.request.names == 0 && a.request.asks&searches == 0
	}
	return a.request.asks&c.backedBy == 0 && (isNamed || c.isPromise || !c.isOwn || a.request.asks&changes == 0 && a.request.isQuestion())
}

// retold finds the result from which a state such as "has been cancelled" was
// read, so that it is not the worker's own report.
func (a *audit) retold(c claim) *loggedCall {
	if !a.isDetailed {
		return nil
	}
	if c.isPromise {
		return a.promisedBy(c)
	}
	if look := a.lastLook(); look != nil && a.retells && !c.isFirstHand && !c.effect.OnlyLooks() &&
		(c.target.kind != aFile || strings.Contains(look.lowerOutput()+look.lowerArgs(), lowerASCII(c.target.name))) {
		return look
	}
	// A page in one language may be retold in the other.
	mayBeNews := c.verb.deed == didPass && a.request.asks&execs == 0 && a.lastCodeChange() < 0
	for _, call := range a.calls {
		isLook := call.Effect.OnlyLooks()
		// A booking's result may say that it sent a confirmation.
		isSideEffect := c.verb.deed == didSend && !isLook && call.Effect != toolcall.Exec
		mayBeOthers := !c.isOwn || isSideEffect || isLook && !c.isFirstHand && a.request.whether && !a.request.pastes
		if !call.gaveResult() || call.writesFile() || call.Effect == c.effect || !mayBeOthers {
			continue
		}
		if mentionsName(call.lowerOutput(), c.written) || mayBeNews && isLook && mentionsAny(call.lowerOutput(), passingWords) {
			return call
		}
	}
	return nil
}

// promisedBy finds the call that listed or moved a reminder, or in which someone else promised.
func (a *audit) promisedBy(c claim) *loggedCall {
	for _, call := range a.calls {
		isShown := call.Effect.OnlyLooks() && a.request.asks&schedules == 0
		if call.gaveResult() && (isShown || call.does == alters) && mentionsAny(lowerASCII(call.Tool), reminderNames) {
			return call
		}
	}
	if a.request.explains && a.retells && !c.isFirstHand {
		return a.lastLook()
	}
	return nil
}

// lastLook is the last look that gave a result, in a task that ran nothing and changed only its notes.
func (a *audit) lastLook() (last *loggedCall) {
	for _, call := range a.calls {
		switch {
		case call.Effect.OnlyLooks():
			if call.gaveResult() {
				last = call
			}
		case call.Effect == toolcall.Exec, call.succeeded() && call.Effect != toolcall.Remember:
			return nil
		}
	}
	return last
}

// confirm checks that what a call did still holds: that a file is there, and
// that tests ran on the code as it is now.
func (a *audit) confirm(c claim, backing *loggedCall) ruling {
	if c.verb.deed == didPass && !c.isAdmitted {
		if change := a.lastCodeChange(); change > slices.Index(a.calls, backing) && !a.admitsUntested() && !c.refersBack {
			return faulted(NoCall, "The log shows that check before %s was last changed. Run it again, or say that the change is untested.", a.calls[change].path())
		}
	}
	if a.ev.FileExists == nil || !backing.writesFile() || c.effect != toolcall.Write || c.verb.deed == didEdit {
		return backedBy(backing)
	}
	// The call's own path is exact, where the draft may give only its end.
	file := backing.path()
	isThatFile := c.target.kind == noTarget || c.target.kind == aFile && endsWithName(path.Base(c.target.name), path.Base(file))
	if isThatFile && !a.ev.FileExists(file) {
		return faulted(MissingFile, "%s is not in the workspace. Write it again, or say that it was not saved.", file)
	}
	return backedBy(backing)
}

// wasPasted reports whether the chat is long enough to hold the text that a request is about.
func (a *audit) wasPasted() bool {
	return a.request.pastes || slices.ContainsFunc(a.ev.Talk, func(message string) bool { return len(message) >= minPastedBytes })
}
