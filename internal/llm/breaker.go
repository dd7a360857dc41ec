package llm

import (
	"sync"
	"time"
)

const (
	firstRest   = 30 * time.Second
	longestRest = 10 * time.Minute
)

// breaker rests a model that has failed, so that replies do not each wait to find that out.
type breaker struct {
	mu    sync.Mutex
	rest  time.Duration // 0 while the model is well
	until time.Time
}

func (b *breaker) isOpen() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Now().Before(b.until)
}

// admits lets one call through after each rest, to see whether the model is back.
func (b *breaker) admits() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Now().Before(b.until) {
		return false
	}
	if b.rest > 0 {
		b.rest = min(2*b.rest, longestRest)
		b.until = time.Now().Add(b.rest)
	}
	return true
}

func (b *breaker) record(failure *Error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case failure == nil || failure.Kind.IsAboutTheRequest():
		b.rest, b.until = 0, time.Time{}
		return
	case !failure.Kind.passes():
		b.rest = longestRest
	case failure.wait != nil:
		b.rest = min(max(failure.wait.Duration, time.Second), longestRest)
	default:
		b.rest = max(b.rest, firstRest)
	}
	b.until = time.Now().Add(b.rest)
}
