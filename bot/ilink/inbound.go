package ilink

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"reins/internal/chat"
)

func (m message) key() string {
	key := m.ID
	for _, i := range m.Items {
		key = cmp.Or(key, i.ID)
	}
	return cmp.Or(string(key), m.ClientID)
}

// message returns what a person said in a DM, or false for anything else.
func (c *Channel) message(ctx context.Context, raw message) (chat.Message, bool) {
	m := chat.Message{
		Chat: chat.NewID(Name, raw.From), Direct: true, Key: raw.key(),
		Sender: chat.UserID(raw.From), SenderName: "owner", Time: time.Now(), // WeChat gives no name
	}
	if raw.CreatedMS > 0 {
		m.Time = time.UnixMilli(raw.CreatedMS)
	}
	m.Text, m.Items = c.read(raw.Items...)
	for _, i := range raw.Items {
		if i.Quote != nil && m.Quote == nil {
			m.Quote = c.quote(ctx, *i.Quote)
		}
	}
	return m, raw.Type != fromBot && raw.Group == "" && m.Key != "" && (m.Text != "" || m.Items != nil || m.Quote != nil)
}

func (c *Channel) read(all ...item) (text string, items []chat.Item) {
	var lines []string
	for _, i := range all {
		switch i.Type {
		case textItem:
			lines = append(lines, i.Text.Text)
		case voiceItem:
			if lines = append(lines, i.Voice.Text); i.Voice.Text == "" {
				items = append(items, chat.Item{Kind: chat.Voice})
			}
		case imageItem:
			items = append(items, chat.Item{Kind: chat.Image, Open: c.opener(i.Image)})
		case videoItem:
			items = append(items, chat.Item{Kind: chat.Video})
		case fileItem:
			size, _ := strconv.ParseInt(string(i.File.Size), 10, 64) // it is only a hint
			items = append(items, chat.Item{Kind: chat.File, Title: i.File.Name, Size: size, Open: c.opener(i.File)})
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), items
}

// quote may give only a key, under which the core has the text.
func (c *Channel) quote(ctx context.Context, ref reference) *chat.Quote {
	q := &chat.Quote{}
	if ref.Item != nil {
		ref.ID = cmp.Or(ref.ID, ref.Item.ID)
		q.Text, q.Items = c.read(*ref.Item)
	}
	q.Key, q.Text = string(ref.ID), cmp.Or(q.Text, ref.Title)
	if ref.ID == "" {
		return q
	}
	state, err := c.host.Load(ctx, sentPrefix)
	if err != nil {
		c.log.Warn("cannot look up a quote on iLink", "err", err)
	}
	for _, data := range state {
		var s sent
		if json.Unmarshal(data, &s) == nil && s.ID == ref.ID {
			return &chat.Quote{Key: s.Part, OfBot: true}
		}
	}
	return q
}
