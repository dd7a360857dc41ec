package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	openai "github.com/sashabaranov/go-openai"

	"reins/internal/clip"
)

// item is an element of the Responses API's input or output.
type item struct {
	Type      string `json:"type"`
	Role      Role   `json:"role,omitempty"`
	Content   []part `json:"content,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    string `json:"output,omitempty"`
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Refusal  string `json:"refusal,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
}

func itemsOf(m Message) (items []any) {
	switch {
	case m.Items != nil:
		for _, raw := range m.Items {
			items = append(items, raw)
		}
		return items
	case m.Role == Tool:
		return []any{item{Type: "function_call_output", CallID: m.CallID, Output: cmp.Or(m.Content, noOutput)}}
	case m.Content != "":
		parts := []part{{Type: "input_text", Text: m.Content}}
		if m.Role == Assistant {
			parts[0].Type = "output_text"
		} else if m.Image != "" {
			parts = append(parts, part{Type: "input_image", ImageURL: m.Image})
		}
		items = append(items, item{Type: "message", Role: m.Role, Content: parts})
	}
	for _, call := range m.Calls {
		wire := wireCall(call)
		items = append(items, item{Type: "function_call", CallID: wire.ID, Name: wire.Function.Name, Arguments: wire.Function.Arguments})
	}
	return items
}

// response has the provider store nothing, so each turn's reasoning comes back encrypted, to be replayed.
func (m *model) response(ctx context.Context, x *exchange, req Request) (Reply, error) {
	var input []any
	for _, turn := range req.Messages {
		input = append(input, itemsOf(turn)...)
	}
	wire := openai.CreateResponseRequest{Model: m.Name, Input: input, Store: new(false), Include: []openai.ResponseInclude{"reasoning.encrypted_content"}}
	for _, tool := range req.Tools {
		function := openai.NewResponseFunctionTool(*wireFunction(tool))
		function.Parameters["strict"] = false // or every optional argument would be demanded
		wire.Tools = append(wire.Tools, function)
	}
	api := m.api(x)
	return receive(ctx, x, wire, &response{}, api.CreateResponse, api.CreateResponseStream)
}

// response is a whole reply. A stream's last event holds one too, so the deltas are not read.
type response struct {
	Status     string            `json:"status"`
	Output     []json.RawMessage `json:"output"`
	Error      json.RawMessage   `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   int64 `json:"input_tokens"`
		Output  int64 `json:"output_tokens"`
		Details struct {
			Cached int64 `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
}

func (r *response) add(event []byte) error {
	if len(event) == 0 {
		return nil
	}
	var e struct {
		Type     string    `json:"type"`
		Response *response `json:"response"`
		response
	}
	if err := json.Unmarshal(event, &e); err != nil {
		return fmt.Errorf("the reply is not a response (is base_url right?): %q", clip.Line(string(event), 200))
	}
	switch {
	case e.Type == "error" && !present(e.Error):
		return reportedError(event)
	case e.Type == "" || e.Type == "error":
		*r = e.response
	case e.Response != nil:
		*r = *e.Response
	}
	if present(r.Error) {
		return reportedError(r.Error)
	}
	return nil
}

func (r *response) finish() (Reply, error) {
	if r.Incomplete.Reason == "content_filter" {
		return Reply{}, errFiltered
	} else if r.Status != "completed" && r.Status != "incomplete" {
		return Reply{}, errBrokeOff
	}
	reply := Reply{
		Message: Message{Role: Assistant, Items: r.Output}, CutOff: r.Status == "incomplete",
		Usage: Usage{Input: r.Usage.Input, Cached: r.Usage.Details.Cached, Output: r.Usage.Output},
	}
	for _, raw := range r.Output {
		var out item
		_ = json.Unmarshal(raw, &out) // an item of another shape is only replayed
		switch out.Type {
		case "function_call":
			reply.Message.Calls = append(reply.Message.Calls, Call{ID: out.CallID, Name: out.Name, Args: cmp.Or(out.Arguments, "{}")})
		case "message":
			for _, p := range out.Content {
				reply.Message.Content += p.Text + p.Refusal
			}
		}
	}
	if mended := nameCalls(reply.Message.Calls); mended || reply.CutOff { // such items would be refused
		reply.Message.Items = nil
	}
	return reply, nil
}
