package transcript

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/gates/verify"
	"reins/internal/toolcall"
)

type function struct {
	Name      string
	Arguments content
}

type message struct {
	Role      string
	Content   content
	ToolCalls []struct {
		ID       string
		Function function
	} `json:"tool_calls"`
	FunctionCall *function `json:"function_call"` // the format's older form
	ToolCallID   string    `json:"tool_call_id"`
}

// repliesIn returns every answer in a chat. What an agent says beside a tool
// call is not yet its answer.
func repliesIn(messages []message) ([]Reply, error) {
	var replies []Reply
	var ev verify.Evidence
	var answered bool
	for i, m := range messages {
		text := string(m.Content)
		switch strings.ToLower(m.Role) {
		case "system", "developer":
			ev.Talk = append(ev.Talk, text)
		case "user":
			if answered {
				ev.Talk, ev.Earlier = append(ev.Talk, ev.Request), append(ev.Earlier, ev.Calls...)
				ev.Request, ev.Calls, answered = "", nil, false
			}
			ev.Request = strings.TrimSpace(ev.Request + "\n" + text)
		case "tool", "function":
			open := slices.IndexFunc(ev.Calls, func(c toolcall.Record) bool {
				return c.Outcome == toolcall.NotRun && (c.ID == m.ToolCallID || c.ID == "" || m.ToolCallID == "")
			})
			if open < 0 {
				return nil, fmt.Errorf("message %d is the result of no open call", i+1)
			}
			ev.Calls[open].Outcome, ev.Calls[open].Output = outcomeOf(text), text
		case "assistant":
			if calls := m.calls(); len(calls) > 0 {
				ev.Calls = append(ev.Calls, calls...)
				continue
			}
			reply := Reply{Message: i + 1, Text: text, Evidence: ev}
			reply.Evidence.Calls = slices.Clone(ev.Calls) // a result may yet arrive
			replies, answered = append(replies, reply), true
			ev.Talk = append(ev.Talk, text)
		default:
			return nil, fmt.Errorf("message %d has the role %q; expected system, user, assistant or tool", i+1, m.Role)
		}
	}
	if len(replies) == 0 {
		return nil, errors.New("the transcript has no answer from the assistant")
	}
	return replies, nil
}

// calls have not run until their results are seen.
func (m message) calls() (calls []toolcall.Record) {
	add := func(id string, f function) {
		calls = append(calls, toolcall.Record{ID: id, Tool: f.Name, Args: string(f.Arguments), Outcome: toolcall.NotRun})
	}
	for _, c := range m.ToolCalls {
		add(c.ID, c.Function)
	}
	if m.FunctionCall != nil {
		add("", *m.FunctionCall)
	}
	return calls
}
