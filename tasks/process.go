package tasks

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"reins/internal/chat"
	"reins/internal/store"
)

// Process is one of the processes that work on a data folder. What a process
// holds is taken back as soon as it has ended, and never before.
type Process struct {
	db     *store.DB
	seat   *store.Seat
	only   chat.ID
	joined store.Time
	log    *slog.Logger
	stop   func()
	meter  Meter // nil if nothing is measured

	claiming atomic.Int32 // how many runners and senders have begun
}

// Join enters this process, and takes back what ended ones left. If only is
// not empty, the process claims nothing but that chat's tasks and outbox, and
// the tasks that were resumed from there.
func Join(ctx context.Context, db *store.DB, only chat.ID, log *slog.Logger) (*Process, error) {
	seat, err := db.TakeSeat(ctx)
	if err != nil {
		return nil, err
	}
	p := &Process{db: db, seat: seat, only: only, joined: store.Now(), log: log}
	if p.stop, err = db.Follow(ctx, store.SeatsTopic, p.reclaim); err != nil {
		_ = seat.Leave() // the first error is the one to report
		return nil, err
	}
	return p, nil
}

// Leave ends the process's membership. Its workers must have returned.
func (p *Process) Leave() error {
	p.stop()
	return p.seat.Leave()
}

func (p *Process) reclaim(tx *store.Tx) error {
	holders, err := store.All(tx, store.Value[store.Holder], `
		SELECT holder FROM bot_tasks WHERE at_head AND holder > '' AND holder <> $1
		UNION SELECT holder FROM outbox WHERE at_head AND holder > '' AND holder <> $1`, p.seat.Holder)
	if err != nil {
		return err
	}
	for _, holder := range holders {
		gone, err := p.seat.Gone(tx, holder)
		if err != nil {
			return err
		}
		if gone {
			if err := p.takeBack(tx, holder); err != nil {
				return err
			}
		} else if !p.db.Shared() {
			tx.WakeAt(store.SeatsTopic, time.Now().Add(store.PollInterval/2))
		}
	}
	return nil
}

func (p *Process) takeBack(tx *store.Tx, holder store.Holder) error {
	tx.AfterCommit(func() { p.log.Info("resuming the work of a process that ended", "holder", holder) })
	tx.Wake(queueTopic)
	tx.Wake(outboxTopic)
	err := tx.Exec(`UPDATE bot_tasks SET status = 'queued', holder = '', crashes = crashes + 1 WHERE at_head AND holder = $1`, holder)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE outbox SET status = 'pending', holder = '', unsure_since = $2 WHERE at_head AND holder = $1`, holder, store.Now())
}

// serve is store.Serve, counted for AwaitServing.
func serve[T any](ctx context.Context, p *Process, topic store.Topic, claim func(*store.Tx) ([]T, error), work func(T)) error {
	begun := sync.OnceFunc(func() { p.claiming.Add(1) })
	return store.Serve(ctx, p.db, topic, func(tx *store.Tx) ([]T, error) {
		begun()
		return claim(tx)
	}, work)
}

// AwaitServing returns once n runners and senders have begun. From then on, what
// this process adds it claims in the same commit, before another can.
func (p *Process) AwaitServing(ctx context.Context, n int) error {
	return p.db.Await(ctx, func(*store.Tx) (bool, error) { return int(p.claiming.Load()) >= n, nil })
}

// AwaitIdle returns once the process's chat has nothing due. Of what other
// processes are doing, it waits only for what sender has started or resumed here.
func (p *Process) AwaitIdle(ctx context.Context, sender chat.UserID) error {
	return p.db.Await(ctx, func(tx *store.Tx) (bool, error) {
		busy, err := store.Exists(tx, `
			SELECT 1 FROM bot_tasks WHERE `+inLane+` AND $1 IN (chat, woken_in)
				AND (at_head AND holder IN ('', $2) OR ready_at >= $5 AND (sender = $3 OR woken_in = $1))
			UNION ALL SELECT 1 FROM outbox WHERE at_head AND chat = $1 AND holder IN ('', $2) AND due_at <= $4`,
			p.only, p.seat.Holder, sender, store.Now(), p.joined)
		return !busy, err
	})
}

// persist repeats a write until the database takes it or ctx ends: giving up
// sooner would throw finished work away. It tries once even after ctx has
// ended, because what has happened must be recorded in a shutdown too.
func (p *Process) persist(ctx context.Context, write func(*store.Tx) error) error {
	waits, level := backoff.NewExponentialBackOff(), slog.LevelError
	waits.MaxInterval = 5 * time.Second // so that work goes on soon after the cause has gone
	var last error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := p.db.Write(context.WithoutCancel(ctx), write)
		last = err
		if errors.Is(err, store.ErrSeatLost) {
			err = ErrLeaseLost
		}
		if errors.Is(err, ErrLeaseLost) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, wait time.Duration) {
		if errors.Is(err, store.ErrUnavailable) { // the store has said so, once for all
			level = slog.LevelDebug
		}
		p.log.Log(ctx, level, "cannot write to the database; retrying", "in", wait.Round(time.Millisecond), "err", err)
		level = slog.LevelDebug
	}))
	if errors.Is(last, store.ErrUnavailable) {
		return last // so a task whose time ran out in the wait is resumed, not failed
	}
	return err
}
