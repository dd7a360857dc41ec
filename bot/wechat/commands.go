package wechat

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reins/bot"
	"reins/bot/wechat/ledger"
	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
)

type action = func(chat.Language) bot.Outcome

// Commands implements bot.Commanding.
func (c *Channel) Commands() []bot.Command {
	return []bot.Command{
		{Names: "login|log in|登录|登錄|登入|重新登录", Read: func(rest string) action {
			if rest != "" && rest != "微信" && !strings.EqualFold(rest, Name) {
				return nil
			}
			return c.askForLogin
		}},
		{Names: "attach|reattach|re-attach|接回", Read: c.deciding(true)},
		{Names: "detach|不接回", Read: c.deciding(false)},
	}
}

// labelsIn reads a list such as "W1, w2 and 3".
func labelsIn(text string) (labels []int, ok bool) {
	text = strings.ReplaceAll(strings.ToLower(text), "and", " ")
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("w ,、和", r) }) {
		label, err := strconv.Atoi(word)
		if err != nil || label < 1 {
			return nil, false
		}
		labels = append(labels, label)
	}
	slices.Sort(labels)
	return slices.Compact(labels), text == "" || len(labels) > 0
}

func (c *Channel) deciding(yes bool) func(string) action {
	return func(rest string) action {
		labels, ok := labelsIn(rest)
		if !ok || !yes && len(labels) == 0 {
			return nil
		}
		return func(language chat.Language) bot.Outcome {
			// The stored ledger holds just what the owner has been told, and any process can read it.
			l, err := c.storedLedger(context.Background())
			p := configs.PhrasesIn(language)
			switch {
			case err != nil:
				c.log.Error("cannot read WeChat's stored state", "err", err)
				return bot.Outcome{Reply: p.WeChat.Unreadable}
			case len(labels) == 0:
				return c.attachClear(l, p)
			}
			return c.decide(l, p, labels, yes)
		}
	}
}

func (c *Channel) attachClear(l *ledger.Ledger, p *configs.Phrases) bot.Outcome {
	o := order{Attach: clearLabels(l.Matches()), NewCode: l.LostOwner() != nil}
	reply := c.viewOf(l).without(o.Attach).text(p)
	if reply == "" && o.NewCode {
		reply = p.WeChat.CodeFollows
	} else if reply == "" {
		reply = p.WeChat.NothingWaits
	}
	return c.outcome(reply, o)
}

func clearLabels(matches []ledger.Match) (labels []int) {
	for _, m := range matches {
		if m.Clear && m.Label > 0 {
			labels = append(labels, m.Label)
		}
	}
	return labels
}

func (c *Channel) decide(l *ledger.Ledger, p *configs.Phrases, labels []int, yes bool) bot.Outcome {
	matches, claimed := l.Matches(), map[*ledger.Peer]int{}
	var names []string
	for _, label := range labels {
		i := slices.IndexFunc(matches, func(m ledger.Match) bool { return m.Label == label })
		if i < 0 {
			return bot.Outcome{Reply: fmt.Sprintf(p.WeChat.NoSuchMatch, label)}
		}
		m := matches[i]
		if rival := max(claimed[m.Lost], claimed[m.Found]); yes && rival > 0 {
			return bot.Outcome{Reply: fmt.Sprintf(p.WeChat.Contradictory, rival, label)}
		}
		claimed[m.Lost], claimed[m.Found], names = label, label, append(names, nameOf(m))
	}
	if yes {
		return c.outcome(c.viewOf(l).without(labels).text(p), order{Attach: labels})
	}
	return c.outcome(fmt.Sprintf(p.WeChat.Detached, strings.Join(names, p.Comma)), order{Refuse: labels})
}

// Paired implements bot.Pairer. The owner gets their old DM back, and the code
// that came with a list of matches attaches those that are still clear.
func (c *Channel) Paired(m chat.Message, language chat.Language) bot.Outcome {
	c.mu.Lock()
	var o order
	if c.offer.code != "" && gates.SameCode(c.offer.code, codeIn(m.Text)) {
		o.Attach = slices.DeleteFunc(clearLabels(c.ledger.Matches()), func(label int) bool { return !slices.Contains(c.offer.labels, label) })
	}
	var owner *gates.OwnerAccount
	if lost := c.ledger.LostOwner(); lost != nil {
		o.Owner, owner = m.Chat.Address(), &gates.OwnerAccount{Account: chat.Account(chatID(lost.ID)), DM: chatID(lost.ID)}
	}
	waiting := c.viewOf(c.ledger)
	c.mu.Unlock()
	outcome := c.outcome(waiting.without(o.Attach).text(configs.PhrasesIn(language)), o)
	outcome.Batch.Owner = owner
	return outcome
}
