package sleep

import (
	"context"
	"sync"
	"time"
)

// Every calls do in the background, at once and then after each pause, until ctx ends or stop is called. stop waits for it.
func Every(ctx context.Context, pause time.Duration, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for again := true; again; again = For(ctx, pause) {
			do(ctx)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
