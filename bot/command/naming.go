package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/memory/search"
	"reins/tasks"
)

// person finds an account by a mention, or by the number of a task of theirs. Where
// a mention is only a name, it is whoever alone bears that name in this group now.
func (c *call) person(typed string) (chat.Account, bool, error) {
	if n, ok := number(typed); ok {
		t, found, err := c.task(n)
		return t.Payer().Account, found, err
	}
	if account, found := c.Directory.Account(c.m.Chat, strings.Trim(typed, wrapping)); found {
		return account, true, nil
	}
	var bearers []chat.UserID
	if c.m.Members != nil && strings.HasPrefix(typed, "@") {
		for id, name := range c.m.Members() {
			if mentions(typed, name) {
				bearers, c.chosenName = append(bearers, id), name
			}
		}
	}
	if len(bearers) != 1 {
		return "", false, nil
	}
	return chat.AccountOf(c.m.Chat, bearers[0]), true, nil
}

// mentions needs the @, or whoever called themselves "me" would gain by "trust me".
func mentions(typed, name string) bool { return name != "" && strings.EqualFold(typed, tidy("@"+name)) }

// voices lists who has spoken here, or for the owner's DM, anywhere.
func (c *call) voices(sender chat.UserID) ([]search.Voice, error) {
	if c.seesAll() {
		return search.Voices(c.tx, "", sender)
	}
	return search.Voices(c.tx, c.m.Chat, sender)
}

// spokenAs lists those who have borne a name.
func (c *call) spokenAs(typed string) ([]search.Voice, error) {
	all, err := c.voices("")
	return slices.DeleteFunc(all, func(v search.Voice) bool { return !mentions("@"+strings.TrimPrefix(typed, "@"), v.Name) }), err
}

// whichPerson gives the ids of those who may be meant, or else the usual advice.
func (c *call) whichPerson(typed, advice string) (string, error) {
	all, err := c.spokenAs(typed)
	if err != nil || len(all) == 0 {
		return advice, err
	}
	var lines []string
	for _, v := range all {
		where, err := tasks.ChatLabel(c.tx, v.Chat)
		if err != nil {
			return "", err
		}
		last, _, err := store.One(c.tx, store.Value[store.Time], `SELECT sent_at FROM messages WHERE chat = $1 AND sender = $2 ORDER BY id DESC LIMIT 1`, v.Chat, v.Sender)
		if err != nil {
			return "", err
		}
		command := literal.Span(c.name + " " + string(chat.AccountOf(v.Chat, v.Sender)))
		lines = append(lines, "- "+fmt.Sprintf(c.p.LastSpoke, command, last.In(c.zone()).Format("2006-01-02 15:04"), where))
	}
	return c.p.PickPerson + "\n" + strings.Join(c.some(lines), "\n"), nil
}

// label is an account, after its name if this chat may know that.
func (c *call) label(account chat.Account) (string, error) {
	id := chat.ID(account).Address()
	all, err := c.voices(chat.UserID(id))
	name := c.chosenName
	for _, v := range all {
		if chat.AccountOf(v.Chat, v.Sender) == account && !strings.HasSuffix(strings.ToLower(id), strings.ToLower(v.Name)) {
			name = cmp.Or(name, v.Name)
		}
	}
	if name == "" {
		return literal.Span(account), err
	}
	return literal.Span(clip.Line(name, 40)) + " (" + literal.Span(account) + ")", err
}
