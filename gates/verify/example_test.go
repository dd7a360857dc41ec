package verify_test

import (
	"fmt"

	"reins/gates/verify"
	"reins/internal/toolcall"
)

func ExampleAudit() {
	evidence := verify.Evidence{
		Request: "Find the ferry fare, and tell the team.",
		Calls: []toolcall.Record{
			{ID: "a", Tool: "web_search", Args: `{"query":"ferry fare"}`, Outcome: toolcall.OK, Output: "Return fare: $24"},
			{ID: "b", Tool: "send_message", Args: `{"to":"team"}`, Outcome: toolcall.Failed, Reason: toolcall.TimedOut},
		},
	}
	const draft = "A return costs $24. I sent that to the team."

	report := verify.Audit(draft, evidence)
	for _, claim := range report.Claims {
		fmt.Printf("%s %q: source %q, fault %q\n", claim.Kind, claim.Text, claim.BackedBy.ID, claim.Fault)
	}
	kept, _ := verify.Supported(draft, report.Findings)
	fmt.Println(kept)
	// Output:
	// figure "24": source "a", fault ""
	// action "I sent that to the team.": source "", fault "failed_call"
	// A return costs $24.
}
