package wecom

import (
	"strings"
	"time"
	"unicode"

	"reins/internal/chat"
)

// mentionEnd is the space that a phone puts after a name picked from the list.
const mentionEnd = "\u2005"

// envelope is a callback's message without its content.
func envelope(body callback) (chat.Message, bool) {
	m := chat.Message{
		Chat: chat.NewID(Name, body.From.User), Direct: true, Key: body.ID,
		Sender: chat.UserID(body.From.User), SenderName: body.From.User, // WeCom gives no name
		Audience: chat.ToBot, Time: time.Now(), // nor any message that is not for the bot
	}
	if body.ChatType == "group" || body.ChatType != "single" && body.ChatID != "" {
		m.Chat, m.Direct = chat.NewID(Name, groupMark+body.ChatID), false
	}
	return m, body.ID != "" && body.From.User != "" && !strings.HasPrefix(body.From.User, groupMark) && (m.Direct || body.ChatID != "")
}

// message returns what a person said, or false if the callback holds nothing that is known.
func (c *Channel) message(body callback) (chat.Message, bool) {
	m, ok := envelope(body)
	m.Text, m.Items = c.read(body.content)
	if body.Quote != nil {
		m.Quote = &chat.Quote{}
		m.Quote.Text, m.Quote.Items = c.read(*body.Quote)
	}
	ok = ok && (m.Text != "" || m.Items != nil || m.Quote != nil)
	if !m.Direct {
		m.Text = withoutMention(m.Text, c.settings.Name)
	}
	return m, ok
}

func (c *Channel) read(whole content) (text string, items []chat.Item) {
	var lines []string
	for _, piece := range append([]content{whole}, whole.Mixed.Items...) {
		switch piece.Type {
		case "text":
			lines = append(lines, piece.Text.Content)
		case "voice":
			if lines = append(lines, piece.Voice.Content); piece.Voice.Content == "" {
				items = append(items, chat.Item{Kind: chat.Voice})
			}
		case "image":
			items = append(items, chat.Item{Kind: chat.Image, Open: c.opener(piece.Image)})
		case "video":
			items = append(items, chat.Item{Kind: chat.Video})
		case "file":
			items = append(items, chat.Item{Kind: chat.File, Open: c.opener(piece.File)})
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), items
}

// withoutMention drops the mention that brought a group's message here. WeCom
// does not tell the bot its name, so unless the settings do, that is taken to be
// the mention that opens the text.
func withoutMention(text, name string) string {
	for _, end := range []string{mentionEnd, " ", ""} { // a space tells it from a longer name
		if before, after, found := strings.Cut(text, "@"+name+end); found && name != "" {
			return strings.TrimSpace(before + after)
		}
	}
	if strings.HasPrefix(text, "@") {
		if mention, rest, found := strings.Cut(text, mentionEnd); found && !strings.ContainsAny(mention[1:], "@\n") {
			return strings.TrimSpace(rest)
		}
		if end := strings.IndexFunc(text, unicode.IsSpace); end > 0 {
			return strings.TrimSpace(text[end:])
		}
	}
	return text
}
