package reload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"reins/internal/chat"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/tasks"
)

const (
	drainTime   = 2 * time.Minute  // for the tool calls in progress, while new ones are held back
	connectTime = 15 * time.Second // for a channel that was up to be up again
)

// Engine is what a reload needs of the bot that it ends, or tries.
type Engine struct {
	DB *store.DB
	// Serve works until ctx ends, and calls the loop's Listening on its way.
	Serve func(context.Context) error
	// Unheard fails while one of the channels is not connected in this process.
	Unheard func(channels []string) error
	// Drain holds back new tool calls, and waits for those in progress.
	Drain func(context.Context)
}

// Listening says that the console has its port, without which new settings fail their trial.
func (l *Loop) Listening() { sleep.Wake(l.listening) }

// Watch serves, and returns ErrDue if good new settings have ended that.
func (l *Loop) Watch(ctx context.Context, e Engine) error {
	serving, stop := context.WithCancel(ctx)
	defer stop()
	l.listening = make(chan struct{}, 1)
	var watcher errgroup.Group
	watcher.Go(func() error {
		defer stop()
		err := l.try(serving, e)
		if err == nil {
			err = l.awaitLull(serving, e)
		}
		if serving.Err() != nil {
			return nil // the engine says why it ended
		}
		return err
	})
	err := e.Serve(serving)
	stop()
	return cmp.Or(watcher.Wait(), err)
}

// try reports on the reload that started this engine, if one did. It fails if the new settings do not work.
func (l *Loop) try(ctx context.Context, e Engine) error {
	if l.trial == nil {
		return nil
	}
	select {
	case <-l.listening:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if l.OnTrial() {
		if err := e.awaitChannels(ctx, l.trial.up); err != nil {
			return err
		}
	}
	_ = l.EndTrial() // a failure was that of the settings before these
	return nil
}

func (e Engine) awaitChannels(ctx context.Context, names []string) error {
	awhile, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	var missing error
	err := e.DB.Await(awhile, func(tx *store.Tx) (bool, error) {
		healths, err := tasks.Healths(tx)
		missing = nil
		for _, h := range healths {
			if slices.Contains(names, h.Channel) && h.State != chat.Up && h.State != chat.WaitingForScan {
				missing = fmt.Errorf("%s did not connect: %s", h.Channel, h.Cause)
			}
		}
		return missing == nil, err
	})
	if err := cmp.Or(missing, err); err != nil {
		return err
	}
	for missing = e.Unheard(names); missing != nil && sleep.For(awhile, retryTime); {
		missing = e.Unheard(names)
	}
	return missing
}

// awaitLull returns ErrDue once there are good new settings and no tool is running.
func (l *Loop) awaitLull(ctx context.Context, e Engine) error {
	due, err := l.next(ctx, e.DB)
	if err != nil {
		return err
	}
	l.now.Log.Info("reloading the settings, once no tool is running")
	tasks.AwaitLull(ctx, e.DB, 0)
	draining, cancel := context.WithTimeout(ctx, drainTime)
	e.Drain(draining)
	if cancel(); ctx.Err() != nil {
		l.report(due.call, errors.New("the bot stopped meanwhile"))
	}
	return due
}
