package configs

import (
	"net/url"
	"slices"
	"strings"
	"time"
)

// Channels are the channels besides Slack, and how the owner hears of their trouble.
type Channels struct {
	WeChat WeChat
	WeCom  WeCom
	ILink  ILink
	Alerts Alerts
}

// WeChat is a personal account, over the unofficial web protocol.
type WeChat struct {
	Enabled bool
	BaseURL string // if set, it gets every request, with the real host in the Host header
	// SendsPerMinute is for all chats together.
	SendsPerMinute int
}

// WeCom is a WeCom AI bot.
type WeCom struct {
	BotID, Secret string
	Owner         string // a userid; empty if the owner pairs by code
	Name          string // as it stands in a mention; empty if not known
	URL           string // of the long connection
}

// Configured reports whether there is a bot to connect as.
func (w WeCom) Configured() bool { return w.BotID != "" && w.Secret != "" }

// ILink is WeChat's official DM.
type ILink struct {
	Enabled         bool
	BaseURL, CDNURL string // without a trailing slash
}

// Alerts is how the owner hears that a channel is down.
type Alerts struct {
	WebhookURL    string        // for when no other channel can reach them
	WebhookFormat string        // "slack", "wecom" or "feishu"
	After         time.Duration // an outage shorter than this is not told
}

func readChannels(r *reader, needed bool) Channels {
	wechat, ilink := r.table("wechat", needed), r.table("ilink", needed)
	return Channels{
		WeChat: WeChat{Enabled: wechat.flag("enabled", false), BaseURL: wechat.baseURL("base_url", ""), SendsPerMinute: wechat.count("sends_per_minute", 20)},
		WeCom:  readWeCom(r.table("wecom", needed)),
		ILink: ILink{
			Enabled: ilink.flag("enabled", false),
			BaseURL: ilink.baseURL("base_url", "https://ilinkai.weixin.qq.com"),
			CDNURL:  ilink.baseURL("cdn_url", "https://novac2c.cdn.weixin.qq.com/c2c"),
		},
		Alerts: readAlerts(r.table("alerts", needed)),
	}
}

func readWeCom(t table) WeCom {
	w := WeCom{
		BotID: t.text("bot_id", ""), Secret: t.text("secret", ""), Owner: t.text("owner", ""),
		Name: strings.TrimPrefix(t.text("name", ""), "@"),
		URL:  t.address("url", "wss://openws.work.weixin.qq.com", "wss", "ws"),
	}
	for _, required := range [][2]string{{"bot_id", w.BotID}, {"secret", w.Secret}} {
		if t.needed && t.filled && required[1] == "" {
			t.refuse(required[0], "is missing; the bot's page in WeCom shows it, under the long connection")
		}
	}
	return w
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

// address returns a whole address, query and all, with one of the schemes.
func (t table) address(name, fallback string, schemes ...string) string {
	address := t.text(name, fallback)
	if address == "" {
		return fallback
	}
	if parsed, err := url.Parse(address); err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme) {
		t.refuse(name, "must be an address that starts with %s://", strings.Join(schemes, ":// or "))
	}
	return address
}

// secrets counts a webhook's address, since whoever has it can post.
func (c Channels) secrets() []string { return []string{c.WeCom.Secret, c.Alerts.WebhookURL} }

// routes says where each secret goes, so that the owner is told when a change would send it elsewhere.
func (c Channels) routes() []Route {
	return []Route{
		{"wecom", c.WeCom.URL, c.WeCom.Secret}, {"alerts", c.Alerts.WebhookURL, ""},
		{"wechat", c.WeChat.BaseURL, "login"}, {"ilink", c.ILink.BaseURL, "login"}, {"ilink", c.ILink.CDNURL, ""},
	}
}
