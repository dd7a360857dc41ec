package command

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/lazy"
	"reins/tasks"
)

const (
	// fewestTokens keeps "budget 20", meant as money, from stopping the bot.
	fewestTokens = 1000
	largest      = 1e15
	// Below plainlyTokens, a bare number that would lower a cap is more likely the budget of a trip.
	plainlyTokens = 100_000
	topChats      = 5
)

var amountPattern = lazy.Regexp(`(?i)^(?:(.+?) )??([$¥€£])? ?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?(k|m|w|万|百万|千万|亿)? ?(tokens?|元|块)?$`)

// readAmount reads "8m", "800万" or "$20", after any words that name a chat.
func readAmount(typed string) (where string, amount gates.Amount, ok bool) {
	match := amountPattern().FindStringSubmatch(typed)
	if match == nil {
		return "", amount, false
	}
	value, _ := strconv.ParseFloat(strings.ReplaceAll(match[3], ",", ""), 64) // the pattern has checked it
	value *= map[string]float64{"": 1, "k": 1e3, "w": 1e4, "万": 1e4, "m": 1e6, "百万": 1e6, "千万": 1e7, "亿": 1e8}[strings.ToLower(match[4])]
	if match[2] != "" || match[5] == "元" || match[5] == "块" {
		return match[1], gates.Amount{Cost: int64(min(value*1e6, largest) + 0.5)}, true
	}
	return match[1], gates.Amount{Tokens: int64(min(value, largest) + 0.5)}, true
}

func readBudget(c *call, typed string) (action, error) {
	if typed == "" || typed == "?" {
		return c.showBudget, nil
	}
	where, amount, ok := readAmount(typed)
	if !ok || !c.byOwner() {
		return nil, nil
	}
	group, found, err := c.group(where)
	if where == "" {
		group, found = "", true
	}
	if err != nil || !found && !c.triesToName(where) {
		return nil, err
	}
	now, err := c.allowance(group)
	isBare := !strings.Contains(strings.ToLower(typed), "token") && where == ""
	if err != nil || isBare && amount.Tokens >= fewestTokens && amount.Tokens < min(plainlyTokens, now.Cap.Tokens) {
		return nil, err
	}
	return func() (string, error) {
		switch {
		case !found:
			return c.p.WhichChat, nil
		case amount.Cost > 0 && !c.Priced:
			return c.p.NoPrices, nil
		case amount.Cost == 0 && amount.Tokens < fewestTokens:
			return c.p.BudgetHelp, nil
		}
		err := c.Office.Budget.SetCap(c.tx, gates.OfChat(group), amount)
		if !c.m.Direct && group == "" {
			return c.p.RaisedForAll, err
		} else if !c.m.Direct || err != nil {
			return c.p.Raised, err
		}
		line, err := c.spentBy(group)
		return c.p.Raised + "\n" + line, err
	}, nil
}

func (c *call) showBudget() (string, error) {
	if !c.m.Direct {
		return c.spentBy(c.m.Chat)
	}
	chats, err := c.Office.Budget.TopChats(c.tx, topChats)
	lines := make([]string, len(chats)+1)
	for i, id := range append([]chat.ID{""}, chats...) {
		if err == nil {
			lines[i], err = c.spentBy(id)
		}
	}
	return strings.Join(lines, "\n- ") + "\n\n" + c.p.BudgetHelp, err
}

// allowance is a chat's budget, or with no chat, the day's.
func (c *call) allowance(id chat.ID) (gates.Allowance, error) {
	all, err := c.Office.Budget.Allowances(c.tx, gates.Payer{Chat: id})
	if id == "" {
		return all.Day, err
	}
	return all.Chat, err
}

func (c *call) spentBy(id chat.ID) (string, error) {
	a, err := c.allowance(id)
	if id == "" {
		return fmt.Sprintf(c.p.Spending, c.Office.Spent(c.p, a)), err
	}
	label, failed := tasks.ChatLabel(c.tx, id)
	if id == c.m.Chat && c.m.Direct {
		label = c.p.ThisDM
	} else if id == tasks.Nightly {
		label = c.p.TheNight
	}
	return label + c.p.Colon + c.Office.Spent(c.p, a), cmp.Or(err, failed)
}
