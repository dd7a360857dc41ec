// Package llm talks to OpenAI-compatible models. A reply is whole or it is an
// error: a stream that breaks off is retried, never passed on. What a provider
// wants back on the next call, such as reasoning, is kept beside the text and
// never inside it.
package llm

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
)

// Role is who a message is from.
type Role string

// The roles of Chat Completions.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Message is one turn of a conversation. Its JSON form is what is stored.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content,omitempty"`
	Calls   []Call `json:"calls,omitempty"`
	CallID  string `json:"call_id,omitempty"` // for a Tool message: the call that it answers
	Image   string `json:"-"`                 // for a User message: a data URL

	// What the model that made an Assistant message wants back. No other is sent it.
	From string `json:"from,omitempty"`
	Reasoning
	Items []json.RawMessage `json:"items,omitempty"` // the Responses API's output, as it came
}

// Reasoning holds the fields in which providers put a model's thoughts. Some
// demand them back even when empty, so absent and empty differ.
type Reasoning struct {
	ReasoningContent *string           `json:"reasoning_content,omitempty"`
	ReasoningText    *string           `json:"reasoning,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

// Call is the model's request to run a tool.
type Call struct {
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Args  string          `json:"args"`
	Extra json.RawMessage `json:"extra,omitempty"` // a provider's signature, to be replayed
}

// ToolSpec offers a tool to the model.
type ToolSpec struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Request is a conversation for the model to continue.
type Request struct {
	Messages []Message
	Tools    []ToolSpec
}

// Usage is what a call cost, as the provider reported it.
type Usage struct {
	Model  string `json:"model,omitempty"`
	Input  int64  `json:"input_tokens"`
	Cached int64  `json:"cached_tokens"` // the part of Input that hit the provider's cache
	Output int64  `json:"output_tokens"`
	Cost   int64  `json:"cost_millionths,omitempty"` // of the unit of money that Prices are in
}

// Tokens is what a budget counts.
func (u Usage) Tokens() int64 { return u.Input + u.Output }

// Prices are for a million tokens.
type Prices struct{ Input, Cached, Output float64 }

func (p Prices) of(u Usage) int64 {
	return int64(math.Round(float64(max(0, u.Input-u.Cached))*p.Input + float64(u.Cached)*p.Cached + float64(u.Output)*p.Output))
}

// bytesPerToken is right for Chinese, and errs high for English.
const bytesPerToken = 3

func (r Request) hasImage() bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Image != "" })
}

// Tokens is a high guess at the request's size.
func (r Request) Tokens() int64 {
	size := 0
	for _, m := range r.Messages {
		size += len(m.Content)
		for _, call := range m.Calls {
			size += len(call.Args)
		}
	}
	for _, tool := range r.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	return int64(size / bytesPerToken)
}

// estimate stands in for a provider that reports no usage, so that budgets still bind.
func estimate(req Request, reply Message) Usage {
	out, _ := json.Marshal(reply) // it was just received as JSON
	return Usage{Input: req.Tokens() + 1, Output: int64(len(out) / bytesPerToken)}
}

// Plus is the cost of two calls to one model.
func (u Usage) Plus(next Usage) Usage {
	return Usage{Model: cmp.Or(next.Model, u.Model), Input: u.Input + next.Input, Cached: u.Cached + next.Cached, Output: u.Output + next.Output, Cost: u.Cost + next.Cost}
}

// Reply is the model's turn.
type Reply struct {
	Message Message
	CutOff  bool // it hit the model's length limit, so its end is missing
	Usage   Usage
}
