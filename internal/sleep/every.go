package sleep

import (
	"context"
	"sync"
	"time"
)

// Every calls do once before it returns, and then after each pause, until ctx ends or stop is called. stop waits for it.
func Every(ctx context.Context, pause time.Duration, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	do(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for For(ctx, pause) {
			do(ctx)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
