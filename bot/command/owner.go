package command

import (
	"cmp"
	"fmt"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/schedule"
)

// Owner does the owner's commands for a caller whose arguments need no reading,
// such as a button. Each method returns the answer that a chat would get.
type Owner struct{ c *call }

// AsOwner acts for the sender of m, who must be the owner, in a write.
func (s *Set) AsOwner(tx *store.Tx, m chat.Message, language chat.Language) (Owner, error) {
	standing, err := s.Office.Standing(tx, m.Chat, m.Sender)
	if err == nil && standing.Role != gates.Owner {
		err = fmt.Errorf("%s is not the owner", chat.AccountOf(m.Chat, m.Sender))
	}
	return Owner{&call{Set: s, tx: tx, m: m, standing: standing, language: language, p: configs.PhrasesIn(language)}}, err
}

// Decide is `approve N` or `deny N`.
func (o Owner) Decide(n int64, ruling tasks.Ruling) (string, error) {
	ruling.By, ruling.In = o.c.account(), o.c.m.Chat
	return o.c.decide(n, ruling)
}

// Reword is `reword N: text`.
func (o Owner) Reword(n int64, text string) (string, error) { return o.c.reword(n, text) }

// Undo is `undo N`.
func (o Owner) Undo(n int64) (string, error) { return o.c.undo(n) }

// Stop is `cancel N`, of a task or a schedule.
func (o Owner) Stop(n int64) (string, error) {
	t, _, err := o.c.task(n)
	answer, failed := o.c.stopNumber(n)
	if err = cmp.Or(err, failed); err == nil && o.c.changed && t.Chat == o.c.m.Chat { // there, the answer itself would have told the chat
		err = tasks.Say(o.c.tx, t, answer)
	}
	return answer, err
}

// Retry is `retry N`. It also returns the new task's number, or 0.
func (o Owner) Retry(n int64) (string, int64, error) {
	answer, err := o.c.retryNumber(n)
	return answer, o.c.began, err
}

// ChangeSchedule is `pause N` or `resume N`.
func (o Owner) ChangeSchedule(n int64, change schedule.Change) (string, error) {
	answer, _, err := o.c.changeSchedule(n, change)
	return answer, err
}

// Pause is `pause` or `resume`.
func (o Owner) Pause(paused bool) (string, error) {
	if paused {
		return o.c.pause()
	}
	return o.c.resume()
}

// AddRule is `rule CHAT: text`. With no chat, the rule holds in all.
func (o Owner) AddRule(in chat.ID, text string) (string, error) { return o.c.addRule(in, text) }

// Instruct is `instructions CHAT: text`.
func (o Owner) Instruct(in chat.ID, text string) (string, error) {
	return o.c.setInstructions(in, text)
}

// Disable is `disable GROUP` or `enable GROUP`.
func (o Owner) Disable(group chat.ID, off bool) (string, error) {
	if known, err := gates.IsGroup(o.c.tx, group); !known {
		return o.c.p.WhichChat, err
	}
	return o.c.switchGroup(group, off)
}

// Flag is `trust`, `mute` or the opposite of one.
func (o Owner) Flag(account chat.Account, flag gates.Flag, raised bool) (string, error) {
	return o.c.flag(account, flag, raised)
}

// Command gives a channel's own command, such as `login wechat`. It reports false if no channel has it.
func (o Owner) Command(text string) (answer string, known bool, err error) {
	_, do, err := o.c.readAmong(o.c.ofChannels(), text)
	if do == nil {
		return "", false, err
	}
	answer, err = do()
	return answer, true, err
}

// Has reports whether a channel has a command that begins as text does.
func (s *Set) Has(text string) bool {
	for _, cmd := range s.ofChannels() {
		for _, r := range cmd.readings(text) {
			if do, _ := cmd.read(&call{Set: s}, r.rest); r.rest == "" || do != nil { // a channel's reading changes nothing, and cannot fail
				return true
			}
		}
	}
	return false
}

func (s *Set) ofChannels() []command { return s.commands[len(commands()):] }
