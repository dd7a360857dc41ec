package store

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"reins/internal/sleep"
)

const (
	// termLength is how long a seat lasts, by the database's clock, unless it is renewed.
	termLength = 6 * time.Second
	renewEvery = time.Second
	// After an outage every term has run out, so the others get this long to renew theirs.
	outageGrace = 3 * time.Second
)

// ErrSeatLost means that the others took this process for dead, and have taken over its work.
var ErrSeatLost = errors.New("this process has not been able to write for too long, and its work goes to another")

// term is a seat's lease in PostgreSQL. Its holder is the epoch: a process that
// has lost one takes a new seat under a new name.
type term struct {
	sureUntil   atomic.Pointer[time.Time] // by our own clock, and never later than by the database's
	steadySince atomic.Pointer[time.Time] // since when every renewal has worked
	lost        chan struct{}
	lose        func()
}

func (t *term) isLost() bool {
	select {
	case <-t.lost:
		return true
	default:
		return false
	}
}

func (t *term) extend(askedAt time.Time) {
	until := askedAt.Add(termLength - renewEvery)
	t.sureUntil.Store(&until)
}

// isSure asks the wall clock too, since the monotonic one stands still while a machine is suspended.
func (t *term) isSure() bool {
	now, until := time.Now(), *t.sureUntil.Load()
	return !t.isLost() && now.Before(until) && now.Round(0).Before(until)
}

// beginTerm enters a seat, and ends those of the folder's ended processes, which need not run out first.
func (p *postgres) beginTerm(ctx context.Context, s *Seat) (end func(), err error) {
	t := &term{lost: make(chan struct{})}
	t.lose = sync.OnceFunc(func() { close(t.lost) })
	t.extend(time.Now())
	err = s.db.Write(ctx, func(tx *Tx) error {
		tx.AfterCommit(func() { p.seats.Store(s.Holder, t) })
		ended, err := s.endedHere(tx)
		return cmp.Or(err, vacate(tx, ended...),
			tx.Exec(`DELETE FROM writers WHERE wrote_at < now() - INTERVAL '1 day'`),
			tx.Exec(`INSERT INTO seats (holder, writer, expires_at) VALUES ($1, $2, clock_timestamp() + make_interval(secs => $3))`,
				s.Holder, p.id, termLength.Seconds()))
	})
	if err != nil {
		return nil, err
	}
	s.term = t
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	if p.FakeClock != nil {
		t.extend(time.Now().AddDate(100, 0, 0))
	} else {
		renewing.Go(func() { p.keepTerm(life, s) })
		renewing.Go(func() { p.evictTheSilent(life, s) })
	}
	return func() {
		stop()
		renewing.Wait()
		t.lose()
		p.seats.Delete(s.Holder)
		_ = s.db.Write(context.WithoutCancel(ctx), func(tx *Tx) error { return vacate(tx, s.Holder) }) // failing that, it runs out
	}, nil
}

func vacate(tx *Tx, holders ...Holder) (err error) {
	tx.Wake(SeatsTopic)
	for _, holder := range holders {
		err = cmp.Or(err, tx.Exec(`DELETE FROM seats WHERE holder = $1`, holder))
	}
	return err
}

// keepTerm renews on a connection of its own, so that no long write makes a live process look dead.
func (p *postgres) keepTerm(ctx context.Context, s *Seat) {
	session := &pgSession{config: p.config, patience: termLength / 2, writes: true}
	defer func() { _ = session.close() }()
	for useless := time.Duration(0); sleep.For(ctx, renewEvery); {
		askedAt, held := time.Now(), false
		err := session.connect(ctx)
		if err == nil {
			_, held, err = One(&Tx{session: session}, Value[int],
				`UPDATE seats SET expires_at = clock_timestamp() + make_interval(secs => $2) WHERE holder = $1 RETURNING 1`, s.Holder, termLength.Seconds())
		}
		// A server that is full keeps this connection and refuses the writer's. Another node may have one.
		if useless += renewEvery; err != nil || !s.db.writer.failing.Load() {
			useless = 0
		}
		switch {
		case err != nil:
			s.term.steadySince.Store(nil)
		case !held || useless > termLength:
			s.term.lose()
			return
		default:
			if !s.term.isSure() {
				s.term.steadySince.Store(nil)
			}
			s.term.extend(askedAt)
			s.term.steadySince.CompareAndSwap(nil, new(time.Now()))
		}
	}
}

// evictTheSilent ends the seats that have run out, and those whose processes, of this folder, have ended.
func (p *postgres) evictTheSilent(ctx context.Context, s *Seat) {
	due := func(tx *Tx) ([]Holder, error) {
		ended, err := s.endedHere(tx)
		if since := s.term.steadySince.Load(); err != nil || since == nil || time.Since(*since) < outageGrace {
			return ended, err
		}
		silent, err := All(tx, Value[Holder], tx.Claiming(`SELECT holder FROM seats WHERE expires_at < clock_timestamp() AND holder <> $1`), s.Holder)
		return append(ended, silent...), err
	}
	for sleep.For(ctx, renewEvery/2) {
		var holders []Holder
		look := func(tx *Tx) (err error) {
			holders, err = due(tx)
			return err
		}
		if s.db.Read(ctx, look) != nil || len(holders) == 0 {
			continue
		}
		_ = s.db.Write(ctx, func(tx *Tx) error { // the writer logs a failure, and the next round tries again
			if err := look(tx); err != nil {
				return err
			}
			return vacate(tx, holders...)
		})
	}
}
