package wechat

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"reins/bot"
	"reins/bot/wechat/ledger"
	"reins/internal/chat"
	"reins/internal/sleep"
)

const (
	orderPrefix = "order/"
	// orderCheck is how soon an order that another process stored is noticed.
	orderCheck = 250 * time.Millisecond
)

// order is the owner's word. A command only stores it, since its transaction
// may yet fail; it is carried out after the commit, or after a restart.
type order struct {
	Owner          string `json:",omitempty"` // the DM that has proved to be the lost owner's
	Attach, Refuse []int  `json:",omitempty"` // labels
	NewCode, LogIn bool   `json:",omitempty"`
}

func (c *Channel) outcome(reply string, o order) bot.Outcome {
	key := fmt.Sprintf("%s%020d-%s", orderPrefix, time.Now().UnixNano(), rand.Text())
	return bot.Outcome{Reply: reply, Batch: bot.Batch{State: bot.State{key: bot.Encode(o)}}, Then: func() { sleep.Wake(c.ordered) }}
}

func (c *Channel) obeyOrders(ctx context.Context) {
	for ctx.Err() == nil {
		c.turn.Lock()
		_ = c.carryOut(ctx) // it fails only at a stop
		c.turn.Unlock()
		select {
		case <-c.ordered:
		case <-time.After(orderCheck):
		case <-ctx.Done():
		}
	}
}

// carryOut does all that has been ordered. The caller holds the turn.
func (c *Channel) carryOut(ctx context.Context) error {
	orders, err := persist(ctx, c, func() (bot.State, error) { return c.host.Load(ctx, orderPrefix) })
	for _, key := range slices.Sorted(maps.Keys(orders)) {
		var o order
		_ = json.Unmarshal(orders[key], &o) // one that cannot be read does nothing, and is deleted
		if err == nil {
			err = c.obey(ctx, key, o)
		}
	}
	return err
}

func (c *Channel) obey(ctx context.Context, key string, o order) error {
	batch := bot.Batch{State: bot.State{key: nil}}
	var attached []attachment
	var settled []string
	c.locked(func() { attached, settled = c.apply(o), c.ledger.Settle() })
	for _, a := range attached {
		held, err := c.unhold(ctx, a.heldUnder, &batch)
		if err != nil {
			return err
		}
		batch.Reopen = append(batch.Reopen, chatID(a.id))
		for old, heir := range a.namesakes {
			batch.Heirs = append(batch.Heirs, bot.Heir{In: chatID(a.id), Old: chat.UserID(old), New: chat.UserID(heir)})
		}
		c.locked(func() {
			for _, h := range held {
				batch.Messages = append(batch.Messages, c.message(h, a.id))
			}
		})
	}
	if _, err := c.unhold(ctx, settled, &batch); err != nil {
		return err
	}
	if o.LogIn {
		sleep.Wake(c.loginWanted)
	}
	if o.NewCode {
		if err := c.offerCode(ctx, &batch, false); err != nil {
			return err
		}
	}
	c.locked(func() { c.offerNews(&batch) })
	return c.commit(ctx, batch)
}

type attachment struct {
	id        string
	namesakes map[string]string
	heldUnder []string
}

// apply changes the ledger. It passes over a match that is no longer on offer.
func (c *Channel) apply(o order) (attached []attachment) {
	attach := func(lost, found *ledger.Peer) {
		namesakes := c.ledger.Namesakes(lost, found)
		attached = append(attached, attachment{lost.ID, namesakes, c.ledger.Attach(lost, found)})
	}
	if lost, found := c.ledger.LostOwner(), c.ledger.Peer(o.Owner); lost != nil && found != nil {
		attach(lost, found)
	}
	for _, m := range c.ledger.Matches() {
		switch {
		case m.Lost.Platform != "" || m.Found.Merged:
		case slices.Contains(o.Refuse, m.Label):
			c.ledger.Refuse(m)
		case slices.Contains(o.Attach, m.Label):
			attach(m.Lost, m.Found)
		}
	}
	return attached
}
