package slack

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"reins/bot"
	"reins/bot/render"
	"reins/bot/slack/mrkdwn"
)

const replyEvent = "reins_reply" // the type of the metadata by which a post is found again

// Render implements bot.Channel.
func (c *Channel) Render(markdown string) []string { return render.Numbered(mrkdwn.Render(markdown)) }

// Traits implements bot.Channel. Slack takes one post a second in a channel, and
// short bursts. An answer stands in its own thread, so only a very long one is shortened.
func (c *Channel) Traits() bot.Traits {
	return bot.Traits{Plural: true, Brief: 1800, ChatPace: []bot.Rate{{Every: time.Second, Burst: 5}}}
}

// Send implements bot.Channel.
func (c *Channel) Send(ctx context.Context, part bot.Part) error {
	mention := ""
	if part.Addressee != "" {
		mention = "<@" + string(part.Addressee) + "> "
	}
	send := c.sendText
	if part.File != nil {
		send = c.upload
	}
	err := send(ctx, part, mention)
	c.noteRefusal(ctx, part.Chat.Address(), err)
	return err
}

// sendText sends the text alone if Slack refuses the blocks.
func (c *Channel) sendText(ctx context.Context, part bot.Part, mention string) error {
	blocks, err := c.blocksOf(ctx, part, mention)
	if err != nil {
		return &bot.NotSentError{Err: err}
	}
	if len(blocks) > 0 {
		_, err := c.post(ctx, part, mention, slack.MsgOptionBlocks(blocks...))
		if code := codeOf(err); !strings.Contains(code, "blocks") && code != "msg_too_long" && code != "invalid_arguments" {
			return err
		}
		c.log.Debug("Slack refused a message's blocks; sending its text", "err", err)
	}
	_, err = c.post(ctx, part, mention)
	return err
}

func (c *Channel) post(ctx context.Context, part bot.Part, mention string, more ...slack.MsgOption) (ts string, err error) {
	ctx, classify := traced(ctx)
	_, ts, err = c.api.PostMessageContext(ctx, part.Chat.Address(), append(more,
		slack.MsgOptionText(mention+part.Text, false), slack.MsgOptionTS(part.Thread),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
		slack.MsgOptionMetadata(slack.SlackMetadata{EventType: replyEvent, EventPayload: map[string]any{"id": part.Key}}))...)
	return ts, classify(err)
}

// traced gives a classify that knows whether a call ever had a connection.
func traced(ctx context.Context) (context.Context, func(error) error) {
	ctx, connected := bot.Traced(ctx)
	return ctx, func(err error) error {
		if err != nil && !connected.Load() {
			return &bot.NotSentError{Err: err}
		}
		return classify(err)
	}
}

// classify says what a Web API error means for delivery. What it leaves as it
// is may have had its effect.
func classify(err error) error {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return &bot.NotSentError{Err: err, RetryAfter: limited.RetryAfter}
	}
	refusal, ok := errors.AsType[slack.SlackErrorResponse](err)
	if !ok {
		return err
	}
	switch refusal.Err {
	case "ratelimited", "rate_limited",
		"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive": // a new token mends these
		return &bot.NotSentError{Err: err}
	}
	if isPassing(refusal.Err) {
		return err
	}
	return &bot.RefusedError{Err: err}
}

// isPassing reports whether an error code is trouble on Slack's side.
func isPassing(code string) bool {
	return slices.Contains([]string{"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited"}, code)
}
