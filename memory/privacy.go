package memory

import (
	"cmp"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory/learned"
	"reins/memory/search"
)

// Ref is where a stored message is.
type Ref struct {
	ID     int64
	Chat   chat.ID
	SentAt store.Time
}

func refColumns(r *Ref) []any { return []any{&r.ID, &r.Chat, &r.SentAt} }

func idsOf(refs []Ref) []int64 {
	ids := make([]int64, len(refs))
	for i, r := range refs {
		ids[i] = r.ID
	}
	return ids
}

// Hide takes messages and notes out of search, context, digests and the
// resident layer. Their text stays on disk, because only the owner erases.
func Hide(tx *store.Tx, refs ...Ref) error {
	err := cmp.Or(search.Drop(tx, idsOf(refs)...), dropDigests(tx, refs))
	for _, r := range refs {
		err = cmp.Or(err, learned.Unsay(tx, r.Chat, r.ID, r.SentAt), tx.Exec(`UPDATE messages SET role = 'hidden' WHERE id = $1`, r.ID),
			tx.Exec(`UPDATE notes SET place = '' WHERE message_id = $1`, r.ID))
	}
	return err
}

// takeBack also hides the answers that drew on the messages, which may repeat them.
func takeBack(tx *store.Tx, refs []Ref) error {
	answers, err := answersFrom(tx, refs)
	return cmp.Or(err, Hide(tx, append(refs, answers...)...))
}

type keyed struct {
	Ref
	role Role
	text string
}

func byKey(tx *store.Tx, in chat.ID, key string) (keyed, bool, error) {
	return store.One(tx, func(k *keyed) []any { return append(refColumns(&k.Ref), &k.role, &k.text) },
		`SELECT id, chat, sent_at, role, text FROM messages WHERE chat = $1 AND platform_key = $2`, in, key)
}

// Withdraw hides a message that its sender recalled or deleted, and the bot's
// answers to it. If the message has yet to arrive, it will not be stored.
func Withdraw(tx *store.Tx, in chat.ID, key string) error {
	m, found, err := byKey(tx, in, key)
	if err != nil {
		return err
	}
	if !found {
		return tx.Exec(`INSERT INTO messages (chat, platform_key, thread, role, sender, sender_name, text, sent_at)
			VALUES ($1, $2, '', 'hidden', '', '', '', $3)`, in, key, store.Now())
	}
	answers, err := store.All(tx, refColumns, `SELECT id, chat, sent_at FROM messages WHERE reply_to <> 0 AND reply_to = $1`, m.ID)
	return cmp.Or(err, takeBack(tx, append(answers, m.Ref)))
}

// TextOf is what a person's stored message now says. It is empty if that is hidden or gone.
func TextOf(tx *store.Tx, in chat.ID, key string) (string, error) {
	m, _, err := byKey(tx, in, key)
	if m.role != Talk && m.role != Request {
		return "", err
	}
	return m.text, err
}

// Edit gives a stored message the text that its sender changed it to. The
// earlier text is kept, hidden.
func Edit(tx *store.Tx, in chat.ID, key, text string) error {
	m, found, err := byKey(tx, in, key)
	if !found || m.role != Talk && m.role != Request || m.text == text {
		return err
	}
	err = tx.Exec(`INSERT INTO messages (chat, thread, role, sender, sender_name, text, sent_at, reply_to)
		SELECT chat, thread, 'hidden', sender, sender_name, text, sent_at, id FROM messages WHERE id = $1`, m.ID)
	return cmp.Or(err, Rewrite(tx, m.Ref, text))
}

// Rewrite replaces a row's text for good, in the index too.
func Rewrite(tx *store.Tx, r Ref, text string) error {
	return cmp.Or(search.Drop(tx, r.ID), tx.Exec(`UPDATE messages SET text = $2 WHERE id = $1`, r.ID, text),
		search.Index(tx, r.ID), dropDigests(tx, []Ref{r}))
}

// Forget hides what an account has said and noted, and the bot's answers to it,
// in every chat of its channel, and stops recording it.
func Forget(tx *store.Tx, account chat.Account) error {
	_, fresh, err := store.One(tx, store.Value[string], `INSERT INTO forgotten (account) VALUES ($1) ON CONFLICT DO NOTHING RETURNING account`, account)
	if !fresh {
		return err
	}
	refs, err := OfAccount(tx, account)
	return cmp.Or(err, takeBack(tx, refs))
}

// Unforget records an account again. What was hidden stays hidden.
func Unforget(tx *store.Tx, account chat.Account) error {
	return tx.Exec(`DELETE FROM forgotten WHERE account = $1`, account)
}

// IsForgotten reports whether an account has asked not to be recorded.
func IsForgotten(tx *store.Tx, account chat.Account) (bool, error) {
	return store.Exists(tx, `SELECT 1 FROM forgotten WHERE account = $1`, account)
}

// OfAccount lists an account's messages and notes, and the bot's answers to them.
func OfAccount(tx *store.Tx, account chat.Account) ([]Ref, error) {
	// Every chat of a channel sorts between "channel:" and "channel;".
	return store.All(tx, refColumns, `
		WITH theirs AS MATERIALIZED (
			SELECT id, chat, sent_at FROM messages WHERE sender = $2 AND sender <> '' AND chat || '' > $1 || ':' AND chat || '' < $1 || ';')
		SELECT id, chat, sent_at FROM theirs
		UNION SELECT id, chat, sent_at FROM messages WHERE reply_to <> 0 AND reply_to IN (SELECT id FROM theirs)`,
		account.Channel(), chat.ID(account).Address())
}
