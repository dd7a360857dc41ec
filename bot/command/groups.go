package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"reins/gates"
	"reins/internal/chat"
	"reins/tasks"
)

func (c *call) groups() (string, error) {
	groups, err := gates.Groups(c.tx)
	if err != nil || len(groups) == 0 {
		return c.p.NoGroups, err
	}
	lines := []string{c.p.Groups}
	for _, g := range groups {
		all, err := c.Office.Budget.Allowances(c.tx, gates.Payer{Chat: g.Chat})
		if err != nil {
			return "", err
		}
		label, err := tasks.ChatWithID(c.tx, g.Chat)
		if err != nil {
			return "", err
		}
		line := fmt.Sprint("- ", g.Number, " ", label, c.p.Colon, humanize.Comma(all.Chat.Spent.Tokens))
		if off, err := gates.HasFlag(c.tx, gates.OfChat(g.Chat), gates.IsDisabled); err != nil {
			return "", err
		} else if off {
			line += c.p.Off
		}
		lines = append(lines, line)
	}
	return strings.Join(append(lines, "", c.p.GroupsHelp), "\n"), nil
}

// group finds the group that was named, which is this one if none was.
func (c *call) group(typed string) (chat.ID, bool, error) {
	if slices.Contains([]string{"", "here", "this group", "this chat", "this channel", "本群", "这个群"}, strings.ToLower(typed)) {
		return c.m.Chat, !c.m.Direct, nil
	}
	if n, ok := number(typed); ok {
		return gates.GroupByNumber(c.tx, n)
	}
	id, ok := c.Directory.Chat(c.m.Chat, strings.Trim(typed, wrapping))
	if !ok {
		return "", false, nil
	}
	known, err := gates.IsGroup(c.tx, id)
	return id, known, err
}

// triesToName reports whether the owner seems to name someone or some group, rather than ask a question.
func (c *call) triesToName(typed string) bool {
	_, isNumber := number(typed)
	return c.byOwner() && (isNumber || isWord(typed) || strings.IndexAny(typed, "@#") == 0)
}

func disabling(off bool) func(*call, string) (action, error) {
	return func(c *call, typed string) (action, error) {
		id, found, err := c.group(typed)
		if err != nil || !found && !c.triesToName(typed) {
			return nil, err
		}
		return func() (string, error) {
			if !found {
				return c.p.WhichChat, nil
			}
			return c.switchGroup(id, off)
		}, nil
	}
}

func (c *call) switchGroup(id chat.ID, off bool) (string, error) {
	offer, err := c.noticeOffer(id) // first, since it gives a new group the number that its label shows
	label, unnamed := tasks.ChatLabel(c.tx, id)
	_, failed := gates.TakeUp(c.tx, id)
	if err := cmp.Or(err, unnamed, failed, gates.SetFlag(c.tx, gates.OfChat(id), gates.IsDisabled, off)); err != nil {
		return "", err
	}
	if off {
		return fmt.Sprintf(c.p.Disabled, label), c.dropTasks("its chat was disabled", func(t tasks.Task) bool { return t.Chat == id })
	}
	return fmt.Sprintf(c.p.Enabled, label) + offer, nil
}

func (c *call) dropTasks(cause string, fits func(tasks.Task) bool) error {
	open, err := tasks.AllOpen(c.tx)
	for _, t := range open {
		if err == nil && fits(t) {
			err = tasks.Drop(c.tx, t, cause)
		}
	}
	return err
}
