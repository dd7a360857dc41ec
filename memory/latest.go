package memory

import (
	"slices"

	"reins/internal/chat"
	"reins/internal/store"
)

// LatestByPeople lists the last messages that people sent in a chat, oldest first.
func LatestByPeople(tx *store.Tx, in chat.ID, count int) ([]Message, error) {
	messages, err := store.All(tx, messageColumns, selectMessages+`WHERE chat = $1 AND role IN ('talk', 'request', 'command') ORDER BY id DESC LIMIT $2`, in, count)
	slices.Reverse(messages)
	return messages, err
}

// LatestNotes lists the last version of a chat's newest notes, retired ones too.
func LatestNotes(tx *store.Tx, in chat.ID, count int) ([]Note, error) {
	return store.All(tx, noteColumns, selectNotes+`AND n.chat = $1 AND n.closed_at = 0 AND m.role <> 'hidden' ORDER BY n.number DESC LIMIT $2`, in, count)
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
