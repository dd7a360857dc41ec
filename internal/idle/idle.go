// Package idle gives memory back to the system while the process has nothing to do.
// It drops only what comes back by itself on the next use.
package idle

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"

	"golang.org/x/time/rate"

	"reins/internal/sleep"
)

const (
	// The process is quiet when it has allocated less than quietBytes in a quietTime.
	quietTime  = 250 * time.Millisecond
	quietBytes = 8 << 10

	// Work comes in spells, such as a reply and then its indexing. The cap
	// keeps a long task from paying for a release at each wait for its model.
	releaseEvery   = time.Minute
	releasesAtOnce = 4
)

// Release gives memory back after each spell of work and then once a minute, until ctx ends. It calls dropCaches first.
func Release(ctx context.Context, dropCaches func()) error {
	afterWork(ctx, allocated, func() {
		dropCaches()
		debug.FreeOSMemory()
		if sleep.For(ctx, quietTime) { // meanwhile the pollers regrow their stacks, for which Go reads the program's tables
			unmapProgram()
		}
	})
	return nil
}

func afterWork(ctx context.Context, allocated func() uint64, release func()) {
	releases := rate.NewLimiter(rate.Every(releaseEvery), releasesAtOnce)
	var before uint64 // not read yet, since a reading would pause the start
	for worked := true; sleep.For(ctx, quietTime); {
		now := allocated()
		if now-before >= quietBytes {
			worked = true
		} else if (worked || releases.Tokens() == releasesAtOnce) && releases.Allow() {
			release()
			worked, now = false, allocated() // what a release allocates is no work
		}
		before = now
	}
}

// allocated is exact. The count in runtime/metrics lags by more than a small piece of work takes.
func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}
