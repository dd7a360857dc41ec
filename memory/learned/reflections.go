package learned

import (
	"cmp"

	"reins/internal/chat"
	"reins/internal/store"
)

// Reflection is a look back on one chat's day.
type Reflection struct {
	Chat           chat.ID
	Day            string     // as 2006-01-02
	Since, Through store.Time // the first request and the last end that it covers
	Counts         string     // by code
	Thoughts       string     // by the model; empty if it gave none, or a message that it drew on has gone
}

const selectReflections = `SELECT chat, day, since, through, counts, thoughts FROM reflections `

func reflectionColumns(r *Reflection) []any {
	return []any{&r.Chat, &r.Day, &r.Since, &r.Through, &r.Counts, &r.Thoughts}
}

// SaveReflection replaces an earlier look at the same day.
func SaveReflection(tx *store.Tx, r Reflection) error {
	return tx.Exec(`INSERT INTO reflections (chat, day, since, through, counts, thoughts) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (chat, day) DO UPDATE SET since = $3, through = $4, counts = $5, thoughts = $6`,
		r.Chat, r.Day, r.Since, r.Through, r.Counts, r.Thoughts)
}

// ReflectionOn reports false if there is none for that chat and day.
func ReflectionOn(tx *store.Tx, in chat.ID, day string) (Reflection, bool, error) {
	return store.One(tx, reflectionColumns, selectReflections+`WHERE chat = $1 AND day = $2`, in, day)
}

// ThoughtsOn lists a day's reflections to which the model added something.
func ThoughtsOn(tx *store.Tx, day string, count int) ([]Reflection, error) {
	return store.All(tx, reflectionColumns, selectReflections+`WHERE day = $1 AND thoughts <> '' ORDER BY chat LIMIT $2`, day, count)
}

// ReflectedDays lists a chat's latest days that have a reflection, newest first.
func ReflectedDays(tx *store.Tx, in chat.ID, count int) ([]string, error) {
	return store.All(tx, store.Value[string], `SELECT day FROM reflections WHERE chat = $1 ORDER BY day DESC LIMIT $2`, in, count)
}

// Erase removes all that was learned in a chat, and all that was proposed for it.
func Erase(tx *store.Tx, in chat.ID) error {
	return cmp.Or(tx.Exec(`DELETE FROM lessons WHERE chat = $1`, in), tx.Exec(`DELETE FROM reflections WHERE chat = $1`, in),
		tx.Exec(`DELETE FROM bot_rules WHERE chat = $1`, in), tx.Exec(`DELETE FROM proposals WHERE chat = $1`, in))
}

// Redact rewrites every text of lessons, rules, proposals and reflections.
func Redact(tx *store.Tx, redact func(string) string) (err error) {
	for read, write := range map[string]string{
		`SELECT text FROM lessons`:         `UPDATE lessons SET text = $2 WHERE text = $1`,
		`SELECT text FROM bot_rules`:       `UPDATE bot_rules SET text = $2 WHERE text = $1`,
		`SELECT text FROM proposals`:       `UPDATE proposals SET text = $2 WHERE text = $1`,
		`SELECT thoughts FROM reflections`: `UPDATE reflections SET thoughts = $2 WHERE thoughts = $1`,
	} {
		texts, failed := store.All(tx, store.Value[string], read)
		for _, text := range texts {
			if clean := redact(text); clean != text {
				failed = cmp.Or(failed, tx.Exec(write, text, clean))
			}
		}
		err = cmp.Or(err, failed)
	}
	return err
}
