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
	selectEntries = `SELECT ` + search.HitFields + ` FROM messages
		WHERE chat = $1 AND role IN ('talk', 'request', 'answer') `
	inPeriod = `AND (sent_at, id) > ($2, $3) AND sent_at < $4 ORDER BY sent_at, id`
)

// Said returns the message with an id, if it is in this chat and not hidden.
func Said(tx *store.Tx, in chat.ID, id int64) (Entry, bool, error) {
	return store.One(tx, search.HitColumns, selectEntries+`AND id = $2`, in, id)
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
	return store.InPages(tx, search.HitColumns, yield, query, Entry{}, func(last Entry) []any {
		if last.ID == 0 {
			return append([]any{p.Chat, from, 0, to}, thread...)
		}
		return append([]any{p.Chat, last.SentAt, last.ID, to}, thread...)
	})
}
