package schedule

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"reins/configs"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/tasks"
	"reins/tasks/tools"
)

// runsAtOnce keeps a crowd of schedules that fall due together from holding up other writes.
const runsAtOnce = 250

// Keeper sets schedules and starts their runs.
type Keeper struct {
	DB       *store.DB
	Office   *tasks.Office
	Settings configs.Schedules
	Zone     *time.Location
	Only     chat.ID // if set, it starts this chat's runs alone
	Fetch    tools.Source
	Mask     func(string) string // takes secrets out of text from outside
	Log      *slog.Logger
}

func (k *Keeper) calendar() calendar { return calendar(k.Settings) }

// Open starts what is due, and then each run at its time until shut is called.
func (k *Keeper) Open(ctx context.Context) (shut func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	watches := &checks{Keeper: k, ctx: ctx}
	stop, err := k.DB.Follow(ctx, topic, func(tx *store.Tx) error {
		return cmp.Or(k.eachDue(tx, Reminder, runsAtOnce, k.fire), k.eachDue(tx, Job, runsAtOnce, k.fire), k.eachDue(tx, Watch, checksAtOnce, watches.begin))
	})
	return sync.OnceFunc(func() {
		stop()
		cancel()
		watches.running.Wait()
	}), err
}

// eachDue acts on up to a count of the schedules of a kind that are due, and sets the alarm for the rest.
func (k *Keeper) eachDue(tx *store.Tx, kind Kind, count int, act func(*store.Tx, Schedule) error) error {
	due, err := k.dueBy(tx, kind, store.Now(), count)
	for _, s := range due {
		err = cmp.Or(err, act(tx, s))
	}
	next, failed := k.dueBy(tx, kind, store.Time{Time: time.Now().Add(2 * longestSpan)}, 1)
	if len(next) > 0 {
		tx.WakeAt(topic, next[0].DueAt.Time)
	}
	return cmp.Or(err, failed)
}

func (k *Keeper) dueBy(tx *store.Tx, kind Kind, by store.Time, count int) ([]Schedule, error) {
	const due = selectSchedules + `WHERE state = 'active' AND kind = $1 AND due_at <= $2 `
	if k.Only != "" {
		return store.All(tx, columns, due+`AND chat = $4 ORDER BY due_at LIMIT $3`, kind, by, count, k.Only)
	}
	return store.All(tx, columns, due+`ORDER BY due_at LIMIT $3`, kind, by, count)
}

// AwaitStarted returns once every run that is due now has been started, by this process or another.
func (k *Keeper) AwaitStarted(ctx context.Context) error {
	now := store.Now()
	return k.DB.Await(ctx, func(tx *store.Tx) (bool, error) {
		for _, kind := range []Kind{Reminder, Job, Watch} {
			if due, err := k.dueBy(tx, kind, now, 1); len(due) > 0 || err != nil {
				return false, err
			}
		}
		return true, nil
	})
}

// advance moves a schedule past now, however many runs it has missed, or removes it if it has none left.
func (k *Keeper) advance(tx *store.Tx, s Schedule) error {
	if s.runsOnce() {
		return Remove(tx, s)
	}
	last := s.due()
	next, err := s.Rule.next(k.calendar(), last, time.Now().In(last.Location()))
	if err != nil {
		k.Log.Warn("a schedule has no next run, and is paused", "schedule", s.ID, "err", err)
		s.State = Paused
		return save(tx, s)
	}
	s.DueAt, s.Runs.At = store.Time{Time: next}, time.Now().UnixMilli()
	return cmp.Or(save(tx, s), k.noteMissingYear(tx, s, last, next))
}
