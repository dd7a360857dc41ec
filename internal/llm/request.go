package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

const noOutput = "(no output)" // go-openai omits empty content

func wireFunction(tool ToolSpec) *openai.FunctionDefinition {
	return &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
}

func wireRequest(model string, req Request) openai.ChatCompletionRequest {
	wire := openai.ChatCompletionRequest{Model: model, Messages: make([]openai.ChatCompletionMessage, len(req.Messages))}
	for i, m := range req.Messages {
		wire.Messages[i] = openai.ChatCompletionMessage{Role: string(m.Role), Content: m.Content, ToolCallID: m.CallID}
		if m.Role == Tool {
			wire.Messages[i].Content = cmp.Or(m.Content, noOutput)
		}
		if m.Image != "" {
			wire.Messages[i].Content, wire.Messages[i].MultiContent = "", []openai.ChatMessagePart{
				{Type: openai.ChatMessagePartTypeText, Text: m.Content},
				{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: m.Image}},
			}
		}
		for _, call := range m.Calls {
			wire.Messages[i].ToolCalls = append(wire.Messages[i].ToolCalls, wireCall(call))
		}
	}
	for _, tool := range req.Tools {
		wire.Tools = append(wire.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: wireFunction(tool)})
	}
	return wire
}

// wireCall mends a half-written call, for which providers refuse the whole request.
func wireCall(call Call) openai.ToolCall {
	if !strings.HasPrefix(strings.TrimSpace(call.Args), "{") || !json.Valid([]byte(call.Args)) {
		call.Args = "{}"
	}
	return openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction,
		Function: openai.FunctionCall{Name: cmp.Or(call.Name, "unnamed"), Arguments: call.Args}}
}

func (m Message) hasVendorFields() bool {
	return m.ReasoningContent != nil || m.ReasoningText != nil || m.ReasoningDetails != nil || m.Items != nil ||
		slices.ContainsFunc(m.Calls, func(c Call) bool { return c.Extra != nil })
}

// vendorTurn is an assistant's turn with the fields that go-openai cannot send.
type vendorTurn struct {
	Role      Role         `json:"role"`
	Content   string       `json:"content"`
	ToolCalls []vendorCall `json:"tool_calls,omitempty"`
	Reasoning
}

type vendorCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// patched adds fields to an encoded request, and rewrites those of its turns that have vendor fields.
func patched(body []byte, messages []Message, fields ...string) (_ []byte, err error) {
	var request map[string]json.RawMessage
	for _, object := range append([]string{string(body)}, fields...) {
		if err := json.Unmarshal([]byte(cmp.Or(object, "{}")), &request); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(messages, Message.hasVendorFields) {
		if request["messages"], err = withVendorFields(request["messages"], messages); err != nil {
			return nil, err
		}
	}
	return json.Marshal(request)
}

func withVendorFields(encoded []byte, messages []Message) (_ []byte, err error) {
	var turns []json.RawMessage
	if err := json.Unmarshal(encoded, &turns); err != nil {
		return nil, err
	}
	for i, m := range messages {
		if !m.hasVendorFields() {
			continue
		}
		turn := vendorTurn{Role: m.Role, Content: m.Content, Reasoning: m.Reasoning}
		for _, call := range m.Calls {
			turn.ToolCalls = append(turn.ToolCalls, vendorCall{wireCall(call), call.Extra})
		}
		if turns[i], err = json.Marshal(turn); err != nil {
			return nil, err
		}
	}
	return json.Marshal(turns)
}
