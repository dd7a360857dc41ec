package slack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"reins/bot/slack/mrkdwn"
	"reins/configs"
	"reins/internal/chat"
)

const (
	slackbot    = "USLACKBOT" // posts reminders and canned replies with no bot_id
	unknownTeam = "unknown"   // of someone whom Slack will not name, who then counts as an outsider
)

// post is what the two kinds of event have in common. One mention arrives as
// both, in either order, so both must give the same message.
type post struct {
	channel, user, botID, ts, threadTS, text string
	team, botName                            string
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
		p := post{channel: e.Channel, user: e.User, team: e.UserTeam, botID: e.BotID, ts: e.TimeStamp, threadTS: e.ThreadTimeStamp, text: e.Text, direct: e.ChannelType == "im"}
		if e.Message != nil {
			p.files, p.shared, p.team = e.Message.Files, e.Message.Attachments, cmp.Or(p.team, e.Message.Team)
		}
		return p, isSaid(e.SubType)
	case *slackevents.AppMentionEvent:
		p := post{channel: e.Channel, user: e.User, team: e.UserTeam, botID: e.BotID, ts: e.TimeStamp, threadTS: e.ThreadTimeStamp, text: e.Text, files: e.Files, shared: e.Attachments}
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
	onlyUnfurled := before != nil && before.Text == now.Text && len(withoutDeleted(before.Files)) == len(withoutDeleted(now.Files))
	p := postIn(e.Channel, now)
	p.change = chat.Edited
	return p, !onlyUnfurled
}

// postIn reads a message of a channel's history.
func postIn(channel string, m *slack.Msg) post {
	p := post{
		channel: channel, user: m.User, team: m.Team, botID: m.BotID, botName: m.Username, ts: m.Timestamp, threadTS: m.ThreadTimestamp, text: m.Text,
		direct: strings.HasPrefix(channel, "D"), shared: m.Attachments, files: withoutDeleted(m.Files),
	}
	if m.BotProfile != nil {
		p.botName = cmp.Or(p.botName, m.BotProfile.Name)
	}
	return p
}

// withoutDeleted drops the stubs that Slack leaves in a message when a file is deleted.
func withoutDeleted(files []slack.File) []slack.File {
	return slices.DeleteFunc(slices.Clone(files), func(f slack.File) bool { return f.Mode == "tombstone" })
}

// isSaid tells what somebody wrote from Slack's own notes, such as who has joined.
func isSaid(subtype string) bool {
	return slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message", "bot_message"}, subtype)
}

func (c *Channel) serves(channel string, direct bool) bool {
	return direct || len(c.settings.AllowedGroups) == 0 || slices.Contains(c.settings.AllowedGroups, channel)
}

func (c *Channel) byPerson(p post) bool {
	return p.botID == "" && p.user != "" && p.user != c.identity().UserID && p.user != slackbot
}

// wants reports whether a person said this in a place that is served.
func (c *Channel) wants(p post) bool {
	return p.ts != "" && c.serves(p.channel, p.direct) && (c.byPerson(p) || p.change == chat.Deleted)
}

// isUnplaced reports whether this is a mention that may be an outsider's, for all
// that is known. Slack leaves the sender's team out of a message that has files.
func (c *Channel) isUnplaced(p post) bool {
	if p.direct || p.team != "" || c.settings.AnswerOutsiders || !c.names.get(p.channel).shared {
		return false
	}
	_, audience := withoutMention(p.text, c.identity().UserID)
	return audience == chat.ToBot && c.names.get(p.user).team == ""
}

// vetted makes mere talk of a mention by someone from another company, unless those are answered.
func (l *listener) vetted(ctx context.Context, p post) chat.Message {
	m, outsider := l.message(p)
	if !outsider || p.direct || l.settings.AnswerOutsiders || p.user == l.settings.Owner {
		return m
	}
	if m.Audience != chat.ToBot {
		m.Audience = chat.ToSomeoneElse
		return m
	}
	l.errands.Go(func() {
		l.tellOnce(ctx, []string{"outsider/" + p.channel}, func(words *configs.Phrases) string {
			return fmt.Sprintf(words.Slack.NoOutsider, l.names.label(p.channel))
		})
	})
	m.Audience = chat.Unserved
	return m
}

// message uses only the names that are already known.
func (c *Channel) message(p post) (m chat.Message, outsider bool) {
	in := chat.NewID(Name, p.channel)
	text, audience := withoutMention(p.text, c.identity().UserID)
	m = chat.Message{
		Chat: in, Direct: p.direct, Key: p.ts, Thread: cmp.Or(p.threadTS, p.ts), Sender: chat.UserID(cmp.Or(p.user, p.botID)),
		Audience: audience, Text: strings.TrimSpace(mrkdwn.Plain(c.names.labelled(text, in))), Time: timeOf(p.ts), Change: p.change,
	}
	for _, shared := range p.shared {
		if text := cmp.Or(shared.Text, shared.Fallback); text != "" {
			m.Items = append(m.Items, chat.Item{Kind: chat.Forward, Title: mrkdwn.Plain(text)})
		}
	}
	for i := range p.files {
		m.Items = append(m.Items, c.itemOf(&p.files[i]))
	}
	if p.direct {
		m.Thread = p.threadTS // a DM is answered in line
	} else if name := c.names.meet(p.channel, in).name; name != "" {
		m.ChatName = "#" + name
	}
	if !c.byPerson(p) {
		m.SenderName = cmp.Or(tidyName(p.botName), string(m.Sender)) + " (app)"
		return m, false
	}
	sender := c.names.meet(p.user, in)
	outsider = c.isOutsider(cmp.Or(p.team, sender.team), p.channel)
	if m.SenderName = p.user; sender.name != "" {
		m.SenderName = shownName(sender.name, outsider)
	}
	return m, outsider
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

// isTS reports whether a key is Slack's id for a message.
func isTS(key string) bool {
	return strings.Count(key, ".") == 1 && strings.Trim(key, "0123456789.") == ""
}

// tsAt is the id that a message would have at a time. Ids sort by time as text.
func tsAt(t time.Time) string { return fmt.Sprintf("%010d.%06d", t.Unix(), t.Nanosecond()/1000) }
