package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"reins/bot/web"
	"reins/configs"
	"reins/internal/bell"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/selfmodify/swap"
	"reins/tasks"
)

const (
	drainTime   = 2 * time.Minute  // for the tool calls in progress, while new ones are held back
	connectTime = 15 * time.Second // for a channel that was up to be up again
)

// reloader outlives the engines of a `reins run`. A reload stops the engine as
// a shutdown does, closes the database, and opens both with the new settings.
type reloader struct {
	load   func() (*app, error)
	wanted chan os.Signal
	trial  *reload // from the old engine's stop until an engine serves again

	listening      chan struct{} // has a value once a listener is open
	asked, granted string        // the last listener's address, as in the settings and as it came out
	port           web.Port      // still open while a reload is under way
}

// reload is one attempt. As an error, it ends the old engine.
type reload struct {
	call    bell.Call
	next    *app
	up      []string // the channels that were up before it
	failure error    // if set, the old settings are on their way back
}

func (*reload) Error() string { return "the settings are being reloaded" }

// withReloads is options.with, for a use that is begun again at each reload.
func (o *options) withReloads(cmd *cobra.Command, needs configs.Need, use func(*app) error) error {
	r := &reloader{wanted: make(chan os.Signal, 1), load: func() (*app, error) { return o.load(cmd, needs, slog.LevelInfo) }}
	if cmd.Context().Value(ownsSignals{}) != nil {
		signal.Notify(r.wanted, syscall.SIGHUP)
	}
	defer r.closePort()
	a, err := r.load()
	if errors.Is(err, configs.ErrNoModel) && !o.probation.on { // the console can set one up
		a, err = o.load(cmd, needs&^configs.NeedModel, slog.LevelInfo)
	}
	if err != nil {
		return err
	}
	presence := reloadBell(a.dir).Presence()
	defer presence.Leave()
	for last, waits := a, false; ; {
		if !o.probation.on { // a candidate is to be tried with the settings that it was given
			a.reloader = r
		}
		err := swap.Restart(a.open(cmd.Context(), needs, func(a *app) error {
			if err := presence.Attend(cmd.Context()); err != nil {
				return err
			}
			return use(a)
		}))
		due, reloading := errors.AsType[*reload](err)
		switch {
		case cmd.Context().Err() != nil && (reloading || a.db == nil):
			return nil
		case reloading:
			last, a, r.trial, waits = a, due.next, due, false
		case err != nil && cmd.Context().Err() == nil && r.trial != nil && r.trial.failure == nil:
			a, r.trial.failure = last, err
		case cmd.Context().Err() == nil && (r.trial != nil && store.IsTrouble(err) || errors.Is(err, store.ErrUnavailable) && !o.probation.on):
			if !waits { // as a running engine would: after a power cut, the database may be the last to start
				a.log.Error("cannot start until the database works; waiting for it", "err", store.Explained(err))
			}
			if waits = true; !pauseForRetry(cmd.Context()) {
				return nil
			}
		default:
			return err
		}
	}
}

// askForReload checks the settings file. If that is good, the engine soon stops
// and another starts with it, so an HTTP handler should answer at once.
func (a *app) askForReload() error {
	if a.reloader == nil {
		return errors.New("this process does not reload its settings; use `reins reload`")
	}
	if _, err := a.reloader.load(); err != nil {
		return err
	}
	select {
	case a.reloader.wanted <- syscall.SIGHUP:
	default: // one is already due
	}
	return nil
}

// serveUntilReload is serveChannels, ended by good new settings.
func (e *engine) serveUntilReload(ctx context.Context, out io.Writer) error {
	serving, stop := context.WithCancel(ctx)
	defer stop()
	e.reloader.listening = make(chan struct{}, 1)
	var watcher errgroup.Group
	watcher.Go(func() error {
		defer stop()
		err := e.endTrial(serving)
		if err == nil {
			err = e.awaitReload(serving)
		}
		if serving.Err() != nil {
			return nil // the engine says why it ended
		}
		return err
	})
	err := e.serveChannels(serving, out)
	stop()
	if why := watcher.Wait(); why != nil {
		return why
	}
	e.reloader.closePort() // a candidate may need it
	return err
}

// endTrial reports on the reload that started this engine, if one did. It fails if the new settings do not work.
func (e *engine) endTrial(ctx context.Context) error {
	trial := e.reloader.trial
	if trial == nil {
		return nil
	}
	select {
	case <-e.reloader.listening:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if trial.failure == nil {
		if err := e.awaitChannels(ctx, trial.up); err != nil {
			return err
		}
	}
	e.reloader.trial = nil
	e.reportReload(trial.call, trial.failure)
	return nil
}

func (e *engine) awaitChannels(ctx context.Context, names []string) error {
	awhile, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	var missing error
	err := e.db.Await(awhile, func(tx *store.Tx) (bool, error) {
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
	for missing = e.hub.Unheard(names); missing != nil && pauseForRetry(awhile); {
		missing = e.hub.Unheard(names)
	}
	return missing
}

// nextReload waits for good new settings.
func (a *app) nextReload(ctx context.Context) (*reload, error) {
	for {
		call, err := bell.Next(ctx, reloadBell(a.dir), a.reloader.wanted)
		if err != nil {
			return nil, err
		}
		due := &reload{call: call}
		if due.next, err = a.reloader.load(); err == nil && a.settings.HasModel() { // or no channel has been opened
			err = a.db.Read(ctx, func(tx *store.Tx) (err error) {
				due.up, err = tasks.ChannelsUp(tx)
				return err
			})
		}
		if err == nil && a.db.Troubled() && due.next.settings.Database == a.settings.Database {
			err = errors.New("the database is not working, so the bot could not start again; see its log")
		}
		if err == nil {
			return due, nil
		}
		a.reportReload(call, err)
	}
}

// awaitReload returns a *reload once there are good new settings and no tool is running.
func (e *engine) awaitReload(ctx context.Context) error {
	due, err := e.nextReload(ctx)
	if err != nil {
		return err
	}
	e.log.Info("reloading the settings, once no tool is running")
	tasks.AwaitLull(ctx, e.db, 0)
	draining, cancel := context.WithTimeout(ctx, drainTime)
	e.worker.Tools.Drain(draining)
	if cancel(); ctx.Err() != nil {
		e.reportReload(due.call, errors.New("the bot stopped meanwhile"))
	}
	return due
}

func (a *app) reportReload(call bell.Call, failure error) {
	var text string
	if failure == nil {
		a.log.Info("the new settings are in force")
	} else {
		a.log.Error("the settings were not reloaded; the old ones stay in force", "err", failure)
		text = a.mask(failure.Error()) + "\nThe bot goes on with its old settings."
	}
	if err := reloadBell(a.dir).Answer(call, text); err != nil {
		a.log.Error("`reins reload` was not answered", "err", err)
	}
}
