package llm

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// API is a wire format.
type API string

// With neither, the model's name and the provider's answer decide.
const (
	ChatCompletions API = "chat"
	Responses       API = "responses"
)

// Endpoint is one model at one provider.
type Endpoint struct {
	Provider              string // a preset's name, or empty
	BaseURL, APIKey, Name string // the address has no trailing slash
	API                   API
	Stream                bool
	Timeout               time.Duration // the longest silence within one call
	Window                int64         // in tokens; 0 leaves it to the provider to object
	NoImages              bool
	Prices                Prices
	Headers               map[string]string
	ExtraBody             string // a JSON object
	Proxy                 string
}

// Host is the part of the address that is safe to show.
func (e Endpoint) Host() string { return hostOf(e.BaseURL) }

// ErrNoImages means that none of a client's models takes images.
var ErrNoImages = errors.New("no configured model takes images")

// Client calls the first of its models that can serve. It is safe for concurrent use.
type Client struct {
	models []*model
	hasty  bool
	passed func(context.Context, Failover)
}

// Failover is news that one model failed and another served in its place.
type Failover struct {
	From, To string
	Kind     Kind
}

// New returns a client of one model. It makes no call.
func New(endpoint Endpoint, httpClient *http.Client, log *slog.Logger) *Client {
	if proxy, err := url.Parse(endpoint.Proxy); endpoint.Proxy != "" && err == nil {
		transport, _ := cmp.Or(httpClient.Transport, http.DefaultTransport).(*http.Transport)
		transport = transport.Clone()
		transport.Proxy, httpClient = http.ProxyURL(proxy), &http.Client{Transport: transport}
	}
	return &Client{models: []*model{newModel(endpoint, httpClient, log)}}
}

// Or is c with fallbacks behind it. A model's breaker is shared by every client that has it.
func (c *Client) Or(fallbacks []*Client, passed func(context.Context, Failover)) *Client {
	chain := &Client{models: slices.Clone(c.models), passed: passed}
	for _, fallback := range fallbacks {
		chain.models = append(chain.models, fallback.models...)
	}
	return chain
}

// Hasty is c for someone who waits to hear whether it works: it hardly retries.
func (c *Client) Hasty() *Client { return &Client{models: c.models, hasty: true} }

// Offered lists the names of the models at the first model's address.
func (c *Client) Offered(ctx context.Context) (names []string, _ error) {
	m := c.models[0]
	list, err := m.api(withHeaders{m}).ListModels(ctx)
	for _, model := range list.Models {
		names = append(names, model.ID)
	}
	return names, err
}

// Window is that of the model that would serve now.
func (c *Client) Window() int64 {
	for _, m := range c.models {
		if !m.breaker.isOpen() {
			return m.Window
		}
	}
	return c.models[0].Window
}

// TakesImages reports whether any of the models may.
func (c *Client) TakesImages() bool {
	return slices.ContainsFunc(c.models, func(m *model) bool { return !m.blind.Load() })
}

// Complete asks for the next turn. Its error is the first model's *Error, ErrNoImages, or the context's cause.
func (c *Client) Complete(ctx context.Context, req Request) (Reply, error) {
	able := c.models
	if req.hasImage() {
		able = slices.DeleteFunc(slices.Clone(able), func(m *model) bool { return m.blind.Load() })
	}
	var failures []*Error
	for i, m := range able {
		hasReserve := slices.ContainsFunc(able[i+1:], func(next *model) bool { return !next.breaker.isOpen() })
		if hasReserve && !m.breaker.admits() {
			continue
		}
		reply, failure := m.complete(ctx, req, hasReserve || c.hasty)
		switch {
		case failure == nil:
			c.report(ctx, failures, m)
			return reply, nil
		case ctx.Err() != nil:
			return Reply{}, context.Cause(ctx)
		case failure.Kind == Overflow || failure.Kind == Filtered: // the caller has a remedy, and another provider has no need to see it
			return Reply{}, failure
		case !req.hasImage() || !m.blind.Load():
			failures = append(failures, failure)
		}
	}
	if len(failures) == 0 {
		return Reply{}, ErrNoImages
	}
	return Reply{}, failures[0]
}

func (c *Client) report(ctx context.Context, failures []*Error, served *model) {
	for _, failure := range failures {
		served.log.Warn("a fallback model served", "model", served.Name, "because", failure)
		if c.passed != nil {
			c.passed(ctx, Failover{From: failure.model, To: served.Name, Kind: failure.Kind})
		}
	}
}
