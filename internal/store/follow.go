package store

import (
	"context"
	"slices"
	"sync"
	"time"
)

const followerRetry = time.Second

// Topic names a set of rows that somebody takes work from.
type Topic string

type alarm struct {
	topic Topic
	at    time.Time
}

// Wake has the topic's followers run at the end of this same transaction. So
// adding work and claiming it cost one commit between them.
func (tx *Tx) Wake(topic Topic) { tx.WakeAt(topic, time.Now()) }

// WakeAt has the topic's followers run at a time, at most PollInterval late.
// Any earlier run uses the alarm up, so a follower sets it again on each run.
func (tx *Tx) WakeAt(topic Topic, at time.Time) { tx.alarms = append(tx.alarms, alarm{topic, at}) }

type follower struct {
	topic Topic
	fn    func(*Tx) error
	due   time.Time // zero while it has no reason to run
}

func (f *follower) wake(at time.Time) {
	if f.due.IsZero() || at.Before(f.due) {
		f.due = at
	}
}

func (f *follower) isDue() bool { return !f.due.IsZero() && !time.Now().Before(f.due) }

// Follow runs fn in a write: once now, then whenever the topic is woken or
// another process has written, until stop is called.
func (db *DB) Follow(ctx context.Context, topic Topic, fn func(*Tx) error) (stop func(), err error) {
	w, f := db.writer, &follower{topic: topic, fn: fn, due: time.Now()}
	stop = func() { w.unfollow(f) }
	err = db.Write(ctx, func(*Tx) error {
		w.followers = append(w.followers, f)
		w.session.listen(w.news)
		return nil
	})
	if err != nil {
		stop()
	}
	return stop, err
}

// Serve follows a topic with claim, and gives each claimed item to work in a
// goroutine of its own once the claim is on disk. When ctx ends it claims no
// more, and returns after the last work has.
func Serve[T any](ctx context.Context, db *DB, topic Topic, claim func(*Tx) ([]T, error), work func(T)) error {
	var working sync.WaitGroup
	defer working.Wait()
	stop, err := db.Follow(context.WithoutCancel(ctx), topic, func(tx *Tx) error {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // stopping is no failure
		}
		items, err := claim(tx)
		for _, item := range items {
			tx.AfterCommit(func() { working.Go(func() { work(item) }) })
		}
		return err
	})
	if err != nil {
		return err
	}
	defer stop()
	<-ctx.Done()
	return nil
}

// unfollow needs no transaction, so it works when the database does not.
func (w *writer) unfollow(f *follower) {
	select {
	case w.leaving <- f:
	case <-w.stopped:
	}
}

func (w *writer) setAlarms(alarms []alarm) {
	for _, a := range alarms {
		if !slices.Contains(w.woken, a.topic) {
			w.woken = append(w.woken, a.topic)
		}
		for _, f := range w.followers {
			if a.topic == f.topic {
				f.wake(a.at)
			}
		}
	}
}

func (w *writer) wakeAll(at time.Time) {
	for _, f := range w.followers {
		f.wake(at)
	}
}

func (w *writer) anyDue() bool { return slices.ContainsFunc(w.followers, (*follower).isDue) }

// runFollowers goes round twice, so that a follower shares the commit with any
// other that it wakes.
func (w *writer) runFollowers() error {
	for i := range 2 * len(w.followers) {
		f := w.followers[i%len(w.followers)]
		if !f.isDue() {
			continue
		}
		f.due = time.Time{}
		failed, lost := w.attempt(f.fn)
		if lost != nil {
			return lost
		}
		if failed != nil {
			w.log.Error("cannot take work from the database", "topic", f.topic, "err", failed)
			f.wake(time.Now().Add(followerRetry))
		}
	}
	return nil
}
