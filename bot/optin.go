package bot

import (
	"fmt"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

// standingOf is how things stand for a message's sender. On an opt-in channel,
// a new group and a stranger's DM count as disabled.
func (l *link) standingOf(tx *store.Tx, m chat.Message) (gates.Standing, error) {
	if !m.Direct {
		if err := gates.NoteGroup(tx, m.Chat, m.ChatName, l.traits.OptIn); err != nil {
			return gates.Standing{}, err
		}
	}
	standing, err := l.Office.Standing(tx, m.Chat, m.Sender)
	if err != nil || !l.traits.OptIn || !m.Direct || standing.Role != gates.Member {
		return standing, err
	}
	allowed, err := gates.MayDM(tx, chat.AccountOf(m.Chat, m.Sender))
	standing.Disabled = standing.Disabled || !allowed
	return standing, err
}

// takeWhileDisabled stores nothing but the key of a command: the owner's, or a pairing code.
func (l *link) takeWhileDisabled(tx *store.Tx, m chat.Message, standing gates.Standing) (err error) {
	var obey func() error
	switch {
	case m.Change == chat.Edited || !m.Direct && m.Audience != chat.ToBot:
		return nil
	case standing.Role == gates.Owner:
		obey, err = l.Commands.Match(tx, m, standing)
	case m.Direct:
		obey, err = l.Commands.Overhear(tx, m, standing)
	}
	language, _ := chat.LanguageOf(m.Text)
	switch {
	case err != nil:
		return err
	case obey != nil:
		return l.obeyOnce(tx, m, obey)
	case l.traits.OptIn && !m.Direct:
		return l.askAbout(tx, m.Chat, language)
	case standing.Role == gates.Owner:
		return l.obeyOnce(tx, m, func() error { return tasks.Respond(tx, m, configs.PhrasesIn(language).DisabledHere) })
	}
	return nil
}

// askAbout asks the owner once whether to enable a group.
func (l *link) askAbout(tx *store.Tx, group chat.ID, language chat.Language) error {
	if isNew, err := gates.TakeUp(tx, group); !isNew {
		return err
	}
	number, err := gates.GroupNumber(tx, group)
	if err != nil {
		return err
	}
	label, err := tasks.ChatLabel(tx, group)
	if err != nil {
		return err
	}
	return l.Office.Tell(tx, language, func(p *configs.Phrases) string { return fmt.Sprintf(p.NewGroup, label, number) })
}
