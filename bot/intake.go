package bot

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/goal"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
)

const (
	// pauseNoticeLasts is how long a chat goes without hearing again that the bot is paused.
	pauseNoticeLasts = time.Hour
	acknowledgeTime  = 3 * time.Minute // a sign of typing lasts as long
	longestOverheard = 20              // bytes
	// longestRequest is in characters, with all that came with it. A message on Slack has up to 40,000.
	longestRequest = 200_000
)

// Commander knows the commands that need no model.
type Commander interface {
	// Match returns how to obey a message, or nil if it is no command.
	Match(tx *store.Tx, m chat.Message, standing gates.Standing) (obey func() error, err error)
	// Overhear is Match for what the bot would otherwise pass over: a stranger's
	// DM, a group's talk, or a muted or unserved member. Only a pairing code, `more` and `forget me` count, one for each.
	Overhear(tx *store.Tx, m chat.Message, standing gates.Standing) (obey func() error, err error)
	// Adopt takes on the commands of a Commanding, and tells a Pairer of pairings.
	Adopt(channel Channel, agent Agent)
}

// Agent acts for one channel on that channel's own commands.
type Agent interface {
	// Relay reports true if another machine is to obey, and answer.
	Relay(*store.Tx, Order) (bool, error)
	CarryOut(*store.Tx, Outcome) error
}

// Intake stores what people say, obeys commands, and makes a task of each other request.
type Intake struct {
	DB       *store.DB
	Office   *tasks.Office
	Commands Commander
}

func (l *link) take(tx *store.Tx, m chat.Message) error {
	if m.Change == chat.Deleted {
		return l.withdraw(tx, m)
	}
	standing, err := l.standingOf(tx, m)
	if err == nil && !m.Direct {
		err = gates.VoidShown(tx, m.Text)
	}
	if err != nil {
		return err
	}
	if standing.Disabled {
		return l.takeWhileDisabled(tx, m, standing)
	}
	if m.Quote != nil {
		if err := l.checkQuote(tx, &m); err != nil {
			return err
		}
	}
	if m.Change == chat.Edited {
		return l.edit(tx, m)
	}
	role, obey, err := l.read(tx, m, standing)
	if err != nil {
		return err
	}
	kept := m
	if role == memory.Request && !m.Direct { // a follow-up too, which a reading of its thread may have stored as talk
		kept.Audience = chat.ToBot
	}
	if obey != nil {
		return l.obeyOnce(tx, kept, func() error { return l.unlessBot(tx, m, standing, obey) })
	}
	text, files := l.worded(m)
	if length := utf8.RuneCountInString(text); role == memory.Request && length > longestRequest {
		kept.Text = clip.Line(kept.Text, 200) // for a channel that shows what is stored
		return l.obeyOnce(tx, kept, func() error { return refuseLength(tx, m, length) })
	}
	kept.Text = text
	id, fresh, err := memory.Record(tx, kept, role)
	if err != nil || !fresh {
		return err
	}
	if err := l.fetch(tx, m.Chat, files); err != nil || role == memory.Talk {
		return err
	}
	return l.unlessBot(tx, m, standing, func() error { return l.enqueue(tx, m, kept.Text, id, standing) })
}

// read tells talk from a request, and a request from a command. It goes by the sender's own words alone.
func (l *link) read(tx *store.Tx, m chat.Message, standing gates.Standing) (role memory.Role, obey func() error, err error) {
	switch role, err = roleOf(tx, m); {
	case err != nil:
	case standing.Muted || m.Audience == chat.Unserved:
		if role == memory.Request || m.Audience == chat.Unserved {
			obey, err = l.Commands.Overhear(tx, m, standing)
		}
		role = memory.Talk
	case role == memory.Request:
		obey, err = l.Commands.Match(tx, m, standing)
	case m.Audience == chat.ToAnyone && len(m.Text) <= longestOverheard:
		obey, err = l.Commands.Overhear(tx, m, standing)
	}
	return role, obey, err
}

func (l *link) obeyOnce(tx *store.Tx, m chat.Message, obey func() error) error {
	if !l.traits.ShowsStored {
		m.Text = ""
	}
	if _, fresh, err := memory.Record(tx, m, memory.Command); err != nil || !fresh {
		return err
	}
	return obey()
}

func refuseLength(tx *store.Tx, m chat.Message, length int) error {
	language, _ := chat.LanguageOf(m.Text)
	return tasks.Respond(tx, m, fmt.Sprintf(configs.PhrasesIn(language).RequestTooLong, humanize.Comma(int64(length)), humanize.Comma(longestRequest)))
}

func (l *link) edit(tx *store.Tx, m chat.Message) error {
	before, err := memory.TextOf(tx, m.Chat, m.Key)
	if err != nil {
		return err
	}
	text, files := l.worded(m)
	if saved := chat.InboxPrefix(m.Key); l.Inbox != nil && strings.Count(text, saved) < strings.Count(before, saved) {
		l.replaceFiles(tx, m, files)
	}
	return memory.Edit(tx, m.Chat, m.Key, text)
}

func (l *link) withdraw(tx *store.Tx, m chat.Message) error {
	if l.traits.OptIn { // or a chat that was never enabled would leave a trace
		if heard, err := store.Exists(tx, `SELECT 1 FROM messages WHERE chat = $1`, m.Chat); !heard {
			return err
		}
	}
	if l.Inbox != nil {
		l.replaceFiles(tx, m, nil)
	}
	return memory.Withdraw(tx, m.Chat, m.Key)
}

func (l *link) enqueue(tx *store.Tx, m chat.Message, request string, id int64, standing gates.Standing) error {
	language, err := languageOf(tx, m, id)
	if err == nil && standing.Role == gates.Owner {
		err = gates.NoteOwnerLanguage(tx, language)
	}
	if err != nil {
		return err
	}
	_, refusal, err := l.Office.Admit(tx, tasks.Task{
		Kind: tasks.Answer, Chat: m.Chat, Direct: m.Direct, Thread: m.Thread, Sender: m.Sender, SenderName: m.SenderName,
		Message: id, Request: request, Language: language, Brief: tasks.Brief{Criteria: goal.Read(m.Text)},
	}, standing)
	if refusal == nil && standing.Paused && standing.Role != gates.Owner {
		once := tasks.Once{Name: "paused in " + string(m.Chat), Until: time.Now().Add(pauseNoticeLasts)}
		refusal = &tasks.Refusal{Reply: configs.PhrasesIn(language).PausedNotice, Once: once}
	}
	if err != nil {
		return err
	}
	if refusal != nil {
		return refusal.Answer(tx, m)
	}
	if channel, ok := l.channel.(Acknowledger); ok {
		tx.AfterCommit(func() {
			l.later("a request was not acknowledged", m.Chat, acknowledgeTime, func(ctx context.Context) error { return channel.Acknowledge(ctx, m) })
		})
	}
	return nil
}

func roleOf(tx *store.Tx, m chat.Message) (memory.Role, error) {
	if m.Direct || m.Audience == chat.ToBot {
		return memory.Request, nil
	}
	if m.Audience != chat.ToAnyone || m.Thread == "" || m.Thread == m.Key {
		return memory.Talk, nil
	}
	followsUp, err := memory.InConversation(tx, m)
	if followsUp {
		return memory.Request, err
	}
	return memory.Talk, err
}

// languageOf falls back, for a request that has no words, on what came with
// it, and then on the talk before it.
func languageOf(tx *store.Tx, m chat.Message, id int64) (chat.Language, error) {
	language, sure := chat.LanguageOf(m.Text)
	if sure {
		return language, nil
	}
	if language, sure := chat.LanguageOf(broughtWords(m)); sure {
		return language, nil
	}
	talk, err := memory.Recent(tx, m.Chat, m.Thread, id)
	for i := len(talk) - 1; i >= 0 && !sure; i-- {
		own, _, _ := strings.Cut(talk[i].Text, chat.Forwarded)
		language, sure = chat.LanguageOf(own)
	}
	return language, err
}
