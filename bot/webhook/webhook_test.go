package webhook

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"reins/bot"
	"reins/configs"
)

func TestEachFormatAndItsRefusal(t *testing.T) {
	for format, want := range map[string]struct{ body, refusal string }{
		"slack":  {`{"text":"down ‹!here\u003e"}`, ""},
		"wecom":  {`{"msgtype":"text","text":{"content":"down ‹!here\u003e"}}`, `{"errcode":93000}`},
		"feishu": {`{"content":{"text":"down ‹!here\u003e"},"msg_type":"text"}`, `{"code":19001}`},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); string(body) != want.body {
				if want.refusal == "" {
					w.WriteHeader(http.StatusBadRequest)
				}
				_, _ = io.WriteString(w, want.refusal)
			}
		}))
		channel := Channel{Settings: configs.Alerts{WebhookURL: server.URL + "/key", WebhookFormat: format}, Client: server.Client()}
		if err := channel.Send(t.Context(), bot.Part{Text: "down <!here>"}); err != nil {
			t.Errorf("%s: %v", format, err)
		}
		if err := channel.Send(t.Context(), bot.Part{Text: "unexpected"}); err == nil {
			t.Errorf("%s: a refusal passed for a delivery", format)
		}
		server.Close()
		if err := channel.Send(t.Context(), bot.Part{}); err == nil || strings.Contains(fmt.Sprint(err), "/key") {
			t.Errorf("%s, with no server: %v", format, err)
		}
	}
}
