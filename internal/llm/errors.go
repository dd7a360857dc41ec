package llm

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	openai "github.com/sashabaranov/go-openai"

	"reins/internal/clip"
)

var (
	errStalled  = errors.New("the model went silent; raise timeout_seconds if it is only slow")
	errBrokeOff = errors.New("the reply broke off before its end")
	errEndless  = errors.New("the reply did not end within the size limit")
	errFiltered = errors.New("the provider's content filter stopped the reply")
)

// Kind is a class of failure.
type Kind string

// The kinds of failure. Only Outage and RateLimit are retried.
const (
	Outage    Kind = "outage"
	RateLimit Kind = "rate_limit"
	NoBalance Kind = "no_balance"
	BadKey    Kind = "bad_key"
	NoModel   Kind = "no_model" // the provider has none of that name
	Filtered  Kind = "filtered" // by the provider's content filter
	Overflow  Kind = "overflow" // the conversation is too long for the model
	Refused   Kind = "refused"  // this request will not be served as it is
)

func (k Kind) passes() bool { return k == Outage || k == RateLimit }

// IsAboutTheRequest reports whether the model would serve another request.
func (k Kind) IsAboutTheRequest() bool { return k == Overflow || k == Filtered || k == Refused }

// Error is a failed call. Its text is for the operator, never for a chat.
type Error struct {
	Kind        Kind
	model, text string
	wait        *backoff.RetryAfterError
}

func (e *Error) Error() string { return e.text }

// Unwrap hands the provider's Retry-After to the retry loop.
func (e *Error) Unwrap() error {
	if e.wait == nil {
		return nil
	}
	return e.wait
}

func classify(err error, x *exchange, endpoint Endpoint) *Error {
	var errorType string
	if api, ok := errors.AsType[*openai.APIError](err); ok {
		if code, _ := api.Code.(int); x.status == http.StatusOK && http.StatusText(code) != "" {
			x.status = code // an error inside a 200 carries its own status
		}
		errorType = api.Type
	}
	text := describe(err, x.status)
	kind := kindOf(err, x, strings.ReplaceAll(strings.ToLower(text+" "+errorType), "balancer", "")) // a load balancer holds no money
	if len(endpoint.APIKey) >= 8 {                                                                  // providers quote a bad key; a shorter one is a placeholder
		text = strings.ReplaceAll(text, endpoint.APIKey, "[key]")
	}
	return &Error{Kind: kind, model: endpoint.Name, text: "model " + endpoint.Name + ": " + clip.Line(text, 600), wait: retryAfter(x.retryAfter)}
}

// describe gives the provider's own words, without go-openai's remarks on parsing them.
func describe(err error, status int) string {
	text := err.Error()
	if raw, ok := errors.AsType[*openai.RequestError](err); ok {
		text = string(raw.Body)
	} else if api, ok := errors.AsType[*openai.APIError](err); ok {
		if text = api.Message; api.Code != nil {
			text += fmt.Sprintf(" (%v)", api.Code)
		}
	}
	switch {
	case status == http.StatusNotFound:
		return "HTTP 404; check the model's name, and base_url, which usually ends in /v1: " + text
	case status >= http.StatusBadRequest:
		return strings.TrimSuffix(fmt.Sprintf("HTTP %d %s: %s", status, http.StatusText(status), text), ": ")
	}
	return text
}

// kindOf rules out money and rate first, since their wordings also speak of tokens and limits.
func kindOf(err error, x *exchange, text string) Kind {
	failed, status := x.status != 0 && !errors.Is(err, errStalled), x.status
	switch {
	case errors.Is(err, errFiltered):
		return Filtered
	case !x.sent || errors.Is(err, errEndless):
		return Refused
	case status == http.StatusPaymentRequired || failed && status < 500 && saysAny(text,
		"insufficient_quota", "insufficient_user_quota", "arrearage", "balance", "余额", "exceeded_current_quota", "key limit exceeded"):
		return NoBalance
	case status == http.StatusTooManyRequests || failed && saysAny(text, "rate limit", "rate_limit"):
		return RateLimit
	case status == http.StatusUnauthorized || status/100 == 4 && saysAny(text, "api key not valid", "api_key_invalid", "invalid_api_key",
		"unsupported_country", "location is not supported"):
		return BadKey
	case status == http.StatusRequestEntityTooLarge || failed && saysAny(text, "context_length_exceeded", "context length", "context size", "context window",
		"prompt is too long", "prompt too long", "input is too long", "token limit", "range of input length", "input token count", "prompt exceeds max length", "(1261)"):
		return Overflow
	case failed && saysAny(text, "content exists risk", "data_inspection_failed", "inappropriate content", "considered high risk", "(1301)", "moderation", "content_filter"):
		return Filtered
	case status == http.StatusNotFound || status/100 == 4 && saysAny(text, "model_not_found", "model not exist", "not a valid model", "模型不存在"):
		return NoModel
	case status/100 == 4 && status != http.StatusRequestTimeout:
		return Refused
	}
	return Outage
}

func saysAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// KindOf counts any other error, such as a task running out of time, as an outage. Nil has no kind.
func KindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	} else if err == nil {
		return ""
	}
	return Outage
}

// retryAfter reads the header in both its forms: seconds, and a date.
func retryAfter(header string) *backoff.RetryAfterError {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
		return &backoff.RetryAfterError{Duration: time.Duration(min(seconds, 1e6) * float64(time.Second))}
	}
	if at, err := http.ParseTime(header); err == nil {
		return &backoff.RetryAfterError{Duration: max(0, time.Until(at))}
	}
	return nil
}
