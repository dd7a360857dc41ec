package schedule

import (
	"cmp"
	"time"

	"reins/internal/store"
)

// repeatsWithin is how far back the clock can go while a run that has been made stays made.
const repeatsWithin = time.Hour

// Rewind gives a new next run to each schedule that was set or last ran at a time that is now well in the future.
func (k *Keeper) Rewind(tx *store.Tx) error {
	var ahead []Schedule
	err := Each(tx, func(s Schedule) error {
		if s.State == Active && s.Rule != "" && k.isAhead(s) {
			ahead = append(ahead, s)
		}
		return nil
	})
	for _, s := range ahead {
		if span, ok := s.Rule.span(); ok { // it keeps in step with its last run
			s.DueAt.Time = s.DueAt.Add(-(time.Until(s.DueAt.Time)/span + 1) * span)
		} else {
			s.DueAt = store.Now()
		}
		err = cmp.Or(err, k.advance(tx, s))
	}
	return err
}

// isAhead knows one that has not run by the runs that it would now pass over.
func (k *Keeper) isAhead(s Schedule) bool {
	soon := time.Now().Add(repeatsWithin).In(s.zone())
	next, err := s.Rule.next(k.calendar(), soon, soon)
	return time.UnixMilli(s.Runs.At).After(soon) || err == nil && next.Before(s.DueAt.Time)
}
