package erase

import (
	"cmp"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/schedule"
)

// cleanSchedules removes the target's schedules, and takes the passages out of the rest.
func (s *sweep) cleanSchedules(tx *store.Tx) error {
	var touched []schedule.Schedule
	isTheirs := func(one schedule.Schedule) bool { return s.isWhole(one.Chat) || one.Maker() == s.account }
	err := schedule.Each(tx, func(one schedule.Schedule) error {
		if _, reached := s.reached[one.Chat]; reached || isTheirs(one) {
			touched = append(touched, one)
		}
		return nil
	})
	for _, one := range touched {
		setter, _, failed := tasks.ByID(tx, one.Task)
		err = cmp.Or(err, failed)
		text, given := s.passages.redact(one.Text), s.passages.redact(one.Given)
		if isTheirs(one) || s.erases(setter.Chat, setter.Message) {
			s.found, err = true, cmp.Or(err, schedule.Remove(tx, one))
		} else if text != one.Text || given != one.Given {
			err = cmp.Or(err, tx.Exec(`UPDATE schedules SET text = $2, given = $3 WHERE id = $1`, one.ID, text, given))
		}
	}
	return cmp.Or(err, s.cleanReminders(tx))
}

// cleanReminders finds what was posted by the message that it answers, since the task that set it may have expired.
func (s *sweep) cleanReminders(tx *store.Tx) error {
	type post struct {
		letter, anchor int64
		chat           chat.ID
	}
	posts, err := store.All(tx, func(p *post) []any { return []any{&p.letter, &p.anchor, &p.chat} }, `
		SELECT o.id, m.id, o.chat FROM outbox o CROSS JOIN messages m
		WHERE o.in_reply_to LIKE $1 AND o.text <> $2 AND m.chat = o.chat AND m.platform_key = o.in_reply_to`, schedule.AnchorPrefix+"%", Mark)
	for _, p := range posts {
		if s.erases(p.chat, p.anchor) {
			err = cmp.Or(err, tx.Exec(`UPDATE outbox SET text = $2 WHERE id = $1`, p.letter, Mark))
		}
	}
	return err
}
