package tasks

import (
	"cmp"

	"reins/internal/chat"
	"reins/internal/store"
)

const outboxTopic store.Topic = "outbox"

// Delivery is where a letter stands.
type Delivery string

// All but Pending, Sending and Held are final.
const (
	Pending Delivery = "pending"
	Sending Delivery = "sending"
	Held    Delivery = "held" // not delivered, until its chat opens
	Sent    Delivery = "sent"
	Refused Delivery = "refused" // the platform will never take it
	Expired Delivery = "expired"
	Unknown Delivery = "unknown" // it may have landed, and the platform cannot say
)

// Priority says which letters go first when not all can.
type Priority int

// The priorities. A letter that Asks always has the highest.
const (
	NoticePriority Priority = iota // and reports
	AnswerPriority
	ApprovalPriority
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
	Text        string      `json:"text"`           // Markdown
	File        string      `json:"file,omitempty"` // a path in the chat's workspace, which goes with it
	Asks        bool        `json:"-"`              // it asks the owner for approvals
	Priority    Priority    `json:"-"`
	InReplyTo   string      `json:"-"` // the platform's key of a message; by default its task's
	Brief       int         `json:"-"` // if not 0, only about so many characters go at first
	UntilUp     string      `json:"-"` // if set, a channel whose recovery makes it Stale
	Stale       bool        `json:"-"`
	Status      Delivery    `json:"status"`
	PartsSent   int         `json:"parts_sent"`
	Failures    int         `json:"failures,omitempty"`
	UnsureSince store.Time  `json:"unsure_since,omitzero"` // when we lost sight of a send that may have landed
	Cause       string      `json:"cause,omitempty"`
	CreatedAt   store.Time  `json:"created_at"`
	DueAt       store.Time  `json:"-"`
	EndedAt     store.Time  `json:"ended_at,omitzero"`

	// These are looked up, so that an erased name leaves no copy here.
	AddresseeName string  `json:"-"`
	Approvals     []int64 `json:"-"` // that it asks for and that still wait; only a Sender fills them in
	mayShorten    bool    // a group's answer, with no word of a failure at its end
}

const selectLetters = `SELECT id, task_id, lane, chat, thread, addressee, text, file, asks, priority, brief, stale, status, parts_sent,
	failures, unsure_since, cause, created_at, due_at, ended_at,
	COALESCE(NULLIF(in_reply_to, ''), (SELECT m.platform_key FROM bot_tasks t JOIN messages m ON m.id = t.message_id
		WHERE t.id = outbox.task_id AND t.chat = outbox.chat), ''),
	CASE WHEN addressee = '' THEN '' ELSE COALESCE(
		(SELECT sender_name FROM messages m WHERE m.chat = outbox.chat AND platform_key = in_reply_to),
		(SELECT sender_name FROM bot_tasks t WHERE t.id = outbox.task_id), '') END,
	priority = 1 AND in_reply_to = '' AND EXISTS (
		SELECT 1 FROM bot_tasks t WHERE t.id = outbox.task_id AND t.status = 'done' AND t.cause = '' AND NOT direct)
	FROM outbox `

func letterColumns(l *Letter) []any {
	return []any{&l.ID, &l.Task, &l.Lane, &l.Chat, &l.Thread, &l.Addressee, &l.Text, &l.File, &l.Asks, &l.Priority, &l.Brief, &l.Stale, &l.Status, &l.PartsSent,
		&l.Failures, &l.UnsureSince, &l.Cause, &l.CreatedAt, &l.DueAt, &l.EndedAt, &l.InReplyTo, &l.AddresseeName, &l.mayShorten}
}

// Post puts a letter in the outbox, due at once unless it says when, and returns its id.
func Post(tx *store.Tx, l Letter) (int64, error) {
	if l.Asks {
		l.Priority = ApprovalPriority
	}
	tx.Wake(outboxTopic)
	id, _, err := store.One(tx, store.Value[int64], `
		INSERT INTO outbox (task_id, channel, chat, thread, addressee, text, created_at, lane, asks, due_at, priority, in_reply_to, until_up, file, status, at_head)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, 'pending',
			NOT EXISTS (SELECT 1 FROM outbox WHERE lane = $8 AND ended_at = 0 AND status <> 'held'))
		RETURNING id`,
		l.Task, l.Chat.Channel(), l.Chat, l.Thread, l.Addressee, l.Text, store.Now(), cmp.Or(l.Lane, string(l.Chat)), l.Asks,
		cmp.Or(l.DueAt, store.Now()), l.Priority, l.InReplyTo, l.UntilUp, l.File)
	return id, err
}

// Response is a letter in answer to a message that is no task.
func Response(to chat.Message, text string) Letter {
	letter := Letter{Chat: to.Chat, Thread: to.Thread, Text: text, Priority: AnswerPriority, InReplyTo: to.Key}
	if !to.Direct {
		letter.Lane, letter.Addressee = Lane(to.Chat, to.Thread, to.Sender), to.Sender
	}
	return letter
}

// Respond posts the bot's own words as a Response.
func Respond(tx *store.Tx, to chat.Message, text string) error {
	_, err := Post(tx, Response(to, text))
	return err
}

// LetterByID returns a letter as it stands.
func LetterByID(tx *store.Tx, id int64) (Letter, error) {
	letter, _, err := store.One(tx, letterColumns, selectLetters+`WHERE id = $1`, id)
	return letter, err
}
