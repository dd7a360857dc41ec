package schedule

import (
	"cmp"
	"fmt"
	"time"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
)

// Actor is who wants something of a schedule.
type Actor struct {
	Account chat.Account
	IsOwner bool
}

// Find reports false for another's schedule, which to a member is as good as none.
func (a Actor) Find(tx *store.Tx, id int64) (Schedule, bool, error) {
	s, found, err := ByID(tx, id)
	return s, found && (a.IsOwner || s.Maker() == a.Account), err
}

// Change is something that is done to a schedule. It returns the answer.
type Change func(tx *store.Tx, p *configs.Phrases, s Schedule, by Actor) (string, error)

// Cancel is a Change that also ends the runs that have begun. A webhook comes from the settings, so it is only paused.
func (k *Keeper) Cancel(tx *store.Tx, p *configs.Phrases, s Schedule, by Actor) (string, error) {
	open, err := tasks.OpenBeside(tx, s.job())
	for _, t := range open {
		err = cmp.Or(err, tasks.Drop(tx, t, fmt.Sprintf("schedule %d was cancelled by %s", s.ID, by.Account)))
	}
	if s.Kind == Webhook {
		answer, failed := k.Pause(tx, p, s, by)
		return answer + p.Space + p.WebhookStays, cmp.Or(err, failed)
	}
	return fmt.Sprintf(p.ScheduleCancelled, s.ID), cmp.Or(err, Remove(tx, s))
}

// Pause is a Change.
func (k *Keeper) Pause(tx *store.Tx, p *configs.Phrases, s Schedule, by Actor) (string, error) {
	if by.IsOwner {
		s.State = Held
	} else if s.State != Held {
		s.State = Paused
	}
	return fmt.Sprintf(p.PausedSchedule, s.ID), save(tx, s)
}

// Resume is a Change. What repeats goes on with its next run, and what runs once is caught up.
func (k *Keeper) Resume(tx *store.Tx, p *configs.Phrases, s Schedule, by Actor) (_ string, err error) {
	if s.State == Held && !by.IsOwner {
		return fmt.Sprintf(p.OwnerPausedIt, s.ID), nil
	}
	if s.State != Active {
		s.State, s.Runs = Active, runs{Result: s.Runs.Result}
		if now := time.Now().In(s.zone()); s.Rule != "" && s.DueAt.Before(now) {
			s.DueAt.Time, err = s.Rule.next(k.calendar(), s.DueAt.Time, now)
		}
	}
	if err != nil { // it has no run left
		return k.Cancel(tx, p, s, by)
	}
	return fmt.Sprintf(p.ResumedSchedule, s.ID, k.Times(p, s)), save(tx, s)
}

// PauseOverdueJobs pauses each job that runs once and whose time has passed, and returns their numbers.
func PauseOverdueJobs(tx *store.Tx) (paused []int64, _ error) {
	var overdue []Schedule
	err := Each(tx, func(s Schedule) error {
		if s.Kind == Job && s.State == Active && s.runsOnce() && !s.DueAt.IsZero() && s.DueAt.Before(time.Now()) {
			overdue = append(overdue, s)
		}
		return nil
	})
	for _, s := range overdue {
		s.State = Paused
		paused, err = append(paused, s.ID), cmp.Or(err, save(tx, s))
	}
	return paused, err
}
