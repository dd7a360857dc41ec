package memory

import (
	"reins/internal/chat"
	"reins/internal/store"
)

// Text is a page that a task read, kept for that task's chat. It lasts as long
// as the task's trail, and is hidden with the request.
type Text struct {
	ID             int64
	Chat           chat.ID
	Key            string // the same for every link to the page
	Address, Title string
	Body           string
	Details        string // the reader's own record of it
	Task, Request  int64
	SavedAt        store.Time
}

const (
	selectTexts = `SELECT id, chat, page_key, address, title, body, details, task_id, request, saved_at FROM texts `
	textsShown  = selectTexts + `WHERE chat = $1 AND NOT EXISTS (SELECT 1 FROM messages m WHERE m.id = request AND m.role = 'hidden') `
)

func textColumns(t *Text) []any {
	return []any{&t.ID, &t.Chat, &t.Key, &t.Address, &t.Title, &t.Body, &t.Details, &t.Task, &t.Request, &t.SavedAt}
}

// SaveText keeps each wording of a page once, under the last task that read it.
func SaveText(tx *store.Tx, t Text) error {
	_, known, err := store.One(tx, store.Value[int64], `UPDATE texts SET task_id = $4, request = $5, saved_at = $6, address = $7
		WHERE chat = $1 AND page_key = $2 AND body = $3 RETURNING id`, t.Chat, t.Key, t.Body, t.Task, t.Request, store.Now(), t.Address)
	if known || err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO texts (chat, page_key, address, title, body, details, task_id, request, saved_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, t.Chat, t.Key, t.Address, t.Title, t.Body, t.Details, t.Task, t.Request, store.Now())
}

// TextAt finds a chat's latest copy of a page.
func TextAt(tx *store.Tx, in chat.ID, key string) (Text, bool, error) {
	return store.One(tx, textColumns, textsShown+`AND page_key = $2 ORDER BY saved_at DESC, id DESC LIMIT 1`, in, key)
}

// TextByID finds one of a chat's texts.
func TextByID(tx *store.Tx, in chat.ID, id int64) (Text, bool, error) {
	return store.One(tx, textColumns, textsShown+`AND id = $2`, in, id)
}

// EachText visits up to a count of a chat's texts, the newest first.
func EachText(tx *store.Tx, in chat.ID, count int, visit func(Text) error) error {
	return store.Each(tx, textColumns, visit, textsShown+`ORDER BY saved_at DESC, id DESC LIMIT $2`, in, count)
}

// DropTexts deletes those of a task's texts that must go.
func DropTexts(tx *store.Tx, task int64, mustGo func(Text) bool) error {
	texts, err := store.All(tx, textColumns, selectTexts+`WHERE task_id = $1`, task)
	for _, t := range texts {
		if err == nil && mustGo(t) {
			err = tx.Exec(`DELETE FROM texts WHERE id = $1`, t.ID)
		}
	}
	return err
}

// SharedAfter finds the first link or file that the sender of a request sent after it.
func SharedAfter(tx *store.Tx, in chat.ID, request int64) (Entry, bool, error) {
	id, found, err := store.One(tx, store.Value[int64], `
		SELECT m.id FROM messages asked JOIN messages m ON m.chat = asked.chat AND m.id > asked.id AND m.sender = asked.sender
		WHERE asked.chat = $1 AND asked.id = $2 AND m.role IN ('talk', 'request') AND (m.text LIKE '%://%' OR m.text LIKE '%' || $3 || '%')
		ORDER BY m.id LIMIT 1`, in, request, chat.Forwarded)
	if !found {
		return Entry{}, false, err
	}
	return Said(tx, in, id)
}
