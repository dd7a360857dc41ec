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
	chats, err := Chats(tx)
	heard := make(map[chat.ID]store.Time, len(chats))
	for i := 0; i < len(chats) && err == nil; i++ {
		heard[chats[i]], _, err = store.One(tx, store.Value[store.Time], `SELECT max(sent_at) FROM messages WHERE chat = $1`, chats[i])
	}
	return heard, err
}
