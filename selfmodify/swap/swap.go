// Package swap replaces the binary or the settings file of a running bot.
//
// The new file stays in the data folder until it has passed probation, and one
// rename then installs it. So what is installed is always good, and going back
// takes no step that could fail. During probation the old process stops serving
// and watches a child that has the new file; afterwards it becomes the new
// binary, or serves again. Either way it keeps its process id.
package swap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"reins/internal/store"
	"reins/tasks"
)

const topic store.Topic = "swaps"

// Part is what a swap replaces.
type Part string

// The parts.
const (
	Binary   Part = "binary"
	Settings Part = "settings"
)

// Status is where a swap stands.
type Status string

// The last three are final.
const (
	Pending    Status = "pending"
	OnTrial    Status = "on_trial"
	Live       Status = "live"
	Installed  Status = "installed" // while no bot was running, so with no probation
	RolledBack Status = "rolled_back"
)

// Fault is why a swap was rolled back. Each is a key of Phrases.Self.Faults.
type Fault string

// The faults.
const (
	Exited      Fault = "exited"
	Hung        Fault = "hung"
	Panicked    Fault = "panicked"
	ChannelDown Fault = "channel"
	Interrupted Fault = "interrupted"
	CannotMove  Fault = "install"
)

// Swap is the record of one try.
type Swap struct {
	Task     int64
	Attempt  int
	Part     Part
	Digest   string // of the staged file, as the owner approved it
	Replaces string // if set, the digest that the installed file must still have
	Status   Status
	Fault    Fault
	Log      string
}

const selectSwaps = `SELECT task_id, attempt, part, digest, replaces, status, fault, log FROM swaps `

func columns(s *Swap) []any {
	return []any{&s.Task, &s.Attempt, &s.Part, &s.Digest, &s.Replaces, &s.Status, &s.Fault, &s.Log}
}

// Find reports false if that attempt has asked for no swap.
func Find(tx *store.Tx, task int64, attempt int) (Swap, bool, error) {
	return store.One(tx, columns, selectSwaps+`WHERE task_id = $1 AND attempt = $2`, task, attempt)
}

func nextOpen(tx *store.Tx) (Swap, bool, error) {
	return store.One(tx, columns, selectSwaps+`WHERE status IN ('pending', 'on_trial') ORDER BY created_at, task_id LIMIT 1`)
}

// InForce reports whether the new file was installed.
func (s Swap) InForce() bool { return s.Status == Live || s.Status == Installed }

func (s Swap) failed(fault Fault, log string) Swap {
	s.Status, s.Fault, s.Log = RolledBack, fault, log
	return s
}

// Staged is where the new file waits.
func (k Keeper) Staged(s Swap) string {
	return filepath.Join(k.DB.Dir(), "self", fmt.Sprintf("%d-%d.%s", s.Task, s.Attempt, s.Part))
}

// Apply asks for a staged file to be swapped in, and returns how that ended. The swap
// itself ends ctx, so a task calls Apply again when it resumes, and gets the same swap.
func (k Keeper) Apply(ctx context.Context, lease *tasks.Lease, s Swap) (Swap, error) {
	if runtime.GOOS == "windows" {
		return s.failed(CannotMove, "a process cannot replace itself on Windows"), nil
	}
	err := lease.Write(ctx, func(tx *store.Tx) error {
		tx.Wake(topic)
		return tx.Exec(`INSERT INTO swaps (task_id, attempt, part, digest, replaces, status, created_at)
			VALUES ($1, $2, $3, $4, $5, 'pending', $6) ON CONFLICT DO NOTHING`, s.Task, s.Attempt, s.Part, s.Digest, s.Replaces, store.Now())
	})
	for err == nil && !s.InForce() && s.Status != RolledBack {
		if k.AtTerminal {
			err = k.standIn(ctx)
		}
		awhile, cancel := context.WithTimeout(ctx, time.Second) // the bot may stop meanwhile
		waited := k.DB.Await(awhile, func(tx *store.Tx) (_ bool, err error) {
			s, _, err = Find(tx, s.Task, s.Attempt)
			return s.InForce() || s.Status == RolledBack, err
		})
		if cancel(); errors.Is(waited, context.DeadlineExceeded) {
			waited = ctx.Err()
		}
		err = cmp.Or(err, waited)
	}
	return s, err
}

// standIn does the open swaps if no bot is running. It opens no channel, so it only sees that the candidate starts.
func (k Keeper) standIn(ctx context.Context) error {
	release, err := k.DB.Lock("run")
	if errors.Is(err, store.ErrLocked) {
		return nil
	} else if err != nil {
		return err
	}
	var s Swap
	open := false
	err = k.DB.Read(ctx, func(tx *store.Tx) (err error) {
		s, open, err = nextOpen(tx)
		return err
	})
	if open {
		_, err = k.carryOut(ctx, s, k.tryToStart)
	}
	return errors.Join(err, release())
}

// carryOut takes an open swap to its end, whatever becomes of ctx.
func (k Keeper) carryOut(ctx context.Context, s Swap, try func(context.Context, Swap) Swap) (Swap, error) {
	if s.Status == OnTrial { // its keeper was killed, before the rename or after
		if s.Status = Live; digestOf(k.target(s)) != s.Digest {
			s = s.failed(Interrupted, "")
		}
	} else if err := k.mayInstall(s); err != nil {
		s = s.failed(CannotMove, err.Error())
	} else {
		s.Status = OnTrial
		if err := k.record(ctx, s); err != nil {
			return s, err
		}
		s = try(ctx, s)
	}
	k.Log.Info("a swap has ended", "task", s.Task, "part", s.Part, "status", s.Status, "fault", s.Fault)
	err := k.record(ctx, s)
	if s.Part == Binary && err == nil {
		_ = os.Remove(k.Staged(s)) // it only takes room
	}
	return s, err
}

func (k Keeper) record(ctx context.Context, s Swap) error {
	return k.DB.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		return tx.Exec(`UPDATE swaps SET status = $3, fault = $4, log = $5 WHERE task_id = $1 AND attempt = $2`, s.Task, s.Attempt, s.Status, s.Fault, s.Log)
	})
}
