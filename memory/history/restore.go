package history

import (
	"errors"
	"fmt"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
)

// restore stores a line that Export wrote.
func restore(tx *store.Tx, e *Entry, tally *Tally) error {
	d := e.Details
	known, err := idOf(tx, e.Chat, e.Key)
	if err != nil || known != 0 {
		tally.Known++
		return err
	}
	var request int64
	if d.ReplyTo != "" {
		if request, err = idOf(tx, e.Chat, d.ReplyTo); err != nil {
			return err
		}
	}
	switch {
	case d.Role == memory.OpenNote && d.Note != nil:
		return restoreNote(tx, e, request, tally)
	case d.Role == memory.Answer:
		e.Sender, e.SenderName = "", ""
	case d.Role != memory.Talk && d.Role != memory.Request:
		e.Problem = fmt.Errorf("its role %q is not talk, request, answer, or note with its details", d.Role)
		return nil
	}
	tally.Added++
	return tx.Exec(`
		INSERT INTO messages (chat, platform_key, thread, role, sender, sender_name, text, sent_at, reply_to) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		e.Chat, e.Key, d.Thread, d.Role, e.Sender, e.SenderName, e.Text, store.Time{Time: e.Time}, request)
}

func restoreNote(tx *store.Tx, e *Entry, source int64, tally *Tally) (err error) {
	d := e.Details.Note
	n := memory.Note{
		Chat: e.Chat, Text: e.Text, Retired: d.Retired, Author: e.Sender, AuthorName: e.SenderName, ByOwner: d.ByOwner, Direct: d.Direct,
		Source: source, HeldFrom: store.Time{Time: e.Time}, LearnedAt: store.Time{Time: e.Time},
	}
	if d.HeldFrom != "" {
		if n.HeldFrom.Time, e.Problem = ParseTime(string(d.HeldFrom), e.Time.Location()); e.Problem != nil {
			return nil //nolint:nilerr // it is reported after the commit, and spares the rest
		}
	}
	if d.Replaces != "" {
		if n.Replaces, err = idOf(tx, e.Chat, d.Replaces); err != nil {
			return err
		}
	}
	if err = memory.RestoreNote(tx, n, e.Key); errors.Is(err, memory.ErrBadNote) {
		e.Problem, err = err, nil
	} else {
		tally.Added++
	}
	return err
}

func idOf(tx *store.Tx, in chat.ID, key string) (int64, error) {
	var id, millis int64
	_, _ = fmt.Sscanf(key, ownKey, &id, &millis) // any other key leaves id 0, which no row has
	id, _, err := store.One(tx, store.Value[int64], `SELECT id FROM messages WHERE chat = $1 AND platform_key = $2
		UNION ALL SELECT id FROM messages WHERE id = $3 AND chat = $1 AND sent_at = $4 AND platform_key IS NULL`, in, key, id, millis)
	return id, err
}
