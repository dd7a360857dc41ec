package memory

import (
	"math"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory/search"
)

// Entry is a message or a note, as search gives it.
type Entry = search.Hit

const (
	selectEntries = `SELECT id, COALESCE(platform_key, ''), thread, role, sender, sender_name, text, sent_at FROM messages
		WHERE chat = $1 AND role IN ('talk', 'request', 'answer') `
	inPeriod = `AND (sent_at, id) > ($2, $3) AND sent_at < $4 ORDER BY sent_at, id`
)

func entryColumns(e *Entry) []any {
	return []any{&e.ID, &e.Key, &e.Thread, &e.Role, &e.Sender, &e.SenderName, &e.Text, &e.SentAt}
}

// Said returns the message with an id, if it is in this chat and not hidden.
func Said(tx *store.Tx, in chat.ID, id int64) (Entry, bool, error) {
	return store.One(tx, entryColumns, selectEntries+`AND id = $2`, in, id)
}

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

// IsReply reports whether a message is in a thread that another began.
func IsReply(tx *store.Tx, id int64) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM messages WHERE id = $1 AND thread <> '' AND thread <> platform_key`, id)
}

// Period is a stretch of a chat, or of one thread in it.
type Period struct {
	Chat     chat.ID
	Thread   string
	From, To time.Time // from From up to, and without, To; zero leaves an end open
}

// Each yields what was said in the period, in order of time, until yield fails.
func (p Period) Each(tx *store.Tx, yield func(Entry) error) error {
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	if !p.From.IsZero() {
		from = p.From.UnixMilli()
	}
	if !p.To.IsZero() {
		to = p.To.UnixMilli()
	}
	query, thread := selectEntries+inPeriod, []any{}
	if p.Thread != "" {
		query, thread = selectEntries+`AND thread = $5 AND thread <> '' `+inPeriod, []any{p.Thread}
	}
	return store.InPages(tx, entryColumns, yield, query, Entry{}, func(last Entry) []any {
		if last.ID == 0 {
			return append([]any{p.Chat, from, 0, to}, thread...)
		}
		return append([]any{p.Chat, last.SentAt, last.ID, to}, thread...)
	})
}
