// Package sleep waits without outlasting a context, and wakes without waiting.
package sleep

import (
	"context"
	"time"
)

// For reports false if ctx ended first.
func For(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

// Wake signals whoever waits on a channel with room for one. It never blocks.
func Wake(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
