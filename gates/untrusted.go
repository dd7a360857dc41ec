package gates

import (
	"encoding/json"
	"slices"
	"strings"

	"reins/internal/toolcall"
)

// AskAfterReading takes a task that has read others' text to be under their
// control. Whoever's it is, it needs the owner's yes to reach outside its chat.
func AskAfterReading(req Request) Decision {
	if req.Leaves(req.Chat) && req.Seen.Untrusted() {
		return Decision{Verdict: AskOwner, AfterReading: true}
	}
	return Decision{Verdict: Allow}
}

// Untrusted reports whether any of it is text that others wrote.
func (s Seen) Untrusted() bool { return s.Others || slices.ContainsFunc(s.Calls, BringsText) }

// BringsText reports whether a call may have shown the model text that others wrote.
func BringsText(c toolcall.Record) bool {
	if c.Effect == toolcall.Exec || c.Effect == toolcall.Other { // these have output when they fail too
		return c.Outcome == toolcall.OK || c.Outcome == toolcall.Failed
	}
	return c.Outcome == toolcall.OK && c.Effect.OnlyLooks() && c.Effect != toolcall.Load
}

// OnlyShownLinks keeps the chat's text from leaving in an address. The model
// may fetch what a person or a site gave. It may make up an address only while
// it knows nothing but the request, and then without a query.
func OnlyShownLinks(req Request) Decision {
	if req.Effect != toolcall.Fetch {
		return Decision{Verdict: Allow}
	}
	address := bare(req.Subject)
	knowsNothing := !req.Seen.Private && !req.Seen.Untrusted()
	if knowsNothing && !strings.ContainsAny(address, "?=@") || req.Seen.holds(address) {
		return Decision{Verdict: Allow}
	}
	return Decision{Why: "you may fetch only a link that stands in the chat or in a result; copy one exactly, search instead, or ask for the link"}
}

// bare leaves out what people leave out when they type an address.
func bare(address string) string {
	address = strings.TrimPrefix(strings.TrimPrefix(strings.Trim(address, " \t\r\n<>"), "https://"), "http://")
	address, _, _ = strings.Cut(address, "#") // a fragment is never sent
	return strings.TrimSuffix(address, "/")
}

// holds looks only at what the model cannot have written itself: not at its own
// answers or notes, nor at what a command printed.
func (s Seen) holds(address string) bool {
	return slices.ContainsFunc(s.Said, func(text string) bool { return strings.Contains(text, address) }) ||
		slices.ContainsFunc(s.Calls, func(c toolcall.Record) bool {
			fromOutside := c.Effect == toolcall.Fetch || c.Effect == toolcall.Search || c.Effect == toolcall.Load
			return fromOutside && c.Outcome == toolcall.OK && strings.Contains(c.Output, address) || fetched(c) == address
		}) ||
		s.InHistory != nil && s.InHistory(address)
}

// fetched is the address of a fetch that began. Asking again tells the site nothing new.
func fetched(c toolcall.Record) string {
	var args struct{ URL string }
	began := c.Outcome == toolcall.OK || c.Outcome == toolcall.Interrupted || c.Outcome == toolcall.Failed && c.Reason != toolcall.BadArguments
	if c.Effect != toolcall.Fetch || !began || json.Unmarshal([]byte(c.Args), &args) != nil {
		return ""
	}
	return bare(args.URL)
}
