package sandbox

import (
	"context"
	"testing"
	"time"
)

func BenchmarkFind(b *testing.B) {
	for b.Loop() {
		if _, err := Find(); err != nil {
			b.Skip(err)
		}
	}
}

func BenchmarkTrue(b *testing.B) {
	for _, backend := range backends {
		b.Run(backend, func(b *testing.B) {
			s := newSite(b, backend)
			for b.Loop() {
				s.prints("true", "")
			}
		})
	}
}

// BenchmarkCancel times the way from a cancel to Run's return, with a busy tree.
func BenchmarkCancel(b *testing.B) {
	for _, backend := range backends {
		b.Run(backend, func(b *testing.B) {
			s := newSite(b, backend)
			pipe := s.pipe()
			var total time.Duration
			for b.Loop() {
				ctx, cancel := context.WithCancel(b.Context())
				cancelled := make(chan time.Time, 1)
				go func() { awaitWriter(pipe); cancelled <- time.Now(); cancel() }()
				if result, err := s.box.Run(ctx, s.command(`yes & `+scatter+`wait`)); err == nil {
					b.Fatalf("ended by itself with status %d", result.ExitCode)
				}
				total += time.Since(<-cancelled)
			}
			b.ReportMetric(float64(total.Nanoseconds())/float64(b.N), "ns/op")
		})
	}
}
