package command

import (
	"cmp"
	"fmt"
	"slices"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/memory"
	"reins/memory/search"
	"reins/tasks"
	"reins/tasks/proposal"
)

const forgetNames = "forget me|忘记我|忘記我|忘了我"

// forgetMe says so if it may have missed some of their words. A name does not give it leave to hide those.
func (c *call) forgetMe() (string, error) {
	answer, err := c.forget()
	if err != nil || c.m.Members == nil {
		return answer, err
	}
	shared, err := c.othersSpokeAs("@"+c.m.SenderName, c.account())
	if shared {
		answer += c.p.Space + c.p.OtherIDStays
	}
	return answer, err
}

func (c *call) othersSpokeAs(mention string, account chat.Account) (bool, error) {
	all, err := c.spokenAs(tidy(mention))
	return slices.ContainsFunc(all, func(v search.Voice) bool { return chat.AccountOf(v.Chat, v.Sender) != account }), err
}

func (c *call) forget() (string, error) {
	if forgotten, err := memory.IsForgotten(c.tx, c.account()); forgotten || err != nil {
		return c.p.Forgotten, err
	}
	c.changed = true
	p, fresh, err := proposal.Erasure(c.tx, proposal.Target{Member: c.account(), OwnWish: true})
	if err = cmp.Or(err, memory.Forget(c.tx, c.account()), tasks.DropKeptBack(c.tx, gates.OfAccount(c.account()))); err != nil || !fresh {
		return c.p.Forgotten, err
	}
	failed := c.Office.Tell(c.tx, c.language, func(words *configs.Phrases) (text string) {
		text, err = p.Words(c.tx, words, c.zone())
		return text
	})
	return c.p.Forgotten, cmp.Or(err, failed)
}

// readRememberMe is a command only for someone who was forgotten. Coming back
// is refused past the limit on commands, because each forgetting reads through the whole store.
func readRememberMe(c *call, rest string) (action, error) {
	if rest != "" {
		return nil, nil
	}
	if forgotten, err := memory.IsForgotten(c.tx, c.account()); !forgotten {
		return nil, err
	}
	return func() (string, error) {
		if refusal, err := c.Office.OverCommands(c.tx, c.account(), c.language); !c.byOwner() && refusal != nil || err != nil {
			return "", err // obey gives the refusal
		}
		return c.p.Remembered, memory.Unforget(c.tx, c.account())
	}, nil
}

// erasing only proposes, since a slip of the thumb could not be undone.
func erasing(find func(c *call, typed string) (proposal.Target, bool, error)) func(*call, string) (action, error) {
	return func(c *call, typed string) (action, error) {
		target, found, err := find(c, typed)
		if err != nil || !c.byOwner() || !found && !c.triesToName(typed) {
			return nil, err
		}
		return func() (string, error) {
			if !found {
				return c.whichPerson(typed, c.p.WhatToErase)
			}
			p, _, err := proposal.Erasure(c.tx, target)
			if err != nil {
				return "", err
			}
			text, err := p.Words(c.tx, c.p, c.zone())
			if c.chosenName == "" || err != nil {
				return text, err
			}
			who, err := c.label(target.Member)
			return fmt.Sprintf(c.p.ChosePerson, who) + "\n" + text, err
		}, nil
	}
}

func noteToErase(_ *call, typed string) (proposal.Target, bool, error) {
	n, ok := number(typed)
	return proposal.Target{Note: n}, ok, nil
}

// memberToErase takes no name that another id has borne here, since that may be the same person before a fresh login.
func memberToErase(c *call, typed string) (proposal.Target, bool, error) {
	account, found, err := c.person(typed)
	if found && c.chosenName != "" && c.byOwner() {
		shared, err := c.othersSpokeAs(typed, account)
		return proposal.Target{Member: account}, !shared, err
	}
	return proposal.Target{Member: account}, found, err
}

func chatToErase(c *call, typed string) (proposal.Target, bool, error) {
	id, found, err := c.group(typed)
	if typed == "" {
		id, found = c.m.Chat, true
	}
	return proposal.Target{Chat: id}, found, err
}
