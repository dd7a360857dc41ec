// Package memory holds what was said. Every query is scoped to one chat, so
// nothing from one chat can reach another's task.
package memory

import (
	"reins/internal/chat"
	"reins/internal/store"
)

// Role is a message's part in the conversation with the bot.
type Role string

// The roles of a message.
const (
	Talk    Role = "talk"    // said among members
	Request Role = "request" // became a task
	Answer  Role = "answer"  // the bot's
)

// Message is a stored message.
type Message struct {
	ID         int64
	Key        string
	Role       Role
	SenderName string
	Text       string
	SentAt     store.Time
	ReplyTo    int64 // for an Answer: its request's ID
	Task       int64 // for an Answer: the task that made it
}

const selectMessages = `SELECT id, COALESCE(platform_key, ''), role, sender_name, text, sent_at, reply_to, task_id FROM messages `

func messageColumns(m *Message) []any {
	return []any{&m.ID, &m.Key, &m.Role, &m.SenderName, &m.Text, &m.SentAt, &m.ReplyTo, &m.Task}
}

// Record stores a person's message. It reports false for one already stored.
func Record(tx *store.Tx, m chat.Message, role Role) (id int64, fresh bool, err error) {
	return store.One(tx, store.Value[int64], `
		INSERT INTO messages (chat, platform_key, thread, role, sender, sender_name, text, sent_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING id`,
		m.Chat, m.Key, m.Thread, role, m.Sender, m.SenderName, m.Text, store.Time{Time: m.Time})
}

// RecordAnswer stores what a task answered to the message with id request.
func RecordAnswer(tx *store.Tx, request, task int64, text string) error {
	return tx.Exec(`
		INSERT INTO messages (chat, thread, role, sender, sender_name, text, sent_at, reply_to, task_id)
		SELECT chat, thread, 'answer', '', '', $2, $3, id, $4 FROM messages WHERE id = $1`,
		request, text, store.Now(), task)
}

// InConversation reports whether the bot has answered in m's thread, and the
// last thing that m's sender said there was said to the bot.
func InConversation(tx *store.Tx, m chat.Message) (bool, error) {
	last, _, err := store.One(tx, store.Value[Role],
		`SELECT role FROM messages WHERE chat = $1 AND thread = $2 AND sender = $3 ORDER BY id DESC LIMIT 1`,
		m.Chat, m.Thread, m.Sender)
	if err != nil || last != Request {
		return false, err
	}
	return store.Exists(tx, `SELECT 1 FROM messages WHERE chat = $1 AND thread = $2 AND role = 'answer'`, m.Chat, m.Thread)
}

// OthersAsked reports whether anyone but asker has made a request in a thread.
func OthersAsked(tx *store.Tx, in chat.ID, thread string, asker chat.UserID) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM messages WHERE chat = $1 AND thread = $2 AND role = 'request' AND sender <> $3`,
		in, thread, asker)
}
