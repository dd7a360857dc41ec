package web

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"golang.org/x/time/rate"

	"reins/tasks/schedule"
)

const largestPayload = 256 << 10

// Deliverer stores a delivery's job, and returns its number.
type Deliverer func(ctx context.Context, hook schedule.Hook, id, payload string) (int64, error)

type webhook struct {
	schedule.Hook
	pace    *rate.Limiter
	deliver Deliverer
	log     *slog.Logger
}

// AddWebhooks serves each hook at POST /hooks/NAME.
func AddWebhooks(mux *http.ServeMux, hooks []schedule.Hook, deliver Deliverer, log *slog.Logger) {
	for _, hook := range hooks {
		mux.Handle("POST /hooks/"+hook.Name, webhook{hook, rate.NewLimiter(rate.Limit(hook.PerMinute)/60, hook.PerMinute), deliver, log})
	}
}

type answer struct {
	Task  int64  `json:"task,omitempty"`
	Error string `json:"error,omitempty"`
}

func (h webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body := h.take(w, r)
	w.Header().Set("Content-Type", "application/json")
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "60")
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the sender may have gone
}

func (h webhook) take(w http.ResponseWriter, r *http.Request) (int, answer) {
	payload, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestPayload))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return http.StatusRequestEntityTooLarge, answer{Error: fmt.Sprintf("a payload may have up to %d KB", largestPayload>>10)}
	case err != nil:
		return http.StatusBadRequest, answer{Error: "the payload did not arrive whole"}
	case !h.isAuthentic(r.Header, payload):
		return http.StatusUnauthorized, answer{Error: "send the webhook's secret as a bearer token, or sign the payload with it in X-Hub-Signature-256"}
	case !h.pace.Allow(): // after the secret, so that a stranger cannot use the rate up
		return h.tooOften()
	}
	id := cmp.Or(r.Header.Get("Idempotency-Key"), r.Header.Get("X-GitHub-Delivery"), r.Header.Get("X-Delivery-Id"), r.Header.Get("Webhook-Id"))
	task, err := h.deliver(r.Context(), h.Hook, id, string(payload))
	if err == nil {
		return http.StatusAccepted, answer{Task: task}
	} else if errors.Is(err, schedule.ErrTooOften) {
		return h.tooOften()
	}
	h.log.Warn("a webhook's delivery was refused", "webhook", h.Name, "err", err)
	if errors.Is(err, schedule.ErrNotNow) {
		return http.StatusServiceUnavailable, answer{Error: err.Error()}
	}
	return http.StatusServiceUnavailable, answer{Error: "it could not be stored; send it again"}
}

func (h webhook) tooOften() (int, answer) {
	return http.StatusTooManyRequests, answer{Error: fmt.Sprintf("this webhook takes %d deliveries a minute", h.PerMinute)}
}

func (h webhook) isAuthentic(header http.Header, payload []byte) bool {
	signature, _ := hex.DecodeString(strings.TrimPrefix(header.Get("X-Hub-Signature-256"), "sha256=")) // what is not hex matches nothing
	mac := hmac.New(sha256.New, []byte(h.Secret))
	mac.Write(payload)
	return HasBearer(header, h.Secret) || hmac.Equal(signature, mac.Sum(nil))
}
