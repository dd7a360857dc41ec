package verify

import (
	"slices"
	"strings"

	"reins/internal/chat"
)

// request is what the member's message is after. It settles wording that is
// ambiguous alone: "the file has been saved" reports an action after "save
// this", and explains something after "what does this dialog mean?".
type request struct {
	*passage
	command  imperative // the clause that gives order
	asks     effects    // actions that it asks for
	orders   action     // the last of them that only a tool can do, which "done" reports
	order    action     // what it plainly orders, which even "OK" reports
	hints    hint
	reported effects // what it says that people have done
	names    role    // isFile and isLink, if it names any
	explains bool    // it asks for an explanation or a summary
	whether  bool    // it asks whether something was done
	composes bool    // it asks for text in someone else's voice
	shows    bool    // it holds, or points at, something that can be checked by eye
	forwards bool    // other people's words, pages or files came with it
	pastes   bool    // it is long enough to hold the very text that it is about
}

// minPastedBytes is more than a request needs to point at a text.
const minPastedBytes = 500

func readRequest(text string) request {
	// Only the member's own words ask for anything.
	parts := strings.Split(text, chat.Forwarded)
	p := scan(parts[0])
	r := request{passage: p, pastes: p.hasCodeBlock || len(text) >= minPastedBytes, forwards: len(parts) > 1}
	for _, part := range parts[1:] {
		r.readForwarded(part)
	}
	r.shows = r.pastes || r.forwards || rolesIn(p.withoutSpeaker())&(pointer|colon|quoted|inCode) != 0 || strings.ContainsAny(text, "0123456789")
	r.hints = hintsIn(p.tokens)
	if !r.pastes {
		r.noteReported(p)
		r.order, r.command = orderIn(p)
	}
	for sentence := range pieces(p.tokens, stop) {
		if opensText := r.readSentence(sentence); opensText || r.composes {
			break // the rest is the text to work on
		}
	}
	return r
}

// readForwarded reads one quoted message, page or file that came with the request.
func (r *request) readForwarded(text string) {
	if !strings.HasPrefix(text, "quoted from ") {
		r.names |= rolesIn(scan(text).tokens) & (isFile | isLink)
	} else if !r.pastes {
		_, said, _ := strings.Cut(text, ": ")
		r.noteReported(scan(strings.ReplaceAll(said, "\n> ", "\n")))
	}
}

func (r *request) noteReported(p *passage) {
	for _, s := range statements(p) {
		if !s.isPromise {
			r.reported |= setOf(s.verb.deed.action().effect)
		}
	}
}

func (r *request) readSentence(sentence []token) (opensText bool) {
	all := rolesIn(sentence)
	r.names |= all & (isFile | isLink)
	// A question that is about nobody and nothing here asks how things work.
	if all&talk != 0 && all&(whether|earlier|self|someone|thing|isFile|polite|later) == 0 && !sentence[0].is(plain) {
		all |= explain
	}
	r.explains = r.explains || all&explain != 0
	isPastOnly := func(t token) bool { return t.is(past) && !t.is(plain) }
	asksWhether := all&question != 0 && (all&whether != 0 || sentence[0].is(be) && slices.ContainsFunc(sentence, isPastOnly))
	r.whether = r.whether || asksWhether

	var seen role
	var previous token
	for i, t := range sentence {
		seen |= t.role
		switch {
		case t.is(compose) || t.is(genre) && seen&author != 0 && !previous.is(place):
			r.composes, r.asks, r.orders = true, 0, action{}
		case t.is(colon) && (r.composes || seen&explain != 0):
			return r.composes || hintsIn(sentence[:i])&digests != 0
		case r.composes && !previous.is(and|comma):
			// Only a further order counts: "translate it and save it".
		case i+1 < len(sentence) && sentence[i+1].is(aspect) && seen&(polite|coverb) == 0, r.textOf(previous) == "的":
			// 改了多少 is about the past, and 他说的部署 is a noun.
		case t.is(plain) && !asksWhether && (all&explain == 0 || previous.is(and|comma) && all&question == 0):
			r.ask(t.deed, sentence[max(0, i-objectReach):min(len(sentence), i+objectReach)])
		}
		if !t.is(filler) || t.is(and) {
			previous = t
		}
	}
	return false
}

func (r request) isQuestion() bool { return rolesIn(r.tokens)&question != 0 }

// wantsNoChange reports whether the member only wants to be told something.
func (r request) wantsNoChange() bool { return r.asks&changes == 0 && r.order.effect == "" }

func (r *request) ask(d deed, near []token) {
	a := d.actionOn(topicOf(near), rolesIn(near)&isFile)
	r.asks |= setOf(a.effect)
	if !a.effect.OnlyLooks() && (!a.vague || rolesIn(near)&isFile != 0 || topicOf(near) == reminders) {
		r.orders = a
	}
}
