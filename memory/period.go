package memory

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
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
	inPeriod = `AND sent_at >= $2 AND sent_at < $3 ORDER BY sent_at, id`
)

func entryColumns(e *Entry) []any {
	return []any{&e.ID, &e.Key, &e.Thread, &e.Role, &e.Sender, &e.SenderName, &e.Text, &e.SentAt}
}

// Said returns the message with an id, if it is in this chat and not hidden.
func Said(tx *store.Tx, in chat.ID, id int64) (Entry, bool, error) {
	return store.One(tx, entryColumns, selectEntries+`AND id = $2`, in, id)
}

// Chats lists the chats that have anything on record. It steps through the index from one to the next.
func Chats(tx *store.Tx) ([]chat.ID, error) {
	return store.All(tx, store.Value[chat.ID], `
		WITH RECURSIVE chats (id) AS (
			SELECT min(chat) FROM messages UNION ALL SELECT (SELECT min(chat) FROM messages WHERE chat > chats.id) FROM chats WHERE id IS NOT NULL)
		SELECT id FROM chats WHERE id IS NOT NULL`)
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
	if p.Thread != "" {
		return store.Each(tx, entryColumns, yield, selectEntries+`AND thread = $4 AND thread <> '' `+inPeriod, p.Chat, from, to, p.Thread)
	}
	return store.Each(tx, entryColumns, yield, selectEntries+inPeriod, p.Chat, from, to)
}

// Digest is what a model made of a run of messages. It is known by their ids
// and texts, so it can never stand for a run that has changed.
type Digest struct {
	Text     string
	Messages int

	fingerprint string
}

func fingerprint(run []Entry) string {
	sum := sha256.New()
	for _, e := range run {
		fmt.Fprintf(sum, "%d %d %s", e.ID, len(e.Text), e.Text)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// Digests finds the stored digests of runs within talk, by where each run begins.
// Of two that begin together, it gives the longer.
func Digests(tx *store.Tx, in chat.ID, talk []Entry) (map[int]Digest, error) {
	found := map[int]Digest{}
	if len(talk) == 0 {
		return found, nil
	}
	position := make(map[int64]int, len(talk))
	for i, e := range talk {
		position[e.ID] = i
	}
	type row struct {
		Digest
		first int64
	}
	return found, store.Each(tx, func(r *row) []any { return []any{&r.first, &r.Messages, &r.fingerprint, &r.Text} }, func(r row) error {
		i, begins := position[r.first]
		if end := i + r.Messages; begins && end <= len(talk) && r.Messages > found[i].Messages && fingerprint(talk[i:end]) == r.fingerprint {
			found[i] = r.Digest
		}
		return nil
	}, `SELECT first_id, messages, fingerprint, text FROM digests WHERE chat = $1 AND first_at >= $2 AND first_at <= $3`,
		in, talk[0].SentAt, talk[len(talk)-1].SentAt)
}

// ErrChanged means that a message was edited, hidden or erased while it was being read.
var ErrChanged = errors.New("a message changed while it was being read")

// SaveDigest stores a digest under the chat whose messages it is of.
func SaveDigest(tx *store.Tx, in chat.ID, run []Entry, text string) error {
	for _, e := range run {
		if now, found, err := Said(tx, in, e.ID); !found || now.Text != e.Text {
			return cmp.Or(err, ErrChanged)
		}
	}
	return tx.Exec(`INSERT INTO digests (chat, first_at, fingerprint, first_id, last_at, messages, text)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		in, run[0].SentAt, fingerprint(run), run[0].ID, run[len(run)-1].SentAt, len(run), text)
}

// dropDigests deletes each digest whose time holds any of the messages.
func dropDigests(tx *store.Tx, refs []Ref) error {
	times := map[chat.ID][]int64{}
	for _, r := range refs {
		times[r.Chat] = append(times[r.Chat], r.SentAt.UnixMilli())
	}
	for in, at := range times {
		slices.Sort(at)
		spans, err := store.All(tx, spanColumns, `SELECT first_at, last_at FROM digests WHERE chat = $1 AND first_at <= $2 AND last_at >= $3`,
			in, at[len(at)-1], at[0])
		for _, s := range spans {
			if s.HoldsAny(at) {
				err = cmp.Or(err, tx.Exec(`DELETE FROM digests WHERE chat = $1 AND first_at = $2 AND last_at = $3`, in, s.Least, s.Most))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Span is the numbers from Least to Most.
type Span struct{ Least, Most int64 }

func spanColumns(s *Span) []any { return []any{&s.Least, &s.Most} }

// HoldsAny reports whether any of the sorted numbers is in the span.
func (s Span) HoldsAny(sorted []int64) bool {
	i, _ := slices.BinarySearch(sorted, s.Least)
	return i < len(sorted) && sorted[i] <= s.Most
}

// Reading is a span of one chat's messages, by id, that a task was shown.
type Reading struct {
	Chat chat.ID
	Span
}

// RecordReading reports false if the task had been shown exactly this before.
func RecordReading(tx *store.Tx, task int64, r Reading) (fresh bool, err error) {
	_, fresh, err = store.One(tx, store.Value[int64], `INSERT INTO readings (task_id, chat, least_id, most_id)
		VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING task_id`, task, r.Chat, r.Least, r.Most)
	return fresh, err
}

// Readings lists what a task's tools have shown it.
func Readings(tx *store.Tx, task int64) ([]Reading, error) {
	return store.All(tx, func(r *Reading) []any { return append([]any{&r.Chat}, spanColumns(&r.Span)...) },
		`SELECT chat, least_id, most_id FROM readings WHERE task_id = $1`, task)
}
