package secrets

import (
	"io"
	"slices"
	"sync"
	"sync/atomic"
)

// Set masks every secret that it was ever given, since a key that has left the
// settings may still be valid. The zero value is ready for use.
type Set struct {
	adding sync.Mutex
	all    []string
	masker atomic.Pointer[Masker]
}

// Add reports whether this is its first call.
func (s *Set) Add(secrets []string) (first bool) {
	s.adding.Lock()
	defer s.adding.Unlock()
	s.all = slices.Compact(slices.Sorted(slices.Values(append(s.all, secrets...))))
	return s.masker.Swap(new(New(s.all))) == nil
}

// Mask returns text without the secrets.
func (s *Set) Mask(text string) string {
	if m := s.masker.Load(); m != nil {
		return m.Mask(text)
	}
	return text
}

// Writer masks each write, so it suits a logger, which writes whole records.
func (s *Set) Writer(out io.Writer) io.Writer { return writer{s, out} }

type writer struct {
	secrets *Set
	out     io.Writer
}

func (w writer) Write(p []byte) (int, error) {
	if _, err := io.WriteString(w.out, w.secrets.Mask(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
