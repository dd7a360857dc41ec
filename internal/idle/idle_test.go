package idle

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestReleasesAfterWork(t *testing.T) {
	for name, c := range map[string]struct {
		spells func(elapsed time.Duration) time.Duration // how many have been worked so far
		want   []float64                                 // seconds
	}{
		"never while busy":             {func(d time.Duration) time.Duration { return d / quietTime }, nil},
		"after work, then each minute": {func(d time.Duration) time.Duration { return min(d, 30*time.Second) / quietTime }, []float64{30.25, 90.25}},
		"within the cap":               {func(d time.Duration) time.Duration { return d / (2 * time.Second) }, []float64{0.25, 2.25, 4.25, 6.25, 60.25}},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Second)
			defer cancel()
			began := time.Now()
			var at []float64
			afterWork(ctx, func() uint64 { return uint64(c.spells(time.Since(began))) * quietBytes },
				func() { at = append(at, time.Since(began).Seconds()) })
			if !slices.Equal(at, c.want) {
				t.Errorf("%s: released at %v, want %v", name, at, c.want)
			}
		})
	}
}
