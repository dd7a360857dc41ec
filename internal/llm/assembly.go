package llm

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"reins/internal/clip"
)

// Beyond these, the model is running away.
const (
	maxTextBytes = 4 << 20
	maxCalls     = 256
)

// chunk is one event of a stream, or a whole plain reply.
type chunk struct {
	Error   json.RawMessage `json:"error"`
	Choices []struct {
		Delta   *fragment `json:"delta"`
		Message *fragment `json:"message"`
		Finish  string    `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Prompt     int64 `json:"prompt_tokens"`
		Completion int64 `json:"completion_tokens"`
		CacheHits  int64 `json:"prompt_cache_hit_tokens"`
		Cached     int64 `json:"cached_tokens"`
		Details    struct {
			Cached int64 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
}

type fragment struct {
	Content   string         `json:"content"`
	Refusal   string         `json:"refusal"`
	ToolCalls []callFragment `json:"tool_calls"`
	Reasoning
}

type callFragment struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

// growing is a text that arrives in pieces, or never.
type growing struct {
	text strings.Builder
	seen bool
}

func (g *growing) add(piece *string) {
	if piece != nil {
		g.seen = true
		g.text.WriteString(*piece)
	}
}

func (g *growing) value() *string {
	if !g.seen {
		return nil
	}
	return new(g.text.String())
}

type growingCall struct {
	Call
	index *int
	args  strings.Builder
}

// assembly builds one reply from its chunks.
type assembly struct {
	content                         strings.Builder
	reasoningContent, reasoningText growing
	details                         []json.RawMessage
	calls                           []*growingCall
	finishReason                    string
	usage                           Usage
}

func (a *assembly) add(event []byte) error {
	if len(event) == 0 {
		return nil
	}
	var c chunk
	if err := json.Unmarshal(event, &c); err != nil {
		return fmt.Errorf("the reply is not a chat completion (is base_url right?): %q", clip.Line(string(event), 200))
	}
	if present(c.Error) {
		return reportedError(c.Error)
	}
	if u := c.Usage; u != nil {
		a.usage = Usage{Input: u.Prompt, Output: u.Completion, Cached: max(u.Details.Cached, u.CacheHits, u.Cached)}
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	a.finishReason = cmp.Or(choice.Finish, a.finishReason)
	switch {
	case choice.Delta != nil:
		a.extend(choice.Delta, a.callFor)
	case choice.Message != nil: // whole, so its calls are too, and it needs no finish reason
		a.finishReason = cmp.Or(a.finishReason, "stop")
		a.extend(choice.Message, a.newCall)
	}
	if a.textBytes() > maxTextBytes || len(a.calls) > maxCalls {
		return errEndless
	}
	return nil
}

// textBytes counts all that the model has written: answer, reasoning and arguments.
func (a *assembly) textBytes() int {
	total := a.content.Len() + a.reasoningContent.text.Len() + a.reasoningText.text.Len()
	for _, call := range a.calls {
		total += call.args.Len()
	}
	return total
}

// reportedError reads an error that came inside a 200.
func reportedError(raw []byte) error {
	if reported := new(openai.APIError); json.Unmarshal(raw, reported) == nil {
		return reported
	}
	return fmt.Errorf("the provider reported %s", raw)
}

func present(raw json.RawMessage) bool { return raw != nil && string(raw) != "null" }

func (a *assembly) extend(f *fragment, callFor func(callFragment) *growingCall) {
	a.content.WriteString(f.Content + f.Refusal)
	a.reasoningContent.add(f.ReasoningContent)
	a.reasoningText.add(f.ReasoningText)
	a.details = append(a.details, f.ReasoningDetails...)
	for _, piece := range f.ToolCalls {
		call := callFor(piece)
		call.ID, call.Name = cmp.Or(call.ID, piece.ID), cmp.Or(call.Name, piece.Function.Name)
		call.args.WriteString(piece.Function.Arguments)
		if present(piece.Extra) {
			call.Extra = piece.Extra
		}
	}
}

// callFor finds the call that a piece belongs to. Providers omit ids and
// indexes, or repeat them, so a piece joins the latest call that nothing in it
// contradicts.
func (a *assembly) callFor(piece callFragment) *growingCall {
	for _, call := range slices.Backward(a.calls) {
		otherID := piece.ID != "" && call.ID != "" && piece.ID != call.ID
		otherIndex := piece.Index != nil && call.index != nil && *piece.Index != *call.index
		if otherID || otherIndex {
			continue
		}
		if piece.Function.Name != "" && call.Name != "" && piece.Index == nil && piece.ID == "" {
			break // a second name is the only sign of a second call
		}
		return call
	}
	return a.newCall(piece)
}

func (a *assembly) newCall(piece callFragment) *growingCall {
	call := &growingCall{index: piece.Index}
	a.calls = append(a.calls, call)
	return call
}

func (a *assembly) finish() (Reply, error) {
	switch a.finishReason {
	case "", "error", "network_error", "insufficient_system_resource": // GLM's and DeepSeek's words for giving up halfway
		return Reply{}, errBrokeOff
	case "content_filter", "sensitive":
		return Reply{}, errFiltered
	}
	message := Message{Role: Assistant, Content: a.content.String(),
		Reasoning: Reasoning{a.reasoningContent.value(), a.reasoningText.value(), a.details}}
	for _, call := range a.calls {
		call.Args = cmp.Or(call.args.String(), "{}")
		message.Calls = append(message.Calls, call.Call)
	}
	nameCalls(message.Calls)
	cutOff := a.finishReason == "length" || a.finishReason == "model_context_window_exceeded"
	return Reply{Message: message, CutOff: cutOff, Usage: a.usage}, nil
}

// nameCalls gives an id to each call that lacks one of its own, and reports whether any did.
func nameCalls(calls []Call) (mended bool) {
	taken := map[string]bool{"": true}
	for i := range calls {
		if taken[calls[i].ID] {
			calls[i].ID, mended = rand.Text()[:9], true // the one length that every provider accepts
		}
		taken[calls[i].ID] = true
	}
	return mended
}
