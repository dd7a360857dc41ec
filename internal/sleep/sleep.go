// Package sleep waits without outlasting a context.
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
