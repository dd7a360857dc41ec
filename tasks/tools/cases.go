package tools

import (
	"context"

	"reins/internal/chat"
	"reins/internal/toolcall"
)

// Case is one way of calling a tool that permissions tell from another. Most tools have only the zero Case.
type Case struct {
	When      chat.Words // beside the tool's name; empty for the usual call
	Repeats   bool       // its action does
	Relays    bool
	Elsewhere bool // it speaks in another chat
}

// WithCases is the tool with the ways in which its plan may come out, for the console's table of permissions.
func (t Tool) WithCases(cases ...Case) Tool {
	t.cases = cases
	return t
}

// ForOwner is the tool that refuses anyone else, whatever the permissions say.
func (t Tool) ForOwner(refusal string) Tool {
	run := t.run
	t.forOwner, t.run = true, func(ctx context.Context, scope Scope, args string) (string, error) {
		if !scope.ByOwner {
			return "", Fail(toolcall.NotAllowed, "%s", refusal)
		}
		return run(ctx, scope, args)
	}
	return t
}

// Sample is a call that the gates can be asked about, though nobody makes it.
type Sample struct {
	toolcall.Action
	When     chat.Words
	ForOwner bool
}

// Samples has each case of each of the bot's own tools, as it would be in a chat.
func (d *Dispatcher) Samples(in chat.ID) (samples []Sample) {
	for _, name := range d.names {
		tool := d.tools[name]
		if tool.cases == nil {
			tool.cases = []Case{{}}
		}
		for _, c := range tool.cases {
			action := toolcall.Action{Tool: name, Effect: tool.Effect, To: in, Relays: c.Relays}
			if c.Repeats {
				action.Repeats = chat.Words{English: "daily"}
			}
			if c.Elsewhere {
				action.To = ""
			}
			samples = append(samples, Sample{action, c.When, tool.forOwner})
		}
	}
	return samples
}
