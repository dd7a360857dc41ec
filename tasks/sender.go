package tasks

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"reins/internal/store"
)

// Sender takes one channel's letters from the outbox.
type Sender struct {
	Process *Process
	Channel string
	AtOnce  int
	Brief   int // what a long answer in a group is shortened to; 0 for never

	// NotBefore is asked just before a letter is taken. It returns the zero
	// time to let the letter go, or else when to ask again.
	NotBefore func(Letter) store.Time
	// Deliver makes one attempt, and returns the letter as it then stands. The
	// letter is on disk as Sending, so a crash meanwhile leaves it unsure.
	Deliver func(context.Context, Letter) Letter
}

// Run sends until ctx ends, and returns when the attempts in progress have.
func (s *Sender) Run(ctx context.Context) error {
	p := s.Process
	return serve(ctx, p, outboxTopic, s.claim, func(letter Letter) {
		if p.seat.AwaitSure(ctx) == nil {
			letter = s.Deliver(ctx, letter)
		} else {
			letter.Status = Pending
		}
		err := p.persist(ctx, func(tx *store.Tx) error {
			p.tell(tx, func(m Meter) { m.Attempted(letter) })
			return settle(tx, letter)
		})
		if err != nil && !errors.Is(err, ErrLeaseLost) {
			p.log.Error("a delivery was not recorded; the next start will look it up", "letter", letter.ID, "err", err)
		}
	})
}

func (s *Sender) claim(tx *store.Tx) (taken []Letter, err error) {
	p, now := s.Process, store.Now()
	busy, _, err := store.One(tx, store.Value[int],
		`SELECT count(*) FROM outbox WHERE at_head AND holder = $1 AND channel = $2`, p.seat.Holder, s.Channel)
	if err != nil {
		return nil, err
	}
	for busy+len(taken) < s.AtOnce {
		letter, found, err := s.next(tx, now)
		if err != nil || !found {
			return taken, err
		}
		if letter.DueAt.After(now.Time) {
			tx.WakeAt(outboxTopic, letter.DueAt.Time)
			break
		}
		if later := s.NotBefore(letter); later.After(now.Time) {
			err = tx.Exec(`UPDATE outbox SET due_at = $2 WHERE id = $1`, letter.ID, later)
		} else {
			err = s.take(tx, &letter)
			taken = append(taken, letter)
		}
		if err != nil {
			return nil, err
		}
	}
	return taken, nil
}

// next locks a letter only if it is due. A lock counts as a write, which wakes the
// other nodes, so two with a letter for later would wake each other until then.
func (s *Sender) next(tx *store.Tx, now store.Time) (Letter, bool, error) {
	const free, first = selectLetters + `WHERE at_head AND holder = '' AND channel = $1 AND ($2 = '' OR chat = $2) `, `ORDER BY due_at, priority DESC LIMIT 1`
	if s.Process.db.Shared() {
		if due, found, err := store.One(tx, letterColumns, tx.Claiming(free+`AND due_at <= $3 `+first), s.Channel, s.Process.only, now); found || err != nil {
			return due, found, err
		}
	}
	return store.One(tx, letterColumns, free+first, s.Channel, s.Process.only)
}

func (s *Sender) take(tx *store.Tx, l *Letter) (err error) {
	if l.Status = Sending; l.mayShorten && l.PartsSent == 0 {
		l.Brief = s.Brief
	}
	if l.Asks {
		l.Approvals, err = approvalsIn(tx, l.ID)
	}
	return cmp.Or(err, tx.Exec(`UPDATE outbox SET status = 'sending', holder = $2, brief = $3, reopened = FALSE WHERE id = $1`,
		l.ID, s.Process.seat.Holder, l.Brief))
}

// approvalsIn lists those that a letter asks for, and that still wait.
func approvalsIn(tx *store.Tx, letter int64) ([]int64, error) {
	return store.All(tx, store.Value[int64], `SELECT id FROM approvals WHERE status = 'pending'
		AND EXISTS (SELECT 1 FROM approval_notices WHERE approval_id = id AND letter_id = $1) ORDER BY id`, letter)
}

func settle(tx *store.Tx, l Letter) error {
	if l.Status == Held {
		tx.Wake(healthTopic)
		reopened, err := store.Exists(tx, `SELECT 1 FROM outbox WHERE id = $1 AND reopened`, l.ID)
		if err != nil {
			return err
		}
		if l.DueAt = store.Now(); reopened {
			l.Status = Pending
		}
	}
	if l.Status == Refused || l.Status == Pending && l.Failures == failingAfter {
		tx.Wake(healthTopic)
	}
	if l.Status != Pending && l.Status != Held {
		l.EndedAt = store.Now()
	}
	tx.Wake(outboxTopic)
	err := tx.Exec(`
		UPDATE outbox SET holder = '', status = $2, at_head = $3, parts_sent = $4, failures = $5,
			unsure_since = $6, cause = $7, due_at = $8, ended_at = $9 WHERE id = $1`,
		l.ID, l.Status, l.Status == Pending, l.PartsSent, l.Failures, l.UnsureSince, l.Cause, l.DueAt, l.EndedAt)
	if err == nil && l.Asks && (l.Status == Sent || l.Status == Unknown) {
		err = startClocks(tx, l.ID)
	}
	switch {
	case err != nil || l.Status == Pending:
		return err
	case strings.HasSuffix(l.Lane, releasedLane):
		return advanceReleased(tx, l.Lane)
	}
	return tx.Exec(`UPDATE outbox SET at_head = TRUE
		WHERE id = (SELECT id FROM outbox WHERE lane = $1 AND ended_at = 0 AND status <> 'held' ORDER BY id LIMIT 1)`, l.Lane)
}
