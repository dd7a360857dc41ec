package command

import (
	"cmp"
	"fmt"

	"reins/gates"
	"reins/internal/chat"
	"reins/tasks"
)

func flagging(flag gates.Flag, raised bool) func(*call, string) (action, error) {
	return func(c *call, typed string) (action, error) {
		account, found, err := c.person(typed)
		if err != nil || !found && !c.triesToName(typed) {
			return nil, err
		}
		return func() (string, error) {
			if !found {
				return c.whichPerson(typed, c.p.WhichPerson)
			}
			return c.flag(account, flag, raised)
		}, nil
	}
}

func (c *call) flag(account chat.Account, flag gates.Flag, raised bool) (string, error) {
	line, err := c.setFlag(account, flag, raised)
	who, failed := c.label(account)
	return fmt.Sprintf(line, who), cmp.Or(err, failed)
}

func (c *call) setFlag(account chat.Account, flag gates.Flag, raised bool) (line string, err error) {
	owner, _, err := c.Office.OwnerOn(c.tx, account.Channel())
	switch {
	case err != nil || owner.Account == account:
		return c.p.IsOwner, err
	case flag == gates.IsTrusted && raised:
		line = c.p.Trusted
	case flag == gates.IsTrusted:
		line = c.p.Untrusted
	case !raised:
		line = c.p.Unmuted
	default:
		line = c.p.Muted
		if err := c.dropTasks("its asker was muted", func(t tasks.Task) bool { return t.Payer().Account == account }); err != nil {
			return line, err
		}
	}
	return line, gates.SetFlag(c.tx, gates.OfAccount(account), flag, raised)
}

func readPair(c *call, code string) (action, error) {
	if !gates.LooksLikeCode(code) {
		return nil, nil
	}
	return func() (string, error) {
		good, err := gates.SpendCode(c.tx, code) // wherever it has been shown, since it would work on another channel
		switch _, configured := c.Office.Configured[c.m.Chat.Channel()]; {
		case configured:
			return c.p.OwnerIsConfigured, err
		case !c.m.Direct:
			return c.p.PairInDM, err
		case err != nil || !good:
			return c.p.BadCode, err
		}
		c.changed = true
		c.tx.AfterCommit(func() { c.Log.Info("an account was paired as the owner", "account", c.account()) })
		if err := tasks.Bind(c.tx, gates.OwnerAccount{Account: c.account(), DM: c.m.Chat}); err != nil {
			return "", err
		}
		return c.paired()
	}, nil
}
