package tasks

import (
	"cmp"
	"fmt"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
)

// releasedLane ends the name of the lane in which a chat's held letters go
// out: one by one, since the chat may close again after any of them.
const releasedLane = "\x1freleased"

// How long a held letter is still of use. A request for approvals is while one of them waits.
const (
	answerLife = 24 * time.Hour
	noticeLife = 72 * time.Hour
)

const selectHeld = `FROM outbox WHERE status = 'held' `

// Reopen lets a chat's held letters go, the most important first.
func Reopen(tx *store.Tx, in chat.ID) error {
	// A send in progress may yet come back as closed, with news that is older than ours.
	err := tx.Exec(`UPDATE outbox SET reopened = TRUE WHERE at_head AND holder > '' AND chat = $1`, in)
	if err != nil {
		return err
	}
	if closed, err := isClosed(tx, in); !closed {
		return err
	}
	if err := expireHeld(tx); err != nil {
		return err
	}
	tx.Wake(outboxTopic)
	tx.Wake(healthTopic)
	lane := string(in) + releasedLane
	err = tx.Exec(`UPDATE outbox SET status = 'pending', lane = $2, due_at = $3 WHERE status = 'held' AND chat = $1`, in, lane, store.Now())
	return cmp.Or(err, advanceReleased(tx, lane))
}

func advanceReleased(tx *store.Tx, lane string) error {
	return tx.Exec(`UPDATE outbox SET at_head = TRUE
		WHERE id = (SELECT id FROM outbox WHERE lane = $1 AND ended_at = 0 AND status = 'pending' ORDER BY priority DESC, id LIMIT 1)
		AND NOT EXISTS (SELECT 1 FROM outbox WHERE lane = $1 AND ended_at = 0 AND at_head)`, lane)
}

func reopenChannel(tx *store.Tx, channel string) error {
	chats, err := store.All(tx, store.Value[chat.ID], `SELECT chat `+selectHeld+`AND channel = $1
		UNION SELECT chat FROM outbox WHERE at_head AND holder > '' AND channel = $1`, channel)
	for _, in := range chats {
		err = cmp.Or(err, Reopen(tx, in))
	}
	return err
}

// forward gives the owner's new DM what was held for the old one.
func forward(tx *store.Tx, from, to chat.ID) error {
	err := tx.Exec(`UPDATE outbox SET chat = $2, thread = '', parts_sent = 0 WHERE status = 'held' AND chat = $1`, from, to)
	return cmp.Or(err, Reopen(tx, to))
}

func isClosed(tx *store.Tx, in chat.ID) (bool, error) {
	return store.Exists(tx, `SELECT 1 `+selectHeld+`AND chat = $1`, in)
}

// expireHeld ends the held letters that are of no more use, and sets an alarm for the rest.
func expireHeld(tx *store.Tx) error {
	held, err := store.All(tx, func(l *Letter) []any { return []any{&l.ID, &l.Priority, &l.Asks, &l.CreatedAt, &l.Cause} },
		`SELECT id, priority, asks, created_at, cause `+selectHeld)
	for _, l := range held {
		end := l.CreatedAt.Add(noticeLife)
		if l.Priority == AnswerPriority {
			end = l.CreatedAt.Add(answerLife)
		}
		useful := time.Now().Before(end)
		if l.Asks {
			waiting, failed := approvalsIn(tx, l.ID)
			useful, err = len(waiting) > 0, cmp.Or(err, failed)
		} else if useful {
			tx.WakeAt(healthTopic, end)
		}
		if !useful {
			err = cmp.Or(err, tx.Exec(`UPDATE outbox SET status = 'expired', ended_at = $2, cause = $3 WHERE id = $1`,
				l.ID, store.Now(), fmt.Sprintf("held until it was of no more use (%s)", l.Cause)))
		}
	}
	return err
}
