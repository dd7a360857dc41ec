package slack

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"reins/bot"
	"reins/configs"
	"reins/internal/chat"
	"reins/internal/lazy"
)

const (
	longestSection  = 3000 // characters
	longestMarkdown = 12_000
	mostButtonRows  = 20
	buttonState     = "buttons/"
)

var (
	tableRule = lazy.Regexp(`(?m)^[ |:-]*(- *:? *\||\| *:?-)[ |:-]*$`)
	// A plain link's label cannot pass for another address.
	plainLink = lazy.Regexp(`\[[\pL\pN '-]+\]\(https?://[\w./?=%#~+-]+\)`)
	active    = lazy.Regexp(`[<@\\]|&#?\w+;|!\[|\][(:]`)
)

// needsMarkdown reports whether a text has a table, which only Slack's own reader
// of Markdown can draw, and nothing of which any reader could make a ping or an image.
func needsMarkdown(text string) bool {
	return strings.Contains(text, "|") && utf8.RuneCountInString(text) <= longestMarkdown && tableRule().MatchString(text) &&
		!strings.Contains(text, "![") && !active().MatchString(plainLink().ReplaceAllString(text, " "))
}

// section is verbatim, or Slack would make a ping of a bare @here.
func section(text string) slack.Block {
	return slack.NewSectionBlock(slack.NewTextBlockObject(slack.MarkdownType, text, false, true), nil, nil)
}

// blocksOf returns none for a part that its text shows as well.
func (c *Channel) blocksOf(ctx context.Context, part bot.Part, mention string) (blocks []slack.Block, err error) {
	if n := len(part.Approvals); n > 0 && n <= mostButtonRows && utf8.RuneCountInString(mention+part.Text) <= longestSection {
		return c.withButtons(ctx, part, section(mention+part.Text))
	}
	if !needsMarkdown(part.Markdown) {
		return nil, nil
	}
	if mention != "" {
		blocks = append(blocks, section(mention))
	}
	return append(blocks, slack.NewMarkdownBlock("", part.Markdown)), nil
}

// withButtons puts each pair on record first. A button that is not on record does
// nothing, so one from before a reset cannot decide a new request of the same number.
func (c *Channel) withButtons(ctx context.Context, part bot.Part, text slack.Block) ([]slack.Block, error) {
	blocks, state := []slack.Block{text}, bot.State{}
	p := configs.PhrasesIn(chat.English)
	if chinese := configs.PhrasesIn(chat.Chinese); strings.Contains(part.Text, fmt.Sprint(chinese.Slack.Approve, " ", part.Approvals[0])) {
		p = chinese
	}
	for _, number := range part.Approvals {
		row := fmt.Sprint(part.Key, "/", number)
		button := func(name, label string, style slack.Style) slack.BlockElement {
			label = fmt.Sprint(label, " ", number)
			state[buttonState+row+"/"+name] = []byte(strings.ToLower(label))
			return slack.NewButtonBlockElement(name, row, slack.NewTextBlockObject(slack.PlainTextType, label, false, false)).WithStyle(style)
		}
		blocks = append(blocks, slack.NewActionBlock(row, button("approve", p.Slack.Approve, slack.StylePrimary), button("deny", p.Slack.Deny, slack.StyleDanger)))
	}
	return blocks, c.host.Commit(ctx, bot.Batch{State: state})
}

func (l *listener) click(ctx context.Context, event socketmode.Event) {
	click, _ := event.Data.(slack.InteractionCallback)
	row, err := l.settle(ctx, &click)
	if err != nil {
		l.log.Error("a click was not stored; press the button again", "err", err)
		return
	}
	if l.ack(event.Request.EnvelopeID); row != "" {
		l.errands.Go(func() { l.removeButtons(ctx, &click, row) })
	}
}

// settle gives the command of the owner's first click on a pair, and returns the pair, which is then spent.
func (l *listener) settle(ctx context.Context, click *slack.InteractionCallback) (row string, _ error) {
	if len(click.ActionCallback.BlockActions) != 1 {
		return "", nil
	}
	action, in, user := click.ActionCallback.BlockActions[0], chat.NewID(Name, click.Channel.ID), chat.UserID(click.User.ID)
	owner, found, err := l.host.Owner(ctx)
	if err != nil {
		return "", err
	}
	if !found || owner.Account != chat.AccountOf(in, user) {
		l.log.Warn("ignoring a click by someone who is not the owner", "user", user)
		return "", nil
	}
	prefix := buttonState + action.Value + "/"
	pair, err := l.host.Load(ctx, prefix)
	command := string(pair[prefix+action.ActionID])
	if err != nil || command == "" {
		return action.Value, err
	}
	for key := range pair {
		pair[key] = nil
	}
	return action.Value, l.host.Commit(ctx, bot.Batch{State: pair, Messages: []chat.Message{{
		Chat: in, Direct: strings.HasPrefix(click.Channel.ID, "D"), Key: "click/" + action.Value, Thread: click.Message.ThreadTimestamp,
		Sender: user, SenderName: string(user), Audience: chat.ToBot, Text: command, Time: timeOf(action.ActionTs),
	}}})
}

func (l *listener) removeButtons(ctx context.Context, click *slack.InteractionCallback, row string) {
	rest := slices.DeleteFunc(click.Message.Blocks.BlockSet, func(block slack.Block) bool { return block.ID() == row })
	_ = l.insist(ctx, method{"chat.update", 40}, func(ctx context.Context) error { // buttons that stay do nothing
		return l.update(ctx, click.Channel.ID, click.Container.MessageTs, click.Message.Text, slack.MsgOptionBlocks(rest...))
	})
}

func (c *Channel) update(ctx context.Context, channel, ts, text string, more ...slack.MsgOption) error {
	_, _, _, err := c.api.UpdateMessageContext(ctx, channel, ts, append(more, slack.MsgOptionText(text, false), slack.MsgOptionParse(false),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())...)
	return err
}
