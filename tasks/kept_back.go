package tasks

import (
	"cmp"
	"strings"
	"time"

	"reins/gates"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory"
)

const keptBackLife = 7 * 24 * time.Hour

// KeptBack is a message that a channel keeps in its state until it knows whose
// it is. Unlike the rest of that state it expires, and goes with any chat or
// member whose it may be.
type KeptBack struct {
	Key     string
	Value   []byte
	Words   string // which erasing follows into notices
	Talk    bool   // it asks nothing, so it is not kept for someone who is forgotten
	Chats   []chat.ID
	Senders []chat.Account
}

// KeepBack stores a message under its key.
func KeepBack(tx *store.Tx, channel string, k KeptBack) error {
	var about strings.Builder
	for _, in := range k.Chats {
		about.WriteString(spaced(gates.OfChat(in)))
	}
	for _, sender := range k.Senders {
		if forgotten, err := memory.IsForgotten(tx, sender); forgotten && k.Talk || err != nil {
			return err
		}
		about.WriteString(spaced(gates.OfAccount(sender)))
	}
	tx.WakeAt(healthTopic, time.Now().Add(keptBackLife))
	return tx.Exec(`INSERT INTO channel_state (channel, name, value, kept_at, words, about) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT DO NOTHING`, channel, k.Key, k.Value, store.Now(), k.Words, about.String())
}

func spaced(s gates.Subject) string { return " " + string(s) + " " }

const keptBackOf = `FROM channel_state WHERE kept_at > 0 AND replace(about, $1, '') <> about`

// WordsKeptBack lists the words of the messages that may be a chat's or an account's.
func WordsKeptBack(tx *store.Tx, of gates.Subject) ([]string, error) {
	return store.All(tx, store.Value[string], `SELECT words `+keptBackOf, spaced(of))
}

// DropKeptBack deletes those messages.
func DropKeptBack(tx *store.Tx, of gates.Subject) error {
	return tx.Exec(`DELETE `+keptBackOf, spaced(of))
}

// ExpireKeptBack deletes what was kept back before a time, and sets an alarm for the rest.
func ExpireKeptBack(tx *store.Tx, before time.Time) error {
	err := tx.Exec(`DELETE FROM channel_state WHERE kept_at > 0 AND kept_at <= $1`, store.Time{Time: before})
	oldest, found, failed := store.One(tx, store.Value[store.Time], `SELECT kept_at FROM channel_state WHERE kept_at > 0 ORDER BY kept_at LIMIT 1`)
	if found {
		tx.WakeAt(healthTopic, oldest.Add(keptBackLife))
	}
	return cmp.Or(err, failed)
}
