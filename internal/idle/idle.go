// Package idle gives memory back to the system while the process has nothing to do.
// It drops only what comes back by itself on the next use.
package idle

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"golang.org/x/time/rate"
)

const (
	// The process is quiet when it has allocated less than quietBytes in a quietTime.
	quietTime  = 500 * time.Millisecond
	quietBytes = 32 << 10

	// Work comes in spells, such as a reply and then its indexing. The cap
	// keeps a long task from paying for a release at each wait for its model.
	releaseEvery   = time.Minute
	releasesAtOnce = 4
)

// Release gives memory back after each spell of work, until ctx ends.
func Release(ctx context.Context) error {
	afterWork(ctx, allocated, func() {
		debug.FreeOSMemory()
		unmapProgram() // last, since collecting touches the program's tables
	})
	return nil
}

func afterWork(ctx context.Context, allocated func() uint64, release func()) {
	releases := rate.NewLimiter(rate.Every(releaseEvery), releasesAtOnce)
	for worked, ticks := true, time.Tick(quietTime); ; {
		before := allocated()
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if allocated()-before >= quietBytes {
			worked = true
		} else if worked && releases.Allow() {
			release()
			worked = false
		}
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
