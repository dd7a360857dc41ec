// Package bell lets a command ask the running bot for something, and hear how
// it went. It works by files in the data folder, so it needs no signal, port,
// settings or database, and only the folder's user can ring.
package bell

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	listenEvery = 250 * time.Millisecond
	askEvery    = 20 * time.Millisecond
)

// ErrNobody means that no process is there to answer.
var ErrNobody = errors.New("nobody answers")

// Bell is the start of the paths of its files.
type Bell string

// Call is one ring. The zero Call needs no answer.
type Call string

type answer struct {
	Call    Call
	Failure string
}

func (b Bell) file(suffix string) string { return string(b) + "." + suffix }

// Presence is a process's promise to answer.
type Presence struct{ lock *flock.Flock }

// Presence touches no file until it attends.
func (b Bell) Presence() Presence { return Presence{flock.New(b.file("presence"))} }

// Attend has a ring wait for its answer, until Leave or the process's end. It may be called again.
func (p Presence) Attend(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(p.lock.Path()), 0o700); err != nil {
		return err
	}
	_, err := p.lock.TryRLockContext(ctx, askEvery)
	return err
}

// Leave ends the promise.
func (p Presence) Leave() { _ = p.lock.Unlock() } // the process's end would too

// Next waits for a ring, or for a signal.
func (b Bell) Next(ctx context.Context, or <-chan os.Signal) (Call, error) {
	for ticks := time.Tick(listenEvery); ; {
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-or:
			return "", nil
		case <-ticks:
		}
		if call, _ := os.ReadFile(b.file("call")); len(call) > 0 && os.Remove(b.file("call")) == nil {
			return Call(call), nil
		}
	}
}

// Answer ends a call's wait. An empty failure is a success.
func (b Bell) Answer(call Call, failure string) error {
	if call == "" {
		return nil
	}
	text, _ := json.Marshal(answer{call, failure}) // strings always can be
	return os.WriteFile(b.file("answer"), text, 0o600)
}

// Ring waits for the answer, and returns it if it is a failure. Callers take turns.
func (b Bell) Ring(ctx context.Context) (err error) {
	turn := flock.New(b.file("turn"))
	if _, err := turn.TryLockContext(ctx, askEvery); errors.Is(err, fs.ErrNotExist) {
		return ErrNobody
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, turn.Unlock()) }()
	call := Call(rand.Text())
	defer os.Remove(b.file("call")) // or a bot that starts later would take it
	if err := os.WriteFile(b.file("call"), []byte(call), 0o600); err != nil {
		return err
	}
	for ticks := time.Tick(askEvery); ; {
		absent := b.unattended() // first, since a process may answer and then end
		var got answer
		text, _ := os.ReadFile(b.file("answer")) // it may be missing, old or half written
		switch heard := json.Unmarshal(text, &got) == nil && got.Call == call; {
		case heard && got.Failure != "":
			return errors.New(got.Failure)
		case heard:
			return nil
		case absent:
			return ErrNobody
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticks:
		}
	}
}

func (b Bell) unattended() bool {
	presence := b.Presence()
	defer presence.Leave()
	free, _ := presence.lock.TryLock()
	return free
}
