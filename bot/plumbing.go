package bot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
)

// Encode makes a value of State from plain data, which cannot fail.
func Encode(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

// LoadInto reads what Encode made. It leaves into as it is if nothing is stored.
func LoadInto(ctx context.Context, host Host, key string, into any) error {
	state, err := host.Load(ctx, key)
	if err == nil && state[key] != nil {
		err = json.Unmarshal(state[key], into)
	}
	if err != nil {
		return fmt.Errorf("reading the stored %s: %w", key, err)
	}
	return nil
}

// Traced notes whether a request got a connection. One that failed without had no effect.
func Traced(ctx context.Context) (_ context.Context, connected *atomic.Bool) {
	connected = new(atomic.Bool)
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}), connected
}

// CodeError is a platform's answer to a call that it did not carry out.
type CodeError struct {
	Platform string
	Code     int
	Message  string
}

func (e CodeError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s answered %d: %s", e.Platform, e.Code, e.Message), ": ")
}

// CodeOf is 0 unless err is a CodeError.
func CodeOf(err error) int {
	e, _ := errors.AsType[CodeError](err)
	return e.Code
}
