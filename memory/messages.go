// Package memory holds what was said. Every query is scoped to one chat, so
// nothing from one chat can reach another's task.
package memory

import (
	"cmp"
	"math"
	"slices"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory/search"
)

// Role is a message's part in the conversation with the bot.
type Role string

// The roles of a message.
const (
	Talk    Role = "talk"    // said among members
	Request Role = "request" // became a task
	Answer  Role = "answer"  // the bot's
	Command Role = "command" // kept so that a redelivery is recognised, and on most channels without its words

	OpenNote Role = "note"     // a note's version in force
	OldNote  Role = "old_note" // one that was corrected or retired
	Hidden   Role = "hidden"   // withdrawn, edited over, forgotten or erased; no task is shown it
)

// Message is a stored message.
type Message struct {
	ID         int64
	Key        string
	Role       Role
	Sender     chat.UserID
	SenderName string
	Text       string
	SentAt     store.Time
	ReplyTo    int64 // for an Answer: its request's ID
	Task       int64 // for an Answer: the task that made it
}

const selectMessages = `SELECT id, COALESCE(platform_key, ''), role, sender, sender_name, text, sent_at, reply_to, task_id FROM messages `

func messageColumns(m *Message) []any {
	return []any{&m.ID, &m.Key, &m.Role, &m.Sender, &m.SenderName, &m.Text, &m.SentAt, &m.ReplyTo, &m.Task}
}

// Record stores a person's message. It reports false for one already stored,
// unless that was talk and now turns out to be for the bot, as after an edit. Of a
// forgotten account's talk it keeps nothing, and of a request only the key.
func Record(tx *store.Tx, m chat.Message, role Role) (id int64, fresh bool, err error) {
	forgotten, err := IsForgotten(tx, chat.AccountOf(m.Chat, m.Sender))
	if err != nil || forgotten && role == Talk {
		return 0, false, err
	}
	if forgotten {
		role, m.SenderName, m.Text = Hidden, "", ""
	}
	id, fresh, err = store.One(tx, store.Value[int64], `
		INSERT INTO messages (chat, platform_key, thread, role, sender, sender_name, text, sent_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (chat, platform_key) WHERE platform_key IS NOT NULL DO NOTHING RETURNING id`,
		m.Chat, m.Key, m.Thread, role, m.Sender, m.SenderName, m.Text, store.Time{Time: m.Time})
	if err != nil || fresh || m.Audience != chat.ToBot {
		return id, fresh, err
	}
	stored, _, err := byKey(tx, m.Chat, m.Key)
	if err != nil || stored.role != Talk {
		return 0, false, err
	}
	return stored.ID, true, cmp.Or(Edit(tx, m.Chat, m.Key, m.Text),
		tx.Exec(`UPDATE messages SET role = $2 WHERE id = $1`, stored.ID, role), search.Index(tx, stored.ID))
}

// RecordAnswer stores what a task answered to the message with id request,
// unless that message is hidden.
func RecordAnswer(tx *store.Tx, request, task int64, text string) error {
	return tx.Exec(`
		INSERT INTO messages (chat, thread, role, sender, sender_name, text, sent_at, reply_to, task_id)
		SELECT chat, thread, 'answer', '', '', $2, $3, id, $4 FROM messages WHERE id = $1 AND role <> 'hidden'`,
		request, text, store.Now(), task)
}

// LastAnswerAt is when the bot last answered in a chat, or zero.
func LastAnswerAt(tx *store.Tx, in chat.ID) (store.Time, error) {
	at, _, err := store.One(tx, store.Value[store.Time], `SELECT sent_at FROM messages WHERE chat = $1 AND role = 'answer' ORDER BY id DESC LIMIT 1`, in)
	return at, err
}

// AnswerFor finds the task behind an answer in m's chat: the one with a number,
// or if that is 0, the latest, preferring m's thread and then m's sender.
func AnswerFor(tx *store.Tx, m chat.Message, number int64) (int64, bool, error) {
	return store.One(tx, store.Value[int64], `
		SELECT a.task_id FROM (SELECT id, task_id, thread, reply_to FROM messages WHERE chat = $1 AND role = 'answer' AND $2 IN (0, task_id) ORDER BY id DESC LIMIT 20) a
		JOIN messages asked ON asked.id = a.reply_to ORDER BY a.thread = $3 DESC, asked.sender = $4 DESC, a.id DESC LIMIT 1`, m.Chat, number, m.Thread, m.Sender)
}

// InConversation reports whether the last thing that m's sender said in m's
// thread, before m, was said to the bot. m may be stored already.
func InConversation(tx *store.Tx, m chat.Message) (bool, error) {
	stored, _, err := byKey(tx, m.Chat, m.Key)
	if err != nil {
		return false, err
	}
	before := cmp.Or(stored.ID, math.MaxInt64)
	asked, found, err := store.One(tx, store.Value[int64],
		`SELECT id FROM messages WHERE chat = $1 AND thread = $2 AND sender = $3 AND role = 'request' AND id + 0 < $4 ORDER BY id DESC LIMIT 1`,
		m.Chat, m.Thread, m.Sender, before)
	if !found {
		return false, err
	}
	movedOn, err := store.Exists(tx, `SELECT 1 FROM messages WHERE chat = $1 AND thread = $2 AND id > $3 AND id + 0 < $5 AND sender = $4 AND role IN ('talk', 'request')`,
		m.Chat, m.Thread, asked, m.Sender, before)
	return !movedOn, err
}

// OthersAsked reports whether anyone but asker has made a request in a thread.
func OthersAsked(tx *store.Tx, in chat.ID, thread string, asker chat.UserID) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM messages WHERE chat = $1 AND thread = $2 AND role = 'request' AND sender <> $3`,
		in, thread, asker)
}

// AnswerTo returns the last answer to the message with id request, unless it is hidden or gone.
func AnswerTo(tx *store.Tx, request int64) (Message, bool, error) {
	return store.One(tx, messageColumns, selectMessages+`WHERE reply_to <> 0 AND reply_to = $1 AND role || '' = 'answer' ORDER BY id DESC LIMIT 1`, request)
}

// IsReply reports whether a message is in a thread that another began.
func IsReply(tx *store.Tx, id int64) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM messages WHERE id = $1 AND thread <> '' AND thread <> platform_key`, id)
}

// LatestByPeople lists the last messages that people sent in a chat, oldest first.
func LatestByPeople(tx *store.Tx, in chat.ID, count int) ([]Message, error) {
	messages, err := store.All(tx, messageColumns, selectMessages+`WHERE chat = $1 AND role IN ('talk', 'request', 'command') ORDER BY id DESC LIMIT $2`, in, count)
	slices.Reverse(messages)
	return messages, err
}
