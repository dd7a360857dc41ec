package search

import (
	"errors"
	"slices"

	"reins/internal/chat"
	"reins/internal/store"
)

const (
	selectHits = `SELECT ` + HitFields + ` FROM messages WHERE chat = $1 `
	spoken     = `AND role IN ('talk', 'request', 'answer') `
	inThread   = `AND thread = $5 AND thread <> '' `
	earlier    = `AND (sent_at, id) < ($2, $3) ORDER BY sent_at DESC, id DESC LIMIT $4 + 0`
	later      = `AND (sent_at, id) > ($2, $3) ORDER BY sent_at, id LIMIT $4 + 0`
)

func load(tx *store.Tx, in chat.ID, id int64) (Hit, bool, error) {
	h, found, err := store.One(tx, HitColumns, selectHits+`AND id = $2`, in, id)
	return h, found && h.searchable(), err
}

// Around returns up to each messages on either side of one, oldest first. A
// reply's neighbours are those of its thread, and a thread's first message is
// followed by its replies. A note has none, and neither has a message that is
// not searchable in this chat.
func Around(tx *store.Tx, in chat.ID, id int64, each int) (before, after []Hit, err error) {
	h, found, err := load(tx, in, id)
	if err != nil || !found {
		return nil, nil, err
	}
	return around(tx, in, h, each)
}

func around(tx *store.Tx, in chat.ID, h Hit, each int) (before, after []Hit, err error) {
	if h.Role == noteRole || each <= 0 {
		return nil, nil, nil
	}
	read := func(query string, thread ...any) []Hit {
		hits, failure := store.All(tx, HitColumns, query, append([]any{in, h.SentAt, h.ID, each}, thread...)...)
		err = errors.Join(err, failure)
		return hits
	}
	isReply := h.Thread != "" && h.Thread != h.Key
	if isReply {
		before = read(selectHits+spoken+inThread+earlier, h.Thread)
	} else {
		before = read(selectHits + spoken + earlier)
	}
	if h.Thread != "" {
		after = read(selectHits+spoken+inThread+later, h.Thread)
	}
	if !isReply && len(after) == 0 {
		after = read(selectHits + spoken + later)
	}
	slices.Reverse(before)
	return before, after, err
}
