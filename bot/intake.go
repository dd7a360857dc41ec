package bot

import (
	"context"
	"fmt"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
	"reins/tasks"
)

// Intake stores what people say, and makes a task of each request.
type Intake struct {
	DB *store.DB
}

// Receive is a Receiver. Messages and their tasks commit together.
func (in Intake) Receive(ctx context.Context, messages ...chat.Message) error {
	err := in.DB.Write(ctx, func(tx *store.Tx) error {
		for _, m := range messages {
			if err := take(tx, m); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("storing a message: %w", err)
	}
	return nil
}

func take(tx *store.Tx, m chat.Message) error {
	role, err := roleOf(tx, m)
	if err != nil {
		return err
	}
	id, fresh, err := memory.Record(tx, m, role)
	if err != nil || !fresh || role != memory.Request {
		return err
	}
	language, err := languageOf(tx, m, id)
	if err != nil {
		return err
	}
	_, err = tasks.Enqueue(tx, tasks.Task{
		Kind: tasks.Answer, Chat: m.Chat, Direct: m.Direct, Thread: m.Thread, Sender: m.Sender, SenderName: m.SenderName,
		Message: id, Request: m.Text, Language: language,
	})
	return err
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
