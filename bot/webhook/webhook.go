// Package webhook is the channel of last resort: it posts alerts to one address,
// and receives nothing. It would rather post twice than not at all.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"reins/bot"
	"reins/bot/render"
	"reins/configs"
	"reins/internal/chat"
)

// Chat is the webhook, as a place to post letters.
const Chat chat.ID = "webhook:owner"

// Channel is a bot.Channel.
type Channel struct {
	Settings configs.Alerts
	Client   *http.Client
}

// Name implements bot.Channel.
func (Channel) Name() string { return Chat.Channel() }

// Traits implements bot.Channel. WeCom's and DingTalk's webhooks take 20 posts a minute.
func (Channel) Traits() bot.Traits {
	return bot.Traits{ChatPace: []bot.Rate{bot.AtMost(20, time.Minute)}}
}

// Run implements bot.Channel.
func (Channel) Run(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// Render implements bot.Channel.
func (Channel) Render(markdown string) []string {
	return render.Plain(markdown, render.Limit{Most: 2000, Unit: render.Bytes})
}

// Send implements bot.Channel.
func (c Channel) Send(ctx context.Context, part bot.Part) error {
	body, err := json.Marshal(c.payload(part.Text))
	if err != nil {
		return &bot.RefusedError{Err: err}
	}
	if err := c.post(ctx, body); err != nil {
		if call, ok := errors.AsType[*url.Error](err); ok {
			err = call.Err // without the address, which is a secret
		}
		return &bot.NotSentError{Err: fmt.Errorf("posting to alerts.webhook_url: %w", err)}
	}
	return nil
}

func (c Channel) payload(text string) any {
	type object = map[string]any
	text = strings.ReplaceAll(text, "<", "‹") // each of these platforms reads a ping between < and >
	switch c.Settings.WebhookFormat {
	case "wecom":
		return object{"msgtype": "text", "text": object{"content": text}}
	case "feishu":
		return object{"msg_type": "text", "content": object{"text": text}}
	}
	return object{"text": text}
}

func (c Channel) post(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Settings.WebhookURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.Client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // only read from
	if response.StatusCode/100 != 2 {
		return errors.New(response.Status)
	}
	// WeCom and Feishu put a refusal inside a 200. Others' replies need not be JSON.
	var reply struct{ Errcode, Code int }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&reply)
	if code := cmp.Or(reply.Errcode, reply.Code); code != 0 && c.Settings.WebhookFormat != "slack" {
		return fmt.Errorf("it answered with the error code %d; check alerts.webhook_format", code)
	}
	return nil
}
