package llm

import (
	"context"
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
)

// Endpoint is one model at one provider.
type Endpoint struct {
	BaseURL, APIKey, Name string
	Stream                bool
	Timeout               time.Duration // the longest silence within one call
	Prices                Prices
}

// Client calls one model. It is safe for concurrent use.
type Client struct {
	endpoint Endpoint
	http     *http.Client
	log      *slog.Logger

	// Set once the provider has refused an assistant's turn without reasoning.
	wantsReasoning atomic.Bool
}

// New returns a client. It makes no call.
func New(endpoint Endpoint, httpClient *http.Client, log *slog.Logger) *Client {
	return &Client{endpoint: endpoint, http: httpClient, log: log}
}

// Complete asks for the next turn, and retries what may pass. Its error is an
// *Error, or the context's cause.
func (c *Client) Complete(ctx context.Context, req Request) (Reply, error) {
	waits := &backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 2, RandomizationFactor: 0.2, MaxInterval: time.Minute}
	reply, err := backoff.Retry(ctx, func() (Reply, error) { return c.try(ctx, req) },
		backoff.WithBackOff(waits), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(retryWindow),
		backoff.WithNotify(func(err error, wait time.Duration) {
			c.log.Warn("a model call failed; retrying", "model", c.endpoint.Name, "in", wait.Round(time.Millisecond), "err", err)
		}))
	if err != nil && ctx.Err() != nil {
		return Reply{}, context.Cause(ctx)
	}
	return reply, err
}

func (c *Client) try(ctx context.Context, req Request) (Reply, error) {
	if c.wantsReasoning.Load() {
		req.Messages = withReasoning(req.Messages)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	x := &exchange{client: c.http, messages: req.Messages, patience: c.endpoint.Timeout, abandon: func() { cancel(nil) }}
	x.watchdog = time.AfterFunc(x.patience, func() { cancel(errStalled) })
	defer x.watchdog.Stop()

	reply, err := c.call(ctx, x, wireRequest(c.endpoint.Name, req))
	if err == nil {
		if reply.Usage.Tokens() <= 0 {
			reply.Usage = estimate(req, reply.Message)
		}
		reply.Usage.Model, reply.Usage.Cost = c.endpoint.Name, c.endpoint.Prices.of(reply.Usage)
		return reply, nil
	}
	if errors.Is(context.Cause(ctx), errStalled) {
		err = errStalled
	}
	failure := classify(err, x, c.endpoint)
	if failure.Kind == Refused && strings.Contains(failure.text, "reasoning_content") && slices.ContainsFunc(req.Messages, lacksReasoning) {
		c.wantsReasoning.Store(true)
		failure.wait = &backoff.RetryAfterError{}
		return Reply{}, failure
	}
	if !failure.Kind.passes() {
		return Reply{}, backoff.Permanent(failure)
	}
	return Reply{}, failure
}

// call reads the raw reply itself, because go-openai's types drop the fields
// that providers want back, and an error that comes inside a 200.
func (c *Client) call(ctx context.Context, x *exchange, req openai.ChatCompletionRequest) (Reply, error) {
	config := openai.DefaultConfig(c.endpoint.APIKey)
	config.BaseURL, config.HTTPClient, config.EmptyMessagesLimit = c.endpoint.BaseURL, x, maxKeepAlives
	api := openai.NewClientWithConfig(config)

	if !c.endpoint.Stream {
		_, err := api.CreateChatCompletion(ctx, req)
		if x.whole == nil {
			return Reply{}, err
		}
		return readWhole(x.whole)
	}
	req.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	x.wantsStream = true
	stream, err := api.CreateChatCompletionStream(ctx, req)
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()
	if x.whole != nil {
		return readWhole(x.whole)
	}
	var a assembly
	for {
		event, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) {
			return a.finish()
		}
		if err == nil {
			err = a.add(event)
		}
		if err != nil {
			return Reply{}, err
		}
	}
}
