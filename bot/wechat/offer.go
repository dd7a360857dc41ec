package wechat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"reins/bot"
	"reins/bot/wechat/ledger"
	"reins/configs"
	"reins/internal/literal"
	"reins/tasks"
)

// codeOffer is a pairing code, and the clear matches that were listed with it.
type codeOffer struct {
	code   string
	labels []int
}

// offerCode tells the owner how to pair again, if they must, and after a fresh login all that waits.
func (c *Channel) offerCode(ctx context.Context, batch *bot.Batch, fresh bool) (err error) {
	var ownerIsLost bool
	c.locked(func() { ownerIsLost = c.ledger.LostOwner() != nil })
	var offer codeOffer
	if ownerIsLost {
		offer.code, err = persist(ctx, c, func() (string, error) { return c.host.PairingCode(ctx) })
	}
	if err != nil || !ownerIsLost && !fresh {
		return err
	}
	var waiting view
	c.locked(func() {
		if fresh {
			c.ledger.Offer()
			waiting, offer.labels = c.viewOf(c.ledger), clearLabels(c.ledger.Matches())
		}
		c.offer = offer
	})
	batch.Private = append(batch.Private, func(p *configs.Phrases) string {
		var parts []string
		if fresh {
			parts = append(parts, p.WeChat.FreshLogin, waiting.text(p))
		}
		if ownerIsLost {
			parts = append(parts, fmt.Sprintf(p.WeChat.PairToOwn, offer.code))
		}
		if ownerIsLost && len(offer.labels) > 0 {
			parts = append(parts, p.WeChat.PairToAttach)
		}
		return paragraphs(parts...)
	})
	return nil
}

// offerNews asks the owner once about each new match. It needs the lock.
func (c *Channel) offerNews(batch *bot.Batch) {
	if c.ledger.Offer() {
		waiting := c.viewOf(c.ledger, batch.KeptBack...)
		batch.Private = append(batch.Private, func(p *configs.Phrases) string { return paragraphs(p.WeChat.Waiting, waiting.text(p)) })
	}
}

// view is a copy of what waits, which can be worded without the lock.
type view struct {
	attached, matches []ledger.Match
	unseen            []string
	latest            func(*ledger.Peer) string
}

func (c *Channel) viewOf(l *ledger.Ledger, unstored ...tasks.KeptBack) (v view) {
	v.latest = func(found *ledger.Peer) string { return c.latest(found, unstored) }
	matched := map[string]bool{}
	for _, m := range l.Matches() {
		m.Lost, m.Found, matched[m.Lost.ID] = new(*m.Lost), new(*m.Found), true
		if m.Found.Candidate = new(*m.Found.Candidate); m.Label > 0 {
			v.matches = append(v.matches, m)
		}
	}
	for _, lost := range l.Lost() {
		if !matched[lost.ID] && !lost.Owner {
			v.unseen = append(v.unseen, literal.Span(cmp.Or(lost.Name, lost.ID)))
		}
	}
	return v
}

// without is the view once some matches are attached.
func (v view) without(labels []int) view {
	taken := map[string]bool{}
	for _, m := range v.matches {
		if slices.Contains(labels, m.Label) {
			v.attached, taken[m.Lost.ID], taken[m.Found.ID] = append(v.attached, m), true, true
		}
	}
	v.matches = slices.DeleteFunc(v.matches, func(m ledger.Match) bool { return taken[m.Lost.ID] || taken[m.Found.ID] })
	return v
}

func (v view) text(p *configs.Phrases) string {
	var parts, attached, sure, unsure []string
	for _, m := range v.attached {
		attached = append(attached, nameOf(m))
	}
	example := 0
	for _, m := range v.matches {
		if m.Clear {
			sure = append(sure, v.lineOf(p, m))
		} else {
			unsure, example = append(unsure, v.lineOf(p, m)), cmp.Or(example, m.Label)
		}
	}
	if len(attached) > 0 {
		parts = append(parts, fmt.Sprintf(p.WeChat.Attached, strings.Join(attached, p.Comma)))
	}
	if len(sure) > 0 {
		parts = append(parts, p.WeChat.ClearMatches+"\n"+strings.Join(sure, "\n"), p.WeChat.HowToAttach)
	}
	if len(unsure) > 0 {
		parts = append(parts, p.WeChat.UnclearMatches+"\n"+strings.Join(unsure, "\n"), fmt.Sprintf(p.WeChat.HowToPick, example, example))
	}
	if len(v.unseen) > 0 {
		parts = append(parts, fmt.Sprintf(p.WeChat.NotSeen, strings.Join(v.unseen, p.Comma)))
	}
	return paragraphs(parts...)
}

func nameOf(m ledger.Match) string {
	return fmt.Sprintf("W%d %s", m.Label, literal.Span(cmp.Or(m.Found.Name, m.Lost.ID)))
}

func (v view) lineOf(p *configs.Phrases, m ledger.Match) string {
	old, w := literal.Span(chatID(m.Lost.ID)), p.WeChat
	line := fmt.Sprintf(w.Person, nameOf(m), old)
	if m.Lost.IsGroup() {
		line = fmt.Sprintf(w.Group, nameOf(m), len(m.Found.Members), m.Shared, len(m.Lost.Members), old)
	}
	if m.Lost.Name != m.Found.Name {
		line += fmt.Sprintf(w.Renamed, literal.Span(m.Lost.Name))
	}
	if seen := m.Found.Candidate; !m.Clear {
		if len(seen.Examples) > 0 {
			line += fmt.Sprintf(w.Members, literal.Span(strings.Join(seen.Examples, p.Comma)))
		}
		if latest := v.latest(m.Found); latest != "" {
			line += fmt.Sprintf(w.Latest, literal.Span(latest))
		}
	}
	return "- " + line
}

func paragraphs(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(text string) bool { return text == "" }), "\n\n")
}
