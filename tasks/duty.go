package tasks

import (
	"context"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"reins/internal/store"
)

// Opener begins a part that then works until shut is called.
type Opener = func(context.Context) (shut func(), err error)

// HasPeers reports whether processes on other machines may want the same duties.
func (p *Process) HasPeers() bool { return p.only == "" && p.db.Shared() }

// awaitDuty returns once this process has a duty that only one may have. It keeps it for as long as its seat.
func (p *Process) awaitDuty(ctx context.Context, duty string) error {
	return p.awaitSeats(ctx, func(tx *store.Tx) (bool, error) { return p.seat.TakeDuty(tx, duty) })
}

// awaitSeats returns once a write that follows the seats has reported true.
func (p *Process) awaitSeats(ctx context.Context, done func(*store.Tx) (bool, error)) error {
	happened := make(chan struct{})
	note := sync.OnceFunc(func() { close(happened) })
	stop, err := p.db.Follow(ctx, store.SeatsTopic, func(tx *store.Tx) error {
		met, err := done(tx)
		if met {
			tx.AfterCommit(note)
		}
		return err
	})
	if err != nil {
		return err
	}
	defer stop()
	select {
	case <-happened:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Alone makes a part one that is open on only one machine at a time.
func (p *Process) Alone(duty string, open Opener) Opener {
	if !p.HasPeers() {
		return open
	}
	return func(ctx context.Context) (func(), error) {
		ctx, stop := context.WithCancel(ctx)
		var part sync.WaitGroup
		part.Go(func() {
			shut, err := backoff.Retry(ctx, func() (func(), error) {
				if err := p.awaitDuty(ctx, duty); err != nil {
					return nil, err
				}
				return open(ctx)
			}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxElapsedTime(0))
			if err == nil {
				p.log.Info("this node has taken a duty", "duty", duty)
				<-ctx.Done()
				shut()
			}
		})
		return func() {
			stop()
			part.Wait()
		}, nil
	}
}

// Sure reports whether what this process holds is certainly still its own.
func (p *Process) Sure() bool { return p.seat.Sure() }

// GuardSeat returns store.ErrSeatLost if the others take this process for dead, or nil when ctx ends.
func (p *Process) GuardSeat(ctx context.Context) error {
	select {
	case <-p.seat.Lost():
		return store.ErrSeatLost
	case <-ctx.Done():
		return nil
	}
}
