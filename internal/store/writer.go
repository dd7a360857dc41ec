package store

import (
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	largestGroup = 256

	// PollInterval is how soon a process notices what another has done.
	PollInterval = 200 * time.Millisecond
)

type job struct {
	fn   func(*Tx) error
	err  error
	done chan struct{}
}

// writer owns the one writing connection. All but its channels and changed
// belong to its goroutine.
type writer struct {
	session   *session
	log       *slog.Logger
	jobs      chan *job
	leaving   chan *follower
	quit      chan struct{}
	stopped   chan struct{}
	followers []*follower
	after     []func()
	version   int64

	mu      sync.Mutex
	changed chan struct{}
}

func startWriter(s *session, log *slog.Logger) *writer {
	w := &writer{
		session: s, log: log,
		jobs: make(chan *job), leaving: make(chan *follower), quit: make(chan struct{}), stopped: make(chan struct{}),
	}
	go w.run()
	return w
}

func (w *writer) stop() error {
	close(w.quit)
	<-w.stopped
	return w.session.close()
}

func (w *writer) run() {
	defer close(w.stopped)
	poll := time.NewTicker(PollInterval)
	defer poll.Stop()
	for {
		select {
		case <-w.quit:
			return
		case first := <-w.jobs:
			w.commit(w.gather(first))
		case gone := <-w.leaving:
			w.followers = slices.DeleteFunc(w.followers, func(f *follower) bool { return f == gone })
		case <-poll.C:
			w.noticeOtherWriters()
			if w.anyDue() {
				w.commit(nil)
			}
		}
	}
}

func (w *writer) gather(first *job) []*job {
	group := []*job{first}
	for len(group) < largestGroup {
		select {
		case next := <-w.jobs:
			group = append(group, next)
		default:
			return group
		}
	}
	return group
}

func (w *writer) commit(group []*job) {
	w.after = nil
	err := w.transact(group)
	if err != nil {
		_ = w.session.exec("ROLLBACK") // fails only if SQLite has already rolled back
		w.log.Error("a commit failed; check the disk and the data folder", "err", err)
		w.after = nil
		w.wakeAll(time.Now().Add(followerRetry))
	}
	for _, fn := range w.after {
		fn()
	}
	for _, j := range group {
		if j.err == nil {
			j.err = err
		}
		close(j.done)
	}
	w.announceChange()
}

func (w *writer) transact(group []*job) (err error) {
	if err := w.session.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	for _, j := range group {
		if j.err, err = w.attempt(j.fn); err != nil {
			return err
		}
	}
	if err := w.runFollowers(); err != nil {
		return err
	}
	return w.session.exec("COMMIT")
}

// attempt runs fn inside a savepoint. The first error is fn's own; the second
// means that the whole transaction is lost.
func (w *writer) attempt(fn func(*Tx) error) (failed, lost error) {
	if err := w.session.exec("SAVEPOINT attempt"); err != nil {
		return nil, err
	}
	tx := &Tx{session: w.session}
	if failed = guarded(fn, tx); failed != nil {
		if err := w.session.exec("ROLLBACK TO attempt"); err != nil {
			return failed, errors.Join(failed, err)
		}
	} else {
		w.after = append(w.after, tx.after...)
		w.setAlarms(tx.alarms)
	}
	return failed, w.session.exec("RELEASE attempt")
}

// noticeOtherWriters wakes every follower if another process has committed.
func (w *writer) noticeOtherWriters() {
	version, _, err := One(&Tx{session: w.session}, Value[int64], "PRAGMA data_version")
	if err != nil {
		w.log.Error("cannot read the database", "err", err)
	} else if version != w.version {
		w.version = version
		w.wakeAll(time.Now())
		w.announceChange()
	}
}

func (w *writer) nextChange() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.changed == nil {
		w.changed = make(chan struct{})
	}
	return w.changed
}

func (w *writer) announceChange() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.changed != nil {
		close(w.changed)
		w.changed = nil
	}
}
