package wechat

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"reins/bot"
	"reins/bot/wechat/content"
	"reins/bot/wechat/ledger"
	"reins/bot/wechat/protocol"
	"reins/configs"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/tasks"
)

const (
	mostHeld     = 5000 // messages of one chat; the oldest make room
	shownOpening = 30   // characters
)

// loseAll is what a fresh login does to the chats that we knew. The caller holds the turn.
func (c *Channel) loseAll(ctx context.Context, session *protocol.Session, batch *bot.Batch) error {
	if err := c.carryOut(ctx); err != nil {
		return err
	}
	var ids []string
	c.locked(func() {
		for _, peer := range c.ledger.Peers(func(*ledger.Peer) bool { return true }) {
			if ids = append(ids, peer.ID); !peer.IsGroup() {
				batch.Revoke = append(batch.Revoke, chat.Account(chatID(peer.ID)))
			}
		}
	})
	keep := map[string]bool{}
	owner, err := persist(ctx, c, func() (string, error) {
		for _, id := range ids {
			enabled, err := c.host.Enabled(ctx, chatID(id))
			if keep[id] = enabled; err != nil {
				return "", err
			}
		}
		owner, _, err := c.host.Owner(ctx)
		return owner.DM.Address(), err
	})
	if err != nil {
		return err
	}
	if c.stored.Account != session.Account {
		batch.Notices = append(batch.Notices, func(p *configs.Phrases) string {
			return fmt.Sprintf(p.WeChat.OtherAccount, literal.Span(session.Self.Name))
		})
	}
	var unclaimed []string
	c.locked(func() { unclaimed, c.offer = c.ledger.Detach(keep, owner), codeOffer{} })
	c.stored.Untold = true
	_, err = c.unhold(ctx, unclaimed, batch)
	return err
}

func (c *Channel) missesChats() (misses bool) {
	c.locked(func() { misses = len(c.ledger.Lost()) > 0 })
	return misses
}

// seekLost looks for the lost chats among the new ones, and tells the owner.
func (c *Channel) seekLost(ctx context.Context, people *directory) error {
	if !c.missesChats() {
		return nil
	}
	if err := people.meetAll(ctx); err != nil {
		return err
	}
	c.turn.Lock()
	defer c.turn.Unlock()
	batch := bot.Batch{}
	if c.stored.Untold {
		c.log.Warn("WeChat has logged in afresh, so its chats are held; to re-attach them, run `reins pair`, and send the bot the code and then `attach`")
		if err := c.offerCode(ctx, &batch, true); err != nil {
			return err
		}
		c.stored.Untold = false
		batch.State = bot.State{sessionKey: bot.Encode(c.stored)}
	}
	c.locked(func() { c.offerNews(&batch) })
	return c.commit(ctx, batch)
}

func heldPrefix(id string) string { return "held/" + id + "/" }

func heldKey(id string, place int) string { return fmt.Sprintf("%s%010d", heldPrefix(id), place) }

// hold keeps a message from the core until the owner has said whose it is. It needs the lock.
func (c *Channel) hold(candidate *ledger.Peer, h heard, batch *bot.Batch) {
	place := c.ledger.Hold(candidate)
	kept := tasks.KeptBack{Key: heldKey(candidate.ID, place), Value: bot.Encode(h), Words: h.Mentions.Text, Talk: !h.mayBeRequest()}
	chats, people := c.ledger.Aliases(candidate, content.Read(h.Raw).Sender)
	for _, id := range chats {
		kept.Chats = append(kept.Chats, chatID(id))
	}
	for _, id := range people {
		kept.Senders = append(kept.Senders, chat.Account(chatID(id)))
	}
	batch.KeptBack = append(batch.KeptBack, kept)
	if place > mostHeld {
		batch.State[heldKey(candidate.ID, place-mostHeld)] = nil
	}
}

// latest is the start of a candidate's newest message, if that is still held. It is
// read each time, so that no copy outlives an erasure, and only when a notice is worded.
func (c *Channel) latest(candidate *ledger.Peer, unstored []tasks.KeptBack) string {
	key := heldKey(candidate.ID, candidate.Candidate.Held)
	var h heard
	if i := slices.IndexFunc(unstored, func(k tasks.KeptBack) bool { return k.Key == key }); i >= 0 {
		h.Mentions.Text = unstored[i].Words
	} else {
		_ = bot.LoadInto(context.Background(), c.host, key, &h) // the list is of use without it
	}
	return clip.First(h.Mentions.Text, shownOpening)
}

// unhold deletes the messages that are held under ids, and returns them in order.
func (c *Channel) unhold(ctx context.Context, ids []string, batch *bot.Batch) (all []heard, err error) {
	for _, id := range ids {
		held, err := persist(ctx, c, func() (bot.State, error) { return c.host.Load(ctx, heldPrefix(id)) })
		if err != nil {
			return nil, err
		}
		for _, key := range slices.Sorted(maps.Keys(held)) {
			var h heard
			if batch.State[key] = nil; json.Unmarshal(held[key], &h) == nil {
				all = append(all, h)
			}
		}
	}
	return all, nil
}
