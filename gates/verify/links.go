package verify

import (
	"slices"

	"reins/internal/toolcall"
)

// checkLinks finds the links in a draft that the worker was never shown.
func checkLinks(draft *passage, ev Evidence) []Finding {
	links := citedLinks(draft.text)
	if len(links) == 0 {
		return nil
	}
	shown, tried := linksInEvidence(ev)
	var findings []Finding
	for _, link := range links {
		detail := "This link is not in the chat or in any tool result. Fetch it if you have the tool, use a link that you were shown, or leave it out."
		if shown.has(link) {
			continue
		}
		if tried.has(link) {
			if draft.lastAdmission >= 0 {
				continue
			}
			detail = "The call on this link did not succeed, so it is not a source. Say that it could not be opened, or leave it out."
		}
		findings = append(findings, Finding{Kind: UnsourcedLink, Claim: brief(link), Detail: detail})
	}
	return findings
}

// linksInEvidence separates the links that the worker was shown from those
// that it only tried.
func linksInEvidence(ev Evidence) (shown, tried linkSet) {
	shown, tried = newLinkSet(), newLinkSet()
	shown.addText(ev.Request)
	for _, message := range ev.Talk {
		shown.addText(message)
	}
	for _, call := range slices.Concat(ev.Earlier, ev.Calls) {
		args, output := shown, shown
		if call.Outcome != toolcall.OK {
			args = tried
			if call.Effect == toolcall.Fetch {
				output = tried // its error repeats the link that it was given
			}
		}
		// Searching for a link, or saving it, does not show that it exists.
		if call.Effect != toolcall.Search && call.Effect != toolcall.Write {
			args.addText(argumentText(call))
		}
		output.addText(call.Output)
	}
	return shown, tried
}
