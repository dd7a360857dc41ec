package bot

import (
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
)

// pauseNoticeLasts is how long a chat goes without hearing again that the bot is paused.
const pauseNoticeLasts = time.Hour

// Commander knows the commands that need no model.
type Commander interface {
	// Match returns how to obey a message, or nil if it is no command.
	Match(tx *store.Tx, m chat.Message, standing gates.Standing) (obey func() error, err error)
}

// Intake stores what people say, obeys commands, and makes a task of each other request.
type Intake struct {
	DB       *store.DB
	Office   *tasks.Office
	Commands Commander
}

func (in Intake) take(tx *store.Tx, m chat.Message) error {
	if m.Change == chat.Deleted {
		return memory.Withdraw(tx, m.Chat, m.Key)
	}
	standing, err := in.Office.Standing(tx, m.Chat, m.Sender)
	if err != nil || standing.Disabled && standing.Role != gates.Owner {
		return err
	}
	if m.Change == chat.Edited {
		return memory.Edit(tx, m.Chat, m.Key, m.Text)
	}
	if !m.Direct {
		if err := gates.NoteGroup(tx, m.Chat); err != nil {
			return err
		}
	}
	role, err := roleOf(tx, m)
	switch {
	case err != nil:
		return err
	case role == memory.Request && !standing.Muted:
		return in.takeRequest(tx, m, standing)
	case !standing.Disabled:
		_, _, err = memory.Record(tx, m, memory.Talk)
	}
	return err
}

func (in Intake) takeRequest(tx *store.Tx, m chat.Message, standing gates.Standing) error {
	obey, err := in.Commands.Match(tx, m, standing)
	if err != nil {
		return err
	}
	if obey == nil && standing.Disabled {
		language, _ := chat.LanguageOf(m.Text)
		obey = func() error { return tasks.Respond(tx, m, configs.PhrasesIn(language).DisabledHere) }
	}
	role, kept := memory.Request, m
	if obey != nil {
		role, kept.Text = memory.Command, ""
	}
	id, fresh, err := memory.Record(tx, kept, role)
	switch {
	case err != nil || !fresh:
		return err
	case obey != nil:
		return obey()
	}
	return in.enqueue(tx, m, id, standing)
}

func (in Intake) enqueue(tx *store.Tx, m chat.Message, id int64, standing gates.Standing) error {
	language, err := languageOf(tx, m, id)
	if err == nil && standing.Role == gates.Owner {
		err = gates.NoteOwnerLanguage(tx, language)
	}
	if err != nil {
		return err
	}
	_, refusal, err := in.Office.Admit(tx, tasks.Task{
		Kind: tasks.Answer, Chat: m.Chat, Direct: m.Direct, Thread: m.Thread, Sender: m.Sender, SenderName: m.SenderName,
		Message: id, Request: m.Text, Language: language,
	}, standing)
	if refusal == nil && standing.Paused && standing.Role != gates.Owner {
		once := tasks.Once{Name: "paused in " + string(m.Chat), Until: time.Now().Add(pauseNoticeLasts)}
		refusal = &tasks.Refusal{Reply: configs.PhrasesIn(language).PausedNotice, Once: once}
	}
	if err != nil || refusal == nil {
		return err
	}
	return refusal.Answer(tx, m)
}

func roleOf(tx *store.Tx, m chat.Message) (memory.Role, error) {
	if m.Direct || m.Audience == chat.ToBot {
		return memory.Request, nil
	}
	if m.Audience == chat.ToSomeoneElse || m.Thread == "" || m.Thread == m.Key {
		return memory.Talk, nil
	}
	followsUp, err := memory.InConversation(tx, m)
	if followsUp {
		return memory.Request, err
	}
	return memory.Talk, err
}

// languageOf falls back on the talk before a request that has no words, such
// as a bare link.
func languageOf(tx *store.Tx, m chat.Message, id int64) (chat.Language, error) {
	language, sure := chat.LanguageOf(m.Text)
	if sure {
		return language, nil
	}
	talk, err := memory.Recent(tx, m.Chat, m.Thread, id)
	for i := len(talk) - 1; i >= 0 && !sure; i-- {
		language, sure = chat.LanguageOf(talk[i].Text)
	}
	return language, err
}
