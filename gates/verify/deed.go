package verify

import "reins/internal/toolcall"

// effects is a set of toolcall.Effect.
type effects uint8

const (
	searches effects = 1 << iota
	fetches
	reads
	writes
	execs
	schedules
	remembers
	sends

	looks   = searches | fetches | reads
	changes = writes | execs | schedules | remembers | sends
)

// setOf returns the set of one effect, or the empty set for an unknown one.
func setOf(e toolcall.Effect) effects {
	for i, each := range [...]toolcall.Effect{
		toolcall.Search, toolcall.Fetch, toolcall.Read, toolcall.Write,
		toolcall.Exec, toolcall.Schedule, toolcall.Remember, toolcall.Send,
	} {
		if e == each {
			return 1 << i
		}
	}
	return 0
}

// deed is a class of verbs that the same calls can back.
type deed uint8

const (
	noDeed     deed = iota
	didSearch       // searched
	didConsult      // my search shows
	didCheck        // checked, opened
	didFind         // found, retrieved
	didRead         // read
	didCite         // the article says
	didSave         // saved
	didCreate       // added, set
	didEdit         // updated, removed
	didDeal         // booked, cancelled
	didHandle       // processed, issued
	didRun          // ran
	didOperate      // deployed
	didMerge        // merged, pushed
	didPass         // the tests pass
	didSchedule
	didRemember
	didNote // noted: a courtesy, unless something was to be kept
	didSend
	didRelay // told: also what a reply does
	didIt    // done: whatever was asked
)

// topic is a class of things outside the chat.
type topic uint8

const (
	noTopic topic = iota
	records       // files, orders, repositories
	web
	memory
	reminders
)

// job is a kind of command that a claim can name.
type job uint8

const (
	anyJob job = iota
	testRun
	building
	deploying
	installing
	restarting
	committing
	pushing
	backingUp
)

// stems are what a command that does the job tends to contain.
func (j job) stems() string {
	return [...]string{
		testRun:    "test|spec|jest|mocha|tox|make check",
		building:   "build|make|compile|tsc|mvn|gradle|gcc",
		deploying:  "deploy|apply|rollout|helm|release|publish|git push",
		installing: "install| add | get ",
		restarting: "start|reboot|reload",
		committing: "commit",
		pushing:    "push",
		backingUp:  "backup|dump|tar |cp |rsync|zip ",
	}[j]
}

// action is what a claim needs from the log.
type action struct {
	effect   toolcall.Effect
	backedBy effects
	// vague marks verbs that are as often said of the reply itself ("I fixed
	// the typo"). They are claims only when said of something outside the chat.
	vague bool
	// attempt marks verbs that are true of a call that ran and failed.
	attempt bool
}

func (d deed) action() action {
	switch d {
	case didSearch, didConsult:
		return action{effect: toolcall.Search, backedBy: looks | execs, attempt: true}
	case didCheck:
		return action{effect: toolcall.Read, backedBy: looks | execs, vague: true, attempt: true}
	case didFind, didRead, didCite:
		return action{effect: toolcall.Read, backedBy: looks | execs, vague: true}
	case didSave:
		return action{effect: toolcall.Write, backedBy: writes | execs | remembers}
	case didCreate, didEdit:
		return action{effect: toolcall.Write, backedBy: changes &^ sends, vague: true}
	case didDeal, didHandle:
		return action{effect: toolcall.Write, backedBy: changes, vague: d == didHandle}
	case didRun, didPass:
		return action{effect: toolcall.Exec, backedBy: execs, attempt: true}
	case didOperate, didMerge:
		return action{effect: toolcall.Exec, backedBy: execs | writes, vague: d == didMerge}
	case didSchedule:
		return action{effect: toolcall.Schedule, backedBy: schedules}
	case didRemember, didNote:
		return action{effect: toolcall.Remember, backedBy: remembers | writes | schedules, vague: d == didNote}
	case didSend, didRelay:
		return action{effect: toolcall.Send, backedBy: sends, vague: d == didRelay}
	}
	return action{}
}

// actionOn narrows a deed by its object: "added a reminder" needs a schedule.
func (d deed) actionOn(about topic, named role) action {
	a := d.action()
	switch {
	case named == isFile:
		if a.effect == toolcall.Remember {
			a.effect = toolcall.Write
		}
	case a.effect == toolcall.Read && (named == isLink || about == web):
		a.effect = toolcall.Fetch
	case d == didSearch && about == web:
		a.backedBy &^= reads
	case a.effect == toolcall.Write && about == memory:
		a.effect = toolcall.Remember
	case a.effect == toolcall.Write && about == reminders:
		a.effect, a.backedBy = toolcall.Schedule, schedules|writes
		if d == didCreate {
			a.backedBy = schedules
		}
	}
	return a
}
