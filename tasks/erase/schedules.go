package erase

import (
	"cmp"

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
		text, given := s.passages.redact(one.Text), s.passages.redact(one.Given)
		if isTheirs(one) || s.erases(setter.Chat, setter.Message) {
			s.found, err = true, cmp.Or(err, failed, schedule.Remove(tx, one))
		} else if text != one.Text || given != one.Given {
			err = cmp.Or(err, failed, tx.Exec(`UPDATE schedules SET text = $2, given = $3 WHERE id = $1`, one.ID, text, given))
		}
	}
	return err
}
