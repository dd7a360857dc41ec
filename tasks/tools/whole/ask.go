// Package whole has a model read what is too long for one request, in pieces
// and side by side. Of a text, the model only chooses sentences by number. What
// comes out is therefore the text's own words, and a figure that is checked
// against it is checked against the text.
package whole

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"reins/gates/verify"
	"reins/internal/llm"
)

const piecesAtOnce = 8

// Model answers a request. It must be safe for concurrent use.
type Model func(context.Context, llm.Request) (llm.Reply, error)

// Ask has the model read one piece, with nothing else in its context.
func (m Model) Ask(ctx context.Context, prompt, piece string) (string, error) {
	reply, err := m(ctx, llm.Request{Messages: []llm.Message{{Role: llm.System, Content: prompt}, {Role: llm.User, Content: piece}}})
	text := verify.Clean(reply.Message.Content)
	if err == nil && (text == "" || reply.CutOff) {
		err = errors.New("the model's reply was empty or cut off")
	}
	return text, err
}

// Readers returns a group that reads a few pieces at a time.
func Readers() *errgroup.Group {
	var readers errgroup.Group
	readers.SetLimit(piecesAtOnce)
	return &readers
}
