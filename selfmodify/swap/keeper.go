package swap

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"syscall"

	"reins/configs"
	"reins/internal/store"
	"reins/tasks"
)

// Keeper does the swaps of one data folder.
type Keeper struct {
	DB  *store.DB
	Log *slog.Logger
	configs.Self
	Executable, SettingsPath string
	AtTerminal               bool // this process is no `reins run`
}

// restartError ends a bot that is to become the installed binary.
type restartError struct{ executable string }

func (e restartError) Error() string { return "restarting as " + e.executable }

// Restart returns err, unless that is Keep's call for a restart: then this
// process becomes the installed binary. The database must have been closed.
func Restart(err error) error {
	restart, due := errors.AsType[restartError](err)
	if !due {
		return err
	}
	return fmt.Errorf("%w: %w", restart, syscall.Exec(restart.executable, os.Args, os.Environ()))
}

// Keep runs serve, and stops it for each swap. The caller holds the "run" lock.
func (k Keeper) Keep(ctx context.Context, serve func(context.Context) error) error {
	for ctx.Err() == nil {
		s, up, err := k.serveUntilSwap(ctx, serve)
		if s.Status == "" || err != nil || ctx.Err() != nil {
			return err
		}
		tried := s.Status == Pending
		s, err = k.carryOut(ctx, s, func(ctx context.Context, s Swap) Swap {
			go debug.FreeOSMemory()
			return k.probation(ctx, s, up)
		})
		if err != nil {
			return err
		}
		if tried && s.Status == Live && ctx.Err() == nil {
			return restartError{k.Executable}
		}
	}
	return nil
}

// serveUntilSwap also returns the channels that were up. The swap is zero if serve ended by itself.
func (k Keeper) serveUntilSwap(ctx context.Context, serve func(context.Context) error) (s Swap, up []string, _ error) {
	err := k.DB.Write(ctx, func(tx *store.Tx) (err error) { // on the connection that Follow needs, so the start waits for only one
		s, _, err = nextOpen(tx)
		return err
	})
	if err != nil || s.Status == OnTrial { // left by a process that was killed
		return s, nil, err
	}
	due := make(chan Swap, 1)
	unfollow, err := k.DB.Follow(ctx, topic, func(tx *store.Tx) error {
		next, open, err := nextOpen(tx)
		if open {
			tx.AfterCommit(func() {
				select {
				case due <- next:
				default:
				}
			})
		}
		return err
	})
	if err != nil {
		return s, nil, err
	}
	defer unfollow()
	serving, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- serve(serving) }()
	select {
	case err := <-ended:
		return Swap{}, nil, err
	case s = <-due:
	}
	tasks.AwaitLull(ctx, k.DB, s.Task)
	_ = k.DB.Read(ctx, func(tx *store.Tx) (err error) { // if it fails, no channel is expected
		up, err = tasks.ChannelsUp(tx)
		return err
	})
	stop()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		return s, up, err
	}
	return s, up, nil
}

// Answer echoes the keeper's probes until stop is called. A candidate calls it once it serves.
func Answer(ctx context.Context, db *store.DB) (stop func(), err error) {
	return db.Follow(ctx, topic, func(tx *store.Tx) error {
		return tx.Exec(`UPDATE swaps SET pong = ping WHERE status = 'on_trial' AND pong <> ping`)
	})
}
