package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

// Webhook takes posts in the format of Slack's incoming webhooks.
type Webhook struct {
	URL string

	watched
	texts []string
}

// StartWebhook serves a webhook until the test ends.
func StartWebhook(t testing.TB) *Webhook {
	h := &Webhook{watched: watched{t: t}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var post struct{ Text string }
		if err := json.NewDecoder(r.Body).Decode(&post); err != nil {
			http.Error(w, "invalid_payload", http.StatusBadRequest)
			return
		}
		h.update(func() { h.texts = append(h.texts, post.Text) })
	}))
	t.Cleanup(server.Close)
	h.URL = server.URL + "/hook"
	return h
}

// Texts waits for at least n posts, and returns all so far.
func (h *Webhook) Texts(n int) (texts []string) {
	h.t.Helper()
	h.await(fmt.Sprintf("%d posts to the webhook", n), func() bool {
		texts = slices.Clip(h.texts)
		return len(texts) >= n
	})
	return texts
}
