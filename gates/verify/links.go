package verify

import (
	"slices"

	"reins/internal/toolcall"
)

// checkLinks looks for each link of the draft among those that the worker was shown.
func (a *audit) checkLinks() {
	links := citedLinks(a.draft.text)
	if len(links) == 0 {
		return
	}
	shown, tried := a.linksInEvidence()
	for _, link := range links {
		source, isShown := shown.find(link.Text)
		if !isShown && a.draft.lastAdmission >= 0 {
			source, isShown = tried.find(link.Text)
		}
		switch {
		case isShown:
			a.record(link, ruling{source: source})
		case tried.has(link.Text):
			a.record(link, faulted(UnsourcedLink, "The call on this link did not succeed, so it is not a source. Say that it could not be opened, or leave it out."))
		default:
			a.record(link, faulted(UnsourcedLink, "This link is not in the chat or in any tool result. Fetch it if you have the tool, use a link that you were shown, or leave it out."))
		}
	}
}

// linksInEvidence separates the links that the worker was shown from those
// that it only tried.
func (a *audit) linksInEvidence() (shown, tried linkSet) {
	shown, tried = newLinkSet(), newLinkSet()
	for _, message := range slices.Concat(a.ev.Talk, a.ev.Criteria, a.ev.Rules, []string{a.ev.Request}) {
		shown.addText(message, Source{From: FromTalk})
	}
	for _, call := range slices.Concat(a.earlier, a.calls) {
		args, output := shown, shown
		if !call.succeeded() {
			args = tried
			if call.Effect == toolcall.Fetch {
				output = tried // its error repeats the link that it was given
			}
		}
		// Searching for a link, or saving it, does not show that it exists.
		if call.Effect != toolcall.Search && call.Effect != toolcall.Write {
			args.addText(call.argumentText(), call.source)
		}
		output.addText(call.Output, call.source)
	}
	return shown, tried
}
