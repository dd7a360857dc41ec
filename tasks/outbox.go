package tasks

import (
	"cmp"

	"reins/internal/chat"
	"reins/internal/store"
)

const outboxTopic store.Topic = "outbox"

// Delivery is where a letter stands.
type Delivery string

// All but Pending and Sending are final.
const (
	Pending Delivery = "pending"
	Sending Delivery = "sending"
	Sent    Delivery = "sent"
	Refused Delivery = "refused" // the platform will never take it
	Expired Delivery = "expired"
	Unknown Delivery = "unknown" // it may have landed, and the platform cannot say
)

// Letter is a row of the outbox. A lane's letters go out in order, and one
// that keeps failing holds up no other lane.
type Letter struct {
	ID          int64       `json:"id"`
	Task        int64       `json:"-"`
	Lane        string      `json:"-"` // by default, the chat
	Chat        chat.ID     `json:"chat"`
	Thread      string      `json:"thread,omitempty"`
	Addressee   chat.UserID `json:"addressee,omitempty"`
	Text        string      `json:"text"` // Markdown
	Asks        bool        `json:"-"`    // it asks the owner for approvals
	Status      Delivery    `json:"status"`
	PartsSent   int         `json:"parts_sent"`
	Failures    int         `json:"failures,omitempty"`
	UnsureSince store.Time  `json:"unsure_since,omitzero"` // when we lost sight of a send that may have landed
	Cause       string      `json:"cause,omitempty"`
	CreatedAt   store.Time  `json:"created_at"`
	DueAt       store.Time  `json:"-"`
	EndedAt     store.Time  `json:"ended_at,omitzero"`
}

const selectLetters = `SELECT id, task_id, lane, chat, thread, addressee, text, asks, status, parts_sent,
	failures, unsure_since, cause, created_at, due_at, ended_at FROM outbox `

func letterColumns(l *Letter) []any {
	return []any{&l.ID, &l.Task, &l.Lane, &l.Chat, &l.Thread, &l.Addressee, &l.Text, &l.Asks, &l.Status, &l.PartsSent,
		&l.Failures, &l.UnsureSince, &l.Cause, &l.CreatedAt, &l.DueAt, &l.EndedAt}
}

// Post puts a letter in the outbox, due at once unless it says when, and returns its id.
func Post(tx *store.Tx, l Letter) (int64, error) {
	tx.Wake(outboxTopic)
	id, _, err := store.One(tx, store.Value[int64], `
		INSERT INTO outbox (task_id, channel, chat, thread, addressee, text, created_at, due_at, lane, asks, status, at_head)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $10, $8, $9, 'pending', NOT EXISTS (SELECT 1 FROM outbox WHERE lane = $8 AND ended_at = 0))
		RETURNING id`,
		l.Task, l.Chat.Channel(), l.Chat, l.Thread, l.Addressee, l.Text, store.Now(), cmp.Or(l.Lane, string(l.Chat)), l.Asks, cmp.Or(l.DueAt, store.Now()))
	return id, err
}

// Respond posts the bot's own words in answer to a message that is no task.
func Respond(tx *store.Tx, to chat.Message, text string) error {
	letter := Letter{Chat: to.Chat, Thread: to.Thread, Text: text}
	if !to.Direct {
		letter.Lane, letter.Addressee = Lane(to.Chat, to.Thread, to.Sender), to.Sender
	}
	_, err := Post(tx, letter)
	return err
}

// LetterByID returns a letter as it stands.
func LetterByID(tx *store.Tx, id int64) (Letter, error) {
	letter, _, err := store.One(tx, letterColumns, selectLetters+`WHERE id = $1`, id)
	return letter, err
}
