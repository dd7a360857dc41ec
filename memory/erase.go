package memory

import (
	"cmp"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory/learned"
	"reins/memory/search"
)

// OfChat lists all of a chat's messages and notes.
func OfChat(tx *store.Tx, in chat.ID) ([]Ref, error) {
	return store.All(tx, refColumns, `SELECT id, chat, sent_at FROM messages WHERE chat = $1`, in)
}

// OfNote lists a note's versions, the requests that made them, and the answers to those.
func OfNote(tx *store.Tx, number int64) ([]Ref, error) {
	return store.All(tx, refColumns, `
		WITH versions AS (SELECT message_id, source FROM notes WHERE number = $1)
		SELECT id, chat, sent_at FROM messages WHERE id IN (SELECT message_id FROM versions UNION SELECT source FROM versions)
		UNION SELECT id, chat, sent_at FROM messages WHERE reply_to <> 0 AND reply_to IN (SELECT source FROM versions)`, number)
}

// AnswersOf lists what a task answered to its request.
func AnswersOf(tx *store.Tx, request, task int64) ([]Ref, error) {
	return store.All(tx, refColumns, `SELECT id, chat, sent_at FROM messages WHERE reply_to <> 0 AND reply_to = $1 AND task_id = $2`, request, task)
}

// Row is any stored text, hidden or not. Only erasing may look at one.
type Row struct {
	Ref
	Text                        string
	IsAnswer, IsNote, IsCommand bool
}

// Rows lists up to a count of a chat's rows whose ids are after one, in their order.
func Rows(tx *store.Tx, in chat.ID, after int64, count int) ([]Row, error) {
	return store.All(tx, func(r *Row) []any { return append(refColumns(&r.Ref), &r.Text, &r.IsAnswer, &r.IsNote, &r.IsCommand) }, `
		SELECT id, chat, sent_at, text, sender = '', EXISTS (SELECT 1 FROM notes WHERE message_id = id), role = 'command'
		FROM messages WHERE chat = $1 AND id > $2 ORDER BY id LIMIT $3`, in, after, count)
}

// RedactCommands goes through the commands whose words are kept, in every chat, since one may be about any other.
func RedactCommands(tx *store.Tx, redact func(string) string) error {
	commands, err := store.All(tx, messageColumns, selectMessages+`WHERE role = 'command' AND text <> ''`)
	for _, m := range commands {
		if text := redact(m.Text); text != m.Text {
			err = cmp.Or(err, tx.Exec(`UPDATE messages SET text = $2 WHERE id = $1`, m.ID, text))
		}
	}
	return err
}

// Blank takes rows' texts and names away for good. Their keys stay, so that
// neither a redelivery nor an import brings them back.
func Blank(tx *store.Tx, refs ...Ref) error {
	err := Hide(tx, refs...)
	for _, r := range refs {
		err = cmp.Or(err, tx.Exec(`UPDATE messages SET text = '', sender_name = '' WHERE id = $1`, r.ID))
	}
	return err
}

// Delete removes rows altogether.
func Delete(tx *store.Tx, refs ...Ref) error {
	err := cmp.Or(search.Drop(tx, idsOf(refs)...), dropDigests(tx, refs))
	for _, r := range refs {
		err = cmp.Or(err, learned.Unsay(tx, r.Chat, r.ID, r.SentAt), tx.Exec(`DELETE FROM messages WHERE id = $1`, r.ID), tx.Exec(`DELETE FROM notes WHERE message_id = $1`, r.ID))
	}
	return err
}

// EraseInstructions removes all the standing instructions that a chat has had.
func EraseInstructions(tx *store.Tx, in chat.ID) error {
	return tx.Exec(`DELETE FROM instructions WHERE chat = $1`, in)
}

// SentBefore lists up to a count of a chat's messages from before a time. Notes are not among them.
func SentBefore(tx *store.Tx, in chat.ID, before time.Time, count int) ([]Ref, error) {
	return store.All(tx, refColumns, `SELECT id, chat, sent_at FROM messages WHERE chat = $1 AND sent_at < $2
		AND NOT EXISTS (SELECT 1 FROM notes WHERE message_id = id) ORDER BY sent_at LIMIT $3`, in, store.Time{Time: before}, count)
}
