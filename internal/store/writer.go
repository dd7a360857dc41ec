package store

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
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

// writer owns the one writing connection. All but its channels, flags and changed
// belong to its goroutine.
type writer struct {
	session   writeSession
	dialect   Dialect
	mask      func(string) string
	log       *slog.Logger
	jobs      chan *job
	news      chan []Topic // that other processes have woken
	leaving   chan *follower
	resting   chan struct{}
	quit      chan struct{}
	stopped   chan struct{}
	followers []*follower
	after     []func()
	woken     []Topic // in the open transaction
	trouble   string  // as last logged

	failing, damaged atomic.Bool

	mu      sync.Mutex
	changed chan struct{}
}

func startWriter(b backend, mask func(string) string, log *slog.Logger) *writer {
	w := &writer{
		session: b.newWriter(), dialect: b.dialect(), mask: mask, log: log, news: make(chan []Topic, largestGroup),
		jobs: make(chan *job), leaving: make(chan *follower), resting: make(chan struct{}), quit: make(chan struct{}), stopped: make(chan struct{}),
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
		case topics := <-w.news:
			w.hear(topics)
			if w.anyDue() {
				w.commit(nil)
			}
		case <-w.resting:
			dropCache(w.session)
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
	w.after, w.woken = nil, w.woken[:0]
	err := w.transact(group)
	if w.report(err); err != nil {
		w.session.rollBack()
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
	if err := w.session.begin(); err != nil {
		return err
	}
	if err := w.probe(); err != nil {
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
	return w.session.commit(w.woken)
}

// attempt runs fn inside a savepoint. The first error is fn's own; the second
// means that the whole transaction is lost.
func (w *writer) attempt(fn func(*Tx) error) (failed, lost error) {
	if err := w.session.exec("SAVEPOINT attempt"); err != nil {
		return nil, err
	}
	tx := &Tx{session: w.session, dialect: w.dialect, writes: true, mask: w.mask}
	if failed = w.noteDamage(cmp.Or(guarded(fn, tx), w.session.settle())); failed != nil {
		if err := w.session.exec("ROLLBACK TO attempt"); err != nil {
			return failed, errors.Join(failed, err)
		}
	} else {
		w.after = append(w.after, tx.after...)
		w.setAlarms(tx.alarms)
	}
	return failed, w.session.exec("RELEASE attempt")
}

// hear wakes the followers of what other processes have woken.
func (w *writer) hear(topics []Topic) {
	for {
		for _, f := range w.followers {
			if slices.Contains(topics, f.topic) {
				f.wake(time.Now())
			}
		}
		select {
		case topics = <-w.news:
		default:
			w.announceChange()
			return
		}
	}
}

// noticeOtherWriters wakes every follower if another process has committed.
func (w *writer) noticeOtherWriters() {
	if w.isWatched() {
		w.session.listen(w.news)
	}
	changed, err := w.session.changedElsewhere()
	if err != nil {
		w.report(err)
		w.wakeAll(time.Now().Add(followerRetry)) // only a commit shows that the trouble is over
	} else if changed {
		w.wakeAll(time.Now())
		w.announceChange()
	}
}

func (w *writer) isWatched() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.followers) > 0 || w.changed != nil
}

// report logs a trouble once, and then its end.
func (w *writer) report(err error) {
	trouble := ""
	switch {
	case errors.Is(err, ErrSeatLost):
		return // its holder says so
	case errors.Is(err, ErrUnavailable):
		trouble = "the database is away; nothing is acknowledged until it is back"
		if advice := troubleOf(err); advice != "" {
			trouble += ": " + advice
		}
	case err != nil:
		trouble = "nothing is acknowledged for now: " + cmp.Or(troubleOf(err), "a commit failed; check the disk and the data folder")
	}
	switch {
	case trouble == w.trouble:
	case err != nil:
		w.log.Error(trouble, "err", err)
	default:
		w.log.Info("the database takes writes again")
	}
	w.trouble = trouble
	w.failing.Store(trouble != "")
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
