package command

import (
	"fmt"
	"slices"
	"strings"

	"reins/bot"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

// Overhear implements bot.Commander.
func (s *Set) Overhear(tx *store.Tx, m chat.Message, standing gates.Standing) (func() error, error) {
	only := command{names: moreNames, access: anyone, read: readBareMore}
	if standing.Muted || m.Audience == chat.Unserved {
		only = command{names: forgetNames, access: anyone, read: alone((*call).forgetMe)}
	} else if m.Direct {
		only = command{names: pairNames, access: anyone, read: readPair}
	}
	return s.matchAmong([]command{only}, tx, m, standing)
}

// Adopt implements bot.Commander.
func (s *Set) Adopt(channel bot.Channel, agent bot.Agent) {
	if pairer, ok := channel.(bot.Pairer); ok {
		s.afterPairing[channel.Name()] = func(c *call) (string, error) {
			outcome := pairer.Paired(c.m, c.language)
			return outcome.Reply, agent.CarryOut(c.tx, outcome)
		}
	}
	commanding, ok := channel.(bot.Commanding)
	if !ok {
		return
	}
	for _, own := range commanding.Commands() {
		s.commands = append(s.commands, command{names: own.Names, read: func(c *call, rest string) (action, error) {
			do := own.Read(rest)
			if do == nil {
				return nil, nil
			}
			return func() (string, error) {
				order := bot.Order{Names: own.Names, Rest: rest, Language: c.language, Chat: c.m.Chat, Thread: c.m.Thread, Key: c.m.Key}
				if relayed, err := agent.Relay(c.tx, order); relayed {
					return "", err
				}
				outcome := do(c.language)
				return outcome.Reply, agent.CarryOut(c.tx, outcome)
			}, nil
		}})
	}
}

// paired is the answer to a good code, with whatever its channel has to add.
func (c *call) paired() (string, error) {
	after, ok := c.afterPairing[c.m.Chat.Channel()]
	if !ok {
		return c.p.Paired, nil
	}
	more, err := after(c)
	return strings.TrimSpace(c.p.Paired + "\n\n" + more), err
}

func (c *call) channels() (lines []string, _ error) {
	all, err := tasks.Healths(c.tx)
	if err != nil {
		return nil, err
	}
	for _, h := range all {
		lines = append(lines, h.Line(c.p))
	}
	closures, err := tasks.Closures(c.tx)
	var held []string
	for _, closure := range closures {
		label, err := tasks.ChatLabel(c.tx, closure.Chat)
		if err != nil {
			return nil, err
		}
		held = append(held, closure.Line(c.p, label))
	}
	return append(lines, c.some(held)...), err
}

// noticeOffer follows the enabling of a group that began disabled.
func (c *call) noticeOffer(group chat.ID) (string, error) {
	if optIn, err := gates.IsOptIn(c.tx, group); !optIn {
		return "", err
	}
	number, err := gates.GroupNumber(c.tx, group)
	return c.p.Space + fmt.Sprintf(c.p.OfferNotice, number), err
}

func readAnnounce(c *call, typed string) (action, error) {
	group, found, err := c.group(typed)
	if _, numbered := number(typed); err != nil || !found && !numbered {
		return nil, err
	}
	return func() (string, error) {
		if !found {
			return c.p.WhichChat, nil
		}
		label, err := tasks.ChatLabel(c.tx, group)
		if err != nil {
			return "", err
		}
		if off, err := gates.HasFlag(c.tx, gates.OfChat(group), gates.IsDisabled); off || err != nil {
			return fmt.Sprintf(c.p.EnableFirst, label), err
		}
		if group == c.m.Chat {
			return c.p.GroupNotice, nil
		}
		_, err = tasks.Post(c.tx, tasks.Letter{Chat: group, Text: c.p.GroupNotice})
		return fmt.Sprintf(c.p.Announced, label), err
	}, nil
}

// allowingDMs reads a person, "everyone" for this channel, or a channel's name.
func allowingDMs(allowed bool) func(*call, string) (action, error) {
	return func(c *call, typed string) (action, error) {
		channel := strings.ToLower(typed)
		if slices.Contains([]string{"everyone", "all", "所有人"}, channel) {
			channel = c.m.Chat.Channel()
		}
		account, found, err := c.person(typed)
		_, whole := c.Directory[channel]
		if whole {
			account, found = gates.EveryoneOn(channel), true
		}
		if err != nil || !found && !c.triesToName(typed) {
			return nil, err
		}
		return func() (string, error) {
			if !found {
				return c.whichPerson(typed, c.p.WhichPerson)
			}
			who, err := c.label(account)
			if err != nil {
				return "", err
			}
			line := c.p.DMsIgnored
			if whole {
				who = c.p.OfChannel(c.p.EveryoneOn, channel)
			}
			if allowed {
				line = c.p.DMsAllowed
			}
			return fmt.Sprintf(line, who), gates.SetFlag(c.tx, gates.OfAccount(account), gates.HasDMs, allowed)
		}, nil
	}
}
