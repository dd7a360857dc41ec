package store

import (
	"context"
	"errors"
	"sync"
)

// readers lends out the reading sessions. The last one back goes first, so
// light use opens one connection, and finds its statements prepared.
type readers struct {
	turns chan struct{} // one for each free session; closed once they all are

	mu   sync.Mutex
	free []readSession
}

func newReaders(b backend, count int) *readers {
	r := &readers{turns: make(chan struct{}, count)}
	for range count {
		r.giveBack(b.newReader())
	}
	return r
}

func (r *readers) take(ctx context.Context) (readSession, error) {
	select {
	case _, open := <-r.turns:
		if !open {
			return nil, ErrClosed
		}
		return r.pop(), nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (r *readers) pop() readSession {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.free[len(r.free)-1]
	r.free = r.free[:len(r.free)-1]
	return last
}

func (r *readers) giveBack(s readSession) {
	r.mu.Lock()
	r.free = append(r.free, s)
	r.mu.Unlock()
	r.turns <- struct{}{}
}

// eachFree passes over the sessions that are in use. A read that comes meanwhile waits.
func (r *readers) eachFree(do func(session)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.free {
		do(s)
	}
}

// close waits for the sessions that are in use.
func (r *readers) close() (err error) {
	for range cap(r.turns) {
		<-r.turns
		err = errors.Join(err, r.pop().close())
	}
	close(r.turns)
	return err
}
