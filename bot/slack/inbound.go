package slack

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"reins/bot/slack/mrkdwn"
	"reins/internal/chat"
)

const slackbot = "USLACKBOT" // posts reminders and canned replies with no bot_id

// post is what the two kinds of event have in common. One mention arrives as
// both, in either order, so both must give the same message.
type post struct {
	channel, user, botID, ts, threadTS, text string
	direct                                   bool
	shared                                   []slack.Attachment // forwarded messages
	files                                    []slack.File
	change                                   chat.Change
}

func postOf(event any) (post, bool) {
	switch e := event.(type) {
	case *slackevents.MessageEvent:
		if e.SubType == "message_changed" || e.SubType == "message_deleted" {
			return changeOf(e)
		}
		p := post{channel: e.Channel, user: e.User, botID: e.BotID, ts: e.TimeStamp, threadTS: e.ThreadTimeStamp, text: e.Text, direct: e.ChannelType == "im"}
		if e.Message != nil {
			p.files, p.shared = e.Message.Files, e.Message.Attachments
		}
		return p, slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message"}, e.SubType)
	case *slackevents.AppMentionEvent:
		p := post{channel: e.Channel, user: e.User, botID: e.BotID, ts: e.TimeStamp, threadTS: e.ThreadTimeStamp, text: e.Text, files: e.Files, shared: e.Attachments}
		return p, !strings.HasPrefix(e.Channel, "D") // a DM must come by the way that vets its sender
	}
	return post{}, false
}

func changeOf(e *slackevents.MessageEvent) (post, bool) {
	now, before := e.Message, e.PreviousMessage
	switch {
	case e.SubType == "message_deleted":
		return post{channel: e.Channel, ts: e.DeletedTimeStamp, direct: e.ChannelType == "im", change: chat.Deleted}, true
	case now == nil:
		return post{}, false
	case now.SubType == "tombstone": // what deleting leaves of a message that has replies
		return post{channel: e.Channel, ts: now.Timestamp, direct: e.ChannelType == "im", change: chat.Deleted}, true
	}
	onlyUnfurled := before != nil && before.Text == now.Text && len(before.Files) == len(now.Files)
	return post{
		channel: e.Channel, user: now.User, botID: now.BotID, ts: now.Timestamp, threadTS: now.ThreadTimestamp, text: now.Text,
		direct: e.ChannelType == "im", shared: now.Attachments, files: now.Files, change: chat.Edited,
	}, !onlyUnfurled
}

// message returns what a person said, or false for any other event.
func (l *listener) message(event any) (chat.Message, bool) {
	p, ok := postOf(event)
	byPerson := p.botID == "" && p.user != "" && p.user != l.self.UserID && p.user != slackbot
	allowed := p.direct || len(l.settings.AllowedGroups) == 0 || slices.Contains(l.settings.AllowedGroups, p.channel)
	if !ok || !byPerson && p.change != chat.Deleted || !allowed || p.ts == "" {
		return chat.Message{}, false
	}
	text, audience := withoutMention(p.text, l.self.UserID)
	text = mrkdwn.Plain(text)
	var items []chat.Item
	for _, shared := range p.shared {
		if shared.Text != "" {
			items = append(items, chat.Item{Kind: chat.Forward, Title: mrkdwn.Plain(shared.Text)})
		}
	}
	for _, file := range p.files { // fetching them would take the scope files:read
		items = append(items, chat.Item{Kind: chat.File, Title: file.Name})
	}
	m := chat.Message{
		Chat: chat.NewID(Name, p.channel), Direct: p.direct, Key: p.ts, Thread: cmp.Or(p.threadTS, p.ts),
		Sender: chat.UserID(p.user), SenderName: p.user, Audience: audience, Text: strings.TrimSpace(text), Time: timeOf(p.ts),
		Change: p.change, Items: items,
	}
	if p.direct {
		m.Thread = p.threadTS // a DM is answered in line
	}
	return m, true
}

// withoutMention drops a leading mention of the bot, and spells out any other.
func withoutMention(text, self string) (string, chat.Audience) {
	var rest strings.Builder
	audience := chat.ToAnyone
	if strings.Contains(text, "<@") || strings.Contains(text, "<!") && !strings.Contains(text, "<!date^") {
		audience = chat.ToSomeoneElse
	}
	for {
		before, tail, found := strings.Cut(text, "<@")
		rest.WriteString(before)
		if !found {
			return rest.String(), audience
		}
		inside, after, closed := strings.Cut(tail, ">")
		if user, _, _ := strings.Cut(inside, "|"); !closed || user != self {
			rest.WriteString("<@")
			text = tail
			continue
		}
		if strings.TrimSpace(rest.String()) != "" {
			rest.WriteString("@reins")
		}
		text, audience = after, chat.ToBot
	}
}

func timeOf(ts string) time.Time {
	whole, _, _ := strings.Cut(ts, ".")
	seconds, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return time.Now()
	}
	return time.Unix(seconds, 0)
}
