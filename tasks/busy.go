package tasks

import (
	"reins/internal/chat"
	"reins/internal/store"
)

// Underway is a request whose asker is waiting for the bot, and not for a person.
type Underway struct {
	Task        int64
	Status      Status
	Chat        chat.ID
	Thread, Key string // of the message that asked
	Language    chat.Language
	Since       store.Time // when it was asked, or last resumed
	Calls       int        // that have succeeded
}

// Busy lists, oldest first, a channel's requests that have been under way since a time.
func Busy(tx *store.Tx, channel string, since store.Time, most int) ([]Underway, error) {
	columns := func(u *Underway) []any {
		return []any{&u.Task, &u.Status, &u.Chat, &u.Thread, &u.Key, &u.Language, &u.Since, &u.Calls}
	}
	// "id + 0" keeps SQLite to the index of open tasks.
	return store.All(tx, columns, `
		SELECT t.id, status, t.chat, t.thread, m.platform_key, language, ready_at,
			(SELECT count(*) FROM tool_use_log WHERE task_id = t.id AND outcome = 'ok')
		FROM (SELECT id, status, chat, thread, message_id, language, ready_at FROM bot_tasks
			WHERE ended_at = 0 AND lane > $1 || ':' AND lane < $1 || ';' AND kind = 'answer' AND waits_for IN ('', 'children') AND ready_at <= $2
			ORDER BY id + 0 LIMIT $3) AS t
		JOIN messages m ON m.id = t.message_id WHERE m.platform_key IS NOT NULL ORDER BY t.id`, channel, since, most)
}
