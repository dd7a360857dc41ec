package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

const noOutput = "(no output)" // providers refuse a result with no content

func wireFunction(tool ToolSpec) *openai.FunctionDefinition {
	return &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
}

// chatBody is a chat completion's request. go-openai's own turns cannot hold what
// providers want back, and its turns and tools are each encoded twice over.
type chatBody struct {
	openai.ChatCompletionRequest
	Messages []chatTurn `json:"messages"`
	Tools    []chatTool `json:"tools,omitempty"`
}

type chatTurn struct {
	Role    Role       `json:"role"`
	Content any        `json:"content,omitempty"` // a text, or its parts
	Calls   []chatCall `json:"tool_calls,omitempty"`
	CallID  string     `json:"tool_call_id,omitempty"`
	Reasoning
}

type chatCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

type chatTool openai.Tool

func wireRequest(head openai.ChatCompletionRequest, req Request) chatBody {
	body := chatBody{ChatCompletionRequest: head}
	for _, m := range req.Messages {
		body.Messages = append(body.Messages, wireTurn(m))
	}
	for _, tool := range req.Tools {
		body.Tools = append(body.Tools, chatTool{Type: openai.ToolTypeFunction, Function: wireFunction(tool)})
	}
	return body
}

// Warm has encoding/json study a request and a reply ahead of the first call.
func Warm() {
	_, _ = json.Marshal(chatBody{})
	_ = json.Unmarshal([]byte(`{}`), new(chunk))
}

func wireTurn(m Message) chatTurn {
	turn := chatTurn{Role: m.Role, CallID: m.CallID, Reasoning: m.Reasoning}
	switch {
	case m.Image != "":
		turn.Content = []openai.ChatMessagePart{
			{Type: openai.ChatMessagePartTypeText, Text: m.Content},
			{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: m.Image}},
		}
	case m.Role == Tool:
		turn.Content = cmp.Or(m.Content, noOutput)
	case m.Content != "" || m.hasVendorFields():
		turn.Content = m.Content
	}
	for _, call := range m.Calls {
		turn.Calls = append(turn.Calls, chatCall{wireCall(call), call.Extra})
	}
	return turn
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

// patched adds the fields of JSON objects to an encoded request.
func patched(body []byte, fields ...string) ([]byte, error) {
	if cmp.Or(fields...) == "" {
		return body, nil
	}
	var request map[string]json.RawMessage
	for _, object := range append([]string{string(body)}, fields...) {
		if err := json.Unmarshal([]byte(cmp.Or(object, "{}")), &request); err != nil {
			return nil, err
		}
	}
	return json.Marshal(request)
}
