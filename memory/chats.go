package memory

import (
	"time"

	"reins/internal/chat"
	"reins/internal/store"
)

// withChats names the chats that have anything on record. It steps through the index from one to the next.
const withChats = `WITH RECURSIVE chats (id) AS (
	SELECT min(chat) FROM messages UNION ALL SELECT (SELECT min(chat) FROM messages WHERE chat > chats.id) FROM chats WHERE id IS NOT NULL) `

// Chats lists the chats that have anything on record.
func Chats(tx *store.Tx) ([]chat.ID, error) {
	return store.All(tx, store.Value[chat.ID], withChats+`SELECT id FROM chats WHERE id IS NOT NULL`)
}

// HasChat reports whether a chat has anything on record.
func HasChat(tx *store.Tx, in chat.ID) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM messages WHERE chat = $1`, in)
}

// FirstSeen is the time of the oldest message that a chat has on record, or zero.
func FirstSeen(tx *store.Tx, in chat.ID) (time.Time, error) {
	first, _, err := store.One(tx, store.Value[store.Time],
		`SELECT sent_at FROM messages WHERE chat = $1 AND role NOT IN ('note', 'old_note') ORDER BY sent_at LIMIT 1`, in)
	return first.Time, err
}

// LastHeard gives each chat that has anything on record, and when that last grew.
func LastHeard(tx *store.Tx) (map[chat.ID]store.Time, error) {
	type row struct {
		in chat.ID
		at store.Time
	}
	heard := map[chat.ID]store.Time{}
	return heard, store.Each(tx, func(r *row) []any { return []any{&r.in, &r.at} }, func(r row) error {
		heard[r.in] = r.at
		return nil
	}, withChats+`SELECT id, (SELECT max(sent_at) FROM messages WHERE chat = chats.id) FROM chats WHERE id IS NOT NULL`)
}
