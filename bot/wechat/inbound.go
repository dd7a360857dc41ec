package wechat

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"golang.org/x/text/unicode/norm"

	"reins/bot"
	"reins/bot/wechat/content"
	"reins/bot/wechat/protocol"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/lazy"
)

// requestsKept is how many requests' ids are remembered. The core knows those
// that it stored; these keep a replay from raising one that it ignored.
const requestsKept = 200

// take commits messages with the key that follows them.
func (c *Channel) take(ctx context.Context, all []heard, next protocol.Saved) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	batch := bot.Batch{State: bot.State{}}
	for _, h := range all {
		c.stored.Heard = max(c.stored.Heard, h.Raw.Time)
		if h.mayBeRequest() {
			if slices.Contains(c.requests, h.Raw.ID) {
				continue
			}
			c.requests = append(c.requests[max(len(c.requests)+1-requestsKept, 0):], h.Raw.ID)
			batch.State[requestsKey] = bot.Encode(c.requests)
		}
		pairing := !content.IsGroup(h.Raw.From) && codeIn(h.Mentions.Text) != ""
		c.locked(func() {
			if peer := c.ledger.Peer(c.ledger.IDOf(h.Raw.From)); peer != nil && peer.Candidate != nil && !pairing {
				c.hold(peer, h, &batch)
			} else {
				batch.Messages = append(batch.Messages, c.message(h, c.ledger.IDOf(h.Raw.From)))
			}
		})
		if pairing { // it may change whose the next messages are
			if err := errors.Join(c.commit(ctx, batch), c.carryOut(ctx)); err != nil {
				return err
			}
			batch = bot.Batch{State: bot.State{}}
		}
	}
	c.locked(func() { c.offerNews(&batch) })
	c.stored.Saved = next
	batch.State[sessionKey] = bot.Encode(c.stored)
	return c.commit(ctx, batch)
}

func (h heard) mayBeRequest() bool {
	return h.Mentions.Bot || h.QuotesBot || !content.IsGroup(h.Raw.From)
}

var pairPattern = lazy.Regexp(`(?i)^.{0,10}?(?:pair|配对|配對)[\s:,]*((?:[a-z0-9][- ]*){11}[a-z0-9])\b`)

// codeIn returns the code in a message that asks to pair.
func codeIn(text string) string {
	if match := pairPattern().FindStringSubmatch(norm.NFKC.String(text)); match != nil && gates.LooksLikeCode(match[1]) {
		return match[1]
	}
	return ""
}

// message needs the lock.
func (c *Channel) message(h heard, in string) chat.Message {
	said := content.Read(h.Raw)
	m := chat.Message{
		Chat: chatID(in), Direct: !content.IsGroup(h.Raw.From), Key: h.Raw.ID, Time: time.Unix(h.Raw.Time, 0),
		Sender: chat.UserID(c.ledger.IDOf(said.Sender)), SenderName: h.SenderName, Text: h.Mentions.Text,
		Items: itemOf(said.Kind, said.Title),
	}
	if !m.Direct {
		m.ChatName, m.Members = h.ChatName, func() map[chat.UserID]string { return c.byOurIDs(h.members) }
	}
	if h.Mentions.Bot {
		m.Audience = chat.ToBot
	} else if h.Mentions.Others {
		m.Audience = chat.ToSomeoneElse
	}
	if q := said.Quote; q != nil {
		m.Quote = &chat.Quote{Name: q.Name, OfBot: h.QuotesBot, Items: itemOf(q.Item())}
		if m.Quote.Items == nil {
			m.Quote.Text = q.Text
		}
	}
	switch said.Kind {
	case content.Recall:
		m.Key, m.Change = said.Recalled, chat.Deleted
	case content.Card:
		m.Items[0].Link = said.URL
	case content.File, content.Image, content.Voice:
		m.Items[0].Size, m.Items[0].Open = said.Size, c.downloader(h.Raw, said.Kind)
	}
	return m
}

func (c *Channel) byOurIDs(members map[string]string) map[chat.UserID]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	names := map[chat.UserID]string{}
	for id, name := range members {
		names[chat.UserID(c.ledger.IDOf(id))] = name
	}
	return names
}

func itemOf(kind content.Kind, title string) []chat.Item {
	item := chat.Item{Title: title}
	switch kind {
	case content.Card:
		item.Kind = chat.Card
	case content.File:
		item.Kind = chat.File
	case content.Image:
		item.Kind = chat.Image
	case content.Voice:
		item.Kind = chat.Voice
	case content.Video:
		item.Kind = chat.Video
	default:
		return nil
	}
	return []chat.Item{item}
}

func (c *Channel) downloader(file content.Raw, kind content.Kind) func(context.Context) (io.ReadCloser, error) {
	session := c.session
	if kind == content.File && file.MediaID == "" || session == nil {
		return nil
	}
	return func(ctx context.Context) (io.ReadCloser, error) { return session.Download(ctx, file, kind) }
}
