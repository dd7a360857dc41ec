package llm

import (
	"bytes"
	"context"
	"net/http"

	openai "github.com/sashabaranov/go-openai"
)

// Transcribe has the client's first model, which must be one for speech, write a recording down.
// Providers go by the ending of its name.
func (c *Client) Transcribe(ctx context.Context, name string, audio []byte) (string, error) {
	m := c.models[0]
	ctx, cancel := context.WithTimeout(ctx, m.Timeout)
	defer cancel()
	heard, err := m.api(withHeaders{m}).CreateTranscription(ctx, openai.AudioRequest{Model: m.Name, FilePath: name, Reader: bytes.NewReader(audio)})
	return heard.Text, err
}

type withHeaders struct{ *model }

func (w withHeaders) Do(req *http.Request) (*http.Response, error) {
	for name, value := range w.Headers {
		req.Header.Set(name, value)
	}
	return w.http.Do(req)
}
