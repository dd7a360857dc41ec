package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	openai "github.com/sashabaranov/go-openai"
)

const (
	maxTries      = 5
	firstRetry    = 500 * time.Millisecond
	retryWindow   = 3 * time.Minute // no try begins later than this
	maxKeepAlives = 1 << 20

	// The same, when another model stands ready.
	triesWithReserve  = 2
	windowWithReserve = 3 * time.Second
)

// model calls one endpoint.
type model struct {
	Endpoint
	provider Provider
	http     *http.Client
	log      *slog.Logger
	breaker  breaker

	// What the provider's refusals have taught us.
	reasonsAlways, responds, blind atomic.Bool
}

func newModel(endpoint Endpoint, httpClient *http.Client, log *slog.Logger) *model {
	m := &model{Endpoint: endpoint, http: httpClient, log: log}
	m.provider, _ = ProviderNamed(endpoint.Provider)
	m.blind.Store(endpoint.NoImages)
	withTool := openai.ChatCompletionRequest{Model: endpoint.Name, Tools: make([]openai.Tool, 1)}
	needsResponses := errors.Is(openai.NewReasoningValidator().Validate(withTool), openai.ErrReasoningToolsRequireResponses)
	m.responds.Store(endpoint.API == Responses || endpoint.API == "" && needsResponses)
	return m
}

// identity tells whose reasoning a stored turn holds. Two hosts may serve models of one name.
func (m *model) identity() string { return cmp.Or(m.Provider, hostOf(m.BaseURL)) + "/" + m.Name }

// complete retries what may pass.
func (m *model) complete(ctx context.Context, req Request, hasReserve bool) (Reply, *Error) {
	tries, window := uint(maxTries), retryWindow
	if hasReserve {
		tries, window = triesWithReserve, windowWithReserve
	}
	var failure *Error
	waits := &backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 2, RandomizationFactor: 0.2, MaxInterval: time.Minute}
	reply, _ := backoff.Retry(ctx, func() (reply Reply, _ error) {
		if reply, failure = m.try(ctx, req); failure != nil && m.learn(failure, req) {
			reply, failure = m.try(ctx, req)
		}
		if failure == nil {
			return reply, nil
		} else if !failure.Kind.passes() {
			return reply, backoff.Permanent(failure)
		}
		return reply, failure
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(window), backoff.WithNotify(func(err error, wait time.Duration) {
		m.log.Warn("a model call failed; retrying", "model", m.Name, "in", wait.Round(time.Millisecond), "err", err)
	}))
	if ctx.Err() == nil {
		m.breaker.record(failure)
	}
	return reply, failure
}

// learn takes in a refusal that says what the provider wants instead, and reports whether to ask again.
func (m *model) learn(failure *Error, req Request) bool {
	says := func(words ...string) bool { return saysAny(strings.ToLower(failure.text), words...) }
	switch {
	case req.hasImage() && (failure.Kind == Refused || failure.Kind == Outage) && says("image", "vision", "multimodal", "multi-modal", "图片") &&
		says("support", "unknown variant", "不支持"):
		failure.Kind = Refused
		m.blind.Store(true)
	case failure.Kind != Refused && failure.Kind != NoModel:
	case says("reasoning_content") && slices.ContainsFunc(req.Messages, func(turn Message) bool { return turn.Role == Assistant }):
		m.reasonsAlways.Store(true)
		return true
	case m.API == "" && says("/v1/responses", "responses api", "v1/responses"):
		m.responds.Store(true)
		return true
	}
	return false
}

func (m *model) try(ctx context.Context, req Request) (Reply, *Error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	x := &exchange{model: m, abandon: func() { cancel(nil) }}
	x.watchdog = time.AfterFunc(m.Timeout, func() { cancel(errStalled) })
	defer x.watchdog.Stop()

	call := m.chatCompletion
	if req.Messages = m.fitted(req.Messages); m.responds.Load() {
		call = m.response
	}
	reply, err := call(ctx, x, req)
	if errors.Is(context.Cause(ctx), errStalled) && err != nil {
		err = errStalled
	}
	if err != nil {
		return Reply{}, classify(err, x, m.Endpoint)
	}
	if u := reply.Usage; u.Tokens() <= 0 || min(u.Input, u.Cached, u.Output) < 0 {
		reply.Usage = estimate(req, reply.Message)
	}
	if reply.Message.hasVendorFields() {
		reply.Message.From = m.identity()
	}
	reply.Usage.Model, reply.Usage.Cost = m.Name, m.Prices.of(reply.Usage)
	return reply, nil
}

// fitted drops what another model wanted back, and gives this one the blanks that it wants in its place.
func (m *model) fitted(messages []Message) []Message {
	messages = slices.Clone(messages)
	for i := range messages {
		turn := &messages[i]
		if turn.Role != Assistant {
			continue
		}
		if turn.Calls = slices.Clone(turn.Calls); turn.From != "" && turn.From != m.identity() {
			turn.Reasoning, turn.Items = Reasoning{}, nil
			for j := range turn.Calls {
				turn.Calls[j].Extra = nil
			}
		}
		if turn.ReasoningContent == nil && (m.reasonsAlways.Load() || m.provider.wantsReasoning && len(turn.Calls) > 0) {
			turn.ReasoningContent = new(" ")
		}
		if len(turn.Calls) > 0 && turn.Calls[0].Extra == nil && m.provider.blankSignature != "" {
			turn.Calls[0].Extra = []byte(m.provider.blankSignature)
		}
	}
	return messages
}

func (m *model) api(client openai.HTTPDoer) *openai.Client {
	config := openai.DefaultConfig(m.APIKey)
	config.BaseURL, config.HTTPClient, config.EmptyMessagesLimit = m.BaseURL, client, maxKeepAlives
	return openai.NewClientWithConfig(config)
}

// withHeaders is the HTTP client of a call that is no completion.
type withHeaders struct{ *model }

func (w withHeaders) Do(req *http.Request) (*http.Response, error) {
	for name, value := range w.Headers {
		req.Header.Set(name, value)
	}
	return w.http.Do(req)
}

// builder makes a reply of a stream's events, or of one whole body.
type builder interface {
	add(event []byte) error
	finish() (Reply, error)
}

type eventStream interface {
	RecvRaw() ([]byte, error)
	Close() error
}

// receive makes one of an API's two calls, and reads the raw reply, because go-openai's
// types drop the fields that providers want back, and an error that comes inside a 200.
func receive[Wire, Whole any, Stream eventStream](ctx context.Context, x *exchange, wire Wire, b builder,
	plain func(context.Context, Wire) (Whole, error), streamed func(context.Context, Wire) (Stream, error),
) (Reply, error) {
	if x.model.Stream {
		stream, err := streamed(ctx, wire)
		if err != nil {
			return Reply{}, err
		}
		defer stream.Close()
		if err := readEvents(x, stream, b); err != nil {
			return Reply{}, err
		}
	} else if _, err := plain(ctx, wire); x.whole == nil {
		return Reply{}, err
	}
	if err := b.add(x.whole); err != nil {
		return Reply{}, err
	}
	return b.finish()
}

// readEvents reads none if the reply came whole after all.
func readEvents(x *exchange, stream eventStream, b builder) error {
	for x.whole == nil {
		event, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = b.add(event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *model) chatCompletion(ctx context.Context, x *exchange, req Request) (_ Reply, err error) {
	head := openai.ChatCompletionRequest{Model: m.Name, Stream: m.Stream}
	if m.Stream {
		head.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	if x.body, err = json.Marshal(wireRequest(head, req)); err != nil {
		return Reply{}, err
	}
	api := m.api(x)
	return receive(ctx, x, head, &assembly{}, api.CreateChatCompletion, api.CreateChatCompletionStream)
}
