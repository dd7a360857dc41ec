package recall

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/memory"
	"reins/memory/search"
	"reins/tasks/erase"
	"reins/tasks/tools"
)

// fact is one text that was stored, and what should have become of it.
type fact struct {
	chat chat.ID
	who  chat.UserID
	key  string // of a message
	note int64

	closed, hidden, erased bool
}

// machine plays random operations against the store and a plain list of facts.
// Each fact's text is a code that holds its place in that list.
type machine struct {
	*world
	facts     []*fact
	forgotten map[chat.Account]bool
	code      *regexp.Regexp
}

func chats() []chat.ID { return []chat.ID{group, "t:other", dm, "u:group"} }

func (m *machine) draw(t *rapid.T) tools.Scope {
	m.clock = m.clock.Add(time.Second)
	return m.asker(rapid.SampledFrom(chats()).Draw(t, "chat"), rapid.SampledFrom([]chat.UserID{"a", "b", "owner"}).Draw(t, "who"))
}

func (m *machine) pick(t *rapid.T, want func(*fact) bool) *fact {
	some := slices.DeleteFunc(slices.Clone(m.facts), func(f *fact) bool { return !want(f) })
	if len(some) == 0 {
		t.Skip("nothing to pick")
	}
	return some[rapid.IntRange(0, len(some)-1).Draw(t, "fact")]
}

func (m *machine) text() string { return fmt.Sprintf("common code%dx", len(m.facts)) }

func (m *machine) each(change func(*fact)) {
	for _, f := range m.facts {
		change(f)
	}
}

func (m *machine) Say(t *rapid.T) {
	s, key := m.draw(t), fmt.Sprint("k", m.next())
	padding := strings.Repeat(".", rapid.SampledFrom([]int{0, 9000}).Draw(t, "padding")) // so that some periods need digests
	m.hear(chat.Message{Chat: s.Chat, Sender: s.Sender, Key: key, Text: m.text() + padding, Time: m.clock})
	m.facts = append(m.facts, &fact{chat: s.Chat, who: s.Sender, key: key, erased: m.forgotten[chat.AccountOf(s.Chat, s.Sender)]})
}

func (m *machine) Remember(t *rapid.T) {
	s := m.draw(t)
	f := &fact{chat: s.Chat, who: s.Sender}
	if _, err := fmt.Sscanf(call(m.world, m.remember, s, rememberArgs{Text: m.text()}).text, "saved as note %d", &f.note); err == nil {
		m.facts = append(m.facts, f)
	}
}

func (m *machine) Revise(t *rapid.T) {
	old, s, retire := m.pick(t, func(f *fact) bool { return f.note != 0 }), m.draw(t), rapid.Bool().Draw(t, "retire")
	if rapid.Bool().Draw(t, "in its chat") {
		s.Chat = old.chat
	}
	if strings.HasPrefix(call(m.world, m.revise, s, reviseArgs{Note: old.note, Text: m.text(), Retire: retire}).text, "not_") {
		return
	}
	if s.Chat != old.chat {
		t.Fatalf("%s changed a note of %s", s.Chat, old.chat)
	}
	m.each(func(f *fact) { f.closed = f.closed || f.note == old.note })
	m.facts = append(m.facts, &fact{chat: s.Chat, who: s.Sender, note: old.note, erased: retire}) // a retirement has no text
}

func (m *machine) EditOrWithdraw(t *rapid.T) {
	old := m.pick(t, func(f *fact) bool { return f.key != "" && !f.hidden && !f.erased })
	if rapid.Bool().Draw(t, "edit") {
		m.write(func(tx *store.Tx) error { return memory.Edit(tx, old.chat, old.key, m.text()) })
		m.facts = append(m.facts, &fact{chat: old.chat, who: old.who, key: old.key})
	} else {
		m.write(func(tx *store.Tx) error { return memory.Withdraw(tx, old.chat, old.key) })
	}
	old.hidden = true
}

func (m *machine) ForgetOrEraseOrComeBack(t *rapid.T) {
	s := m.draw(t)
	account, eraser := chat.AccountOf(s.Chat, s.Sender), erase.Eraser{DB: m.DB, Workspaces: tools.NewWorkspaces(m.DB.Dir())}
	var err error
	switch rapid.IntRange(0, 5).Draw(t, "how") {
	case 0:
		m.write(func(tx *store.Tx) error { return memory.Forget(tx, account) })
		m.each(func(f *fact) { f.hidden = f.hidden || chat.AccountOf(f.chat, f.who) == account })
		m.forgotten[account] = true
	case 1:
		_, err = eraser.Member(context.Background(), account)
		m.each(func(f *fact) { f.erased = f.erased || chat.AccountOf(f.chat, f.who) == account })
	case 2:
		_, err = eraser.Chat(context.Background(), s.Chat)
		m.each(func(f *fact) { f.erased = f.erased || f.chat == s.Chat })
	case 3:
		number := m.pick(t, func(f *fact) bool { return f.note != 0 }).note
		_, err = eraser.Note(context.Background(), number)
		m.each(func(f *fact) { f.erased = f.erased || f.note == number })
	default:
		m.write(func(tx *store.Tx) error { return memory.Unforget(tx, account) })
		m.forgotten[account] = false
	}
	if err != nil && !errors.Is(err, erase.ErrNothing) {
		t.Fatal(err)
	}
}

func (m *machine) Night(*rapid.T) {
	m.write(func(tx *store.Tx) error {
		proposals, err := memory.Rebalance(tx, m.clock, 8000)
		for _, p := range proposals {
			_, _, failed := memory.Admit(tx, p.ID)
			err = errors.Join(err, failed)
		}
		return err
	})
}

// Read uses every way there is to see a chat, and asks for other chats' entries too.
func (m *machine) Read(t *rapid.T) {
	s, named := m.draw(t), rapid.SampledFrom(append(chats(), "", "")).Draw(t, "named")
	allowed := s.Chat
	if s.ByOwner && s.Direct && named != "" {
		allowed = named
	}
	m.clock = m.clock.Add(time.Second)
	name := string(named)
	current := call(m.world, m.recall, s, recallArgs{Query: "common", Chat: name}).text +
		call(m.world, m.recall, s, recallArgs{HeldOn: "now", Chat: name}).text + call(m.world, m.readChat, s, readChatArgs{Chat: name}).text
	history := ""
	for id := range int64(len(m.facts)) {
		history += call(m.world, m.readEntry, s, entryArgs{Message: id + 1, Chat: name}).text + call(m.world, m.readEntry, s, entryArgs{Note: id + 1, Chat: name}).text
	}
	m.only(t, current, func(f *fact) bool { return f.chat == allowed && !f.closed })
	m.only(t, history, func(f *fact) bool { return f.chat == allowed })
}

func (m *machine) factsIn(text string) (facts []*fact) {
	for _, code := range m.code.FindAllString(text, -1) {
		var i int
		_, _ = fmt.Sscanf(code, "code%dx", &i)
		facts = append(facts, m.facts[i])
	}
	return facts
}

func (m *machine) only(t *rapid.T, text string, allowed func(*fact) bool) {
	for _, f := range m.factsIn(text) {
		if f.hidden || f.erased || !allowed(f) {
			t.Fatalf("%+v was shown in:\n%.2000s", *f, text)
		}
	}
}

// Check holds after every operation: all that was not erased is stored in its
// own chat, and what is neither hidden nor closed can be found there.
func (m *machine) Check(t *rapid.T) {
	for _, in := range chats() {
		var stored, shown, found []string
		m.write(func(tx *store.Tx) (err error) {
			stored, err = store.All(tx, store.Value[string], `SELECT text FROM messages WHERE chat = $1`, in)
			digests, err1 := store.All(tx, store.Value[string], `SELECT text FROM digests WHERE chat = $1`, in)
			resident, err2 := memory.Resident(tx, in, 8000)
			catalogue, err3 := memory.Catalogue(tx, in)
			err4 := search.Advance(tx)
			hits, err5 := search.Find(tx, search.Query{Chat: in, Text: "common", Limit: search.MostHits})
			for _, h := range hits {
				found = append(found, h.Text)
			}
			shown = slices.Concat(digests, found, []string{resident.Text, catalogue})
			return errors.Join(err, err1, err2, err3, err4, err5)
		})
		m.only(t, strings.Join(shown, " "), func(f *fact) bool { return f.chat == in && !f.closed })
		kept, findable := m.factsIn(strings.Join(stored, " ")), m.factsIn(strings.Join(found, " "))
		m.each(func(f *fact) {
			here := f.chat == in && !f.erased
			if slices.Contains(kept, f) != here || slices.Contains(findable, f) != (here && !f.hidden && !f.closed) {
				t.Fatalf("%+v: in %s, stored is %t and found is %t", *f, in, slices.Contains(kept, f), slices.Contains(findable, f))
			}
		})
	}
}

func TestNoOperationsMoveTextBetweenChatsOrLoseHistory(t *testing.T) {
	code := regexp.MustCompile(`code\d+x`)
	standin.Property(t, 15, func(rt *rapid.T) {
		m := &machine{world: newWorld(t), forgotten: map[chat.Account]bool{}, code: code}
		defer m.DB.Close()
		for range 12 {
			m.Say(rt)
		}
		rt.Repeat(map[string]func(*rapid.T){
			"": m.Check, "say": m.Say, "remember": m.Remember, "revise": m.Revise, "change": m.EditOrWithdraw,
			"privacy": m.ForgetOrEraseOrComeBack, "night": m.Night, "read": m.Read,
		})
	})
}
