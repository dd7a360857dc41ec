package configs

import (
	"slices"
	"strings"
	"time"
)

// Alerts is how the owner hears that a channel is down.
type Alerts struct {
	WebhookURL    string        // for when no other channel can reach them
	WebhookFormat string        // "slack", "wecom" or "feishu"
	After         time.Duration // an outage shorter than this is not told
}

func readAlerts(t table) Alerts {
	a := Alerts{
		WebhookURL: t.address("webhook_url", "", "https", "http"), WebhookFormat: strings.ToLower(t.text("webhook_format", "slack")),
		After: t.seconds("after_seconds", time.Minute),
	}
	if !slices.Contains([]string{"slack", "wecom", "feishu"}, a.WebhookFormat) {
		t.refuse("webhook_format", `must be "slack", "wecom" (which DingTalk takes too) or "feishu"`)
	}
	return a
}
