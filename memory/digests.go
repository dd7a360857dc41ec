package memory

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"reins/internal/chat"
	"reins/internal/store"
)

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
	for in, at := range sortedByChat(refs, func(r Ref) int64 { return r.SentAt.UnixMilli() }) {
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
