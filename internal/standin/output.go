package standin

import (
	"strings"
	"testing"
)

// Output collects what a process prints, for a test to wait on.
type Output struct {
	watched
	text strings.Builder
}

// NewOutput returns an empty Output.
func NewOutput(t testing.TB) *Output { return &Output{watched: watched{t: t}} }

func (o *Output) Write(p []byte) (n int, err error) {
	o.update(func() { n, err = o.text.Write(p) })
	return n, err
}

func (o *Output) String() (text string) {
	o.update(func() { text = o.text.String() })
	return text
}

// Await returns once the output holds want.
func (o *Output) Await(want string) {
	o.t.Helper()
	o.await(want, func() bool { return strings.Contains(o.text.String(), want) })
}
