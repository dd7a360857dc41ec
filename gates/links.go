package gates

import (
	"encoding/json"
	"slices"
	"strings"

	"reins/internal/toolcall"
)

// OnlyShownLinks keeps a page from having the model carry the chat's text out
// in an address. Once a task has read anything, it may fetch only addresses
// that stand in the chat or in a result.
func OnlyShownLinks(req Request) Decision {
	hasRead := slices.ContainsFunc(req.Seen.Calls, func(c toolcall.Record) bool { return c.Outcome == toolcall.OK && c.Effect.OnlyLooks() })
	if req.Effect != toolcall.Fetch || !hasRead || req.Seen.holds(addressIn(req.Args)) {
		return Decision{Allow: true}
	}
	return Decision{Why: "after reading, you may fetch only a link that stands in the chat or in a result; copy one exactly, search, or ask for the link"}
}

// addressIn leaves out what people leave out when they type an address.
func addressIn(args string) string {
	var call struct{ URL string }
	_ = json.Unmarshal([]byte(args), &call) // the tool refuses what this cannot read
	address := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(call.URL), "https://"), "http://")
	return strings.TrimSuffix(address, "/")
}

func (s Seen) holds(address string) bool {
	// A file that the task itself may have written proves nothing.
	wrote := slices.ContainsFunc(s.Calls, func(c toolcall.Record) bool { return c.Effect == toolcall.Write })
	return slices.ContainsFunc(s.Said, func(text string) bool { return strings.Contains(text, address) }) ||
		slices.ContainsFunc(s.Calls, func(c toolcall.Record) bool {
			began := c.Outcome != toolcall.Denied && c.Outcome != toolcall.NotRun
			if c.Effect == toolcall.Fetch && began && addressIn(c.Args) == address {
				return true // asking again tells the site nothing new
			}
			fromOutside := c.Effect.OnlyLooks() && (c.Effect != toolcall.Read || !wrote)
			return c.Outcome == toolcall.OK && fromOutside && strings.Contains(c.Output, address)
		})
}
