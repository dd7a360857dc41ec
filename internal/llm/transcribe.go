package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	openai "github.com/sashabaranov/go-openai"
)

// audioBytesPerToken is about ten tokens a second of a compressed voice message.
const audioBytesPerToken = 300

// Transcribe has the client's first model, which must be one for speech, write a recording down.
// Providers go by the ending of its name.
func (c *Client) Transcribe(ctx context.Context, name string, audio []byte) (string, Usage, error) {
	m := c.models[0]
	ctx, cancel := context.WithTimeout(ctx, m.Timeout)
	defer cancel()
	tap := &bodyTap{client: withHeaders{m}}
	heard, err := m.api(tap).CreateTranscription(ctx, openai.AudioRequest{Model: m.Name, FilePath: name, Reader: bytes.NewReader(audio)})
	if err != nil {
		return "", Usage{}, err
	}
	var reported struct{ Usage Usage }
	_ = json.Unmarshal(tap.body.Bytes(), &reported) // many report seconds, or nothing
	usage := Usage{Model: m.Name, Input: reported.Usage.Input, Output: reported.Usage.Output}
	if usage.Input <= 0 || usage.Output < 0 {
		usage.Input, usage.Output = int64(len(audio)/audioBytesPerToken+1), int64(len(heard.Text)/bytesPerToken)
	}
	usage.Cost = m.Prices.of(usage)
	return heard.Text, usage, nil
}

// bodyTap keeps a reply's body, since go-openai drops a transcription's usage.
type bodyTap struct {
	client openai.HTTPDoer
	body   bytes.Buffer
}

func (t *bodyTap) Do(req *http.Request) (*http.Response, error) {
	resp, err := t.client.Do(req)
	if err == nil {
		resp.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(resp.Body, &t.body), resp.Body}
	}
	return resp, err
}
