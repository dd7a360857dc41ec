// Package reload changes the settings of a running bot. A reload stops the engine
// as a shutdown does, closes the database, and opens both with the new settings.
// If those do not work, the old ones come back, and whoever asked is told.
package reload

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"reins/configs"
	"reins/internal/bell"
	"reins/internal/datadir"
	"reins/internal/sleep"
	"reins/internal/store"
	"reins/tasks"
)

const retryTime = time.Second / 2

// ErrDue ends a Reading's Run, so that the next may begin.
var ErrDue = errors.New("the settings are being reloaded")

// Reading is the settings as they were at one moment, and the bot that they make.
type Reading struct {
	Settings configs.Settings
	Log      *slog.Logger
	// Run opens the database, calls opened, serves, and closes it. It may be called again.
	Run func(opened func() error) error
}

// Loop runs one Reading after another.
type Loop struct {
	OnProbation bool // the process is a candidate, to be tried with the settings that it was given

	bell      bell.Bell
	mask      func(string) string
	read      func() (Reading, error)
	wanted    chan os.Signal
	listening chan struct{} // has a value once the present engine has a listener
	now       Reading
	trial     *attempt // from the old engine's stop until an engine serves again
}

// attempt is one reload. As an error, it is ErrDue.
type attempt struct {
	call    bell.Call
	next    Reading
	up      []string // the channels that were up before it
	failure error    // if set, the old settings are on their way back
}

func (*attempt) Error() string { return ErrDue.Error() }
func (*attempt) Unwrap() error { return ErrDue }

func bellOf(dir string) bell.Bell { return bell.Bell(filepath.Join(dir, datadir.Locks, "reload")) }

// Request has the bot that runs in a data folder reload, and waits for the outcome. Without one it returns bell.ErrNobody.
func Request(ctx context.Context, dir string) error { return bellOf(dir).Ring(ctx) }

// NewLoop returns the loop of a data folder. What it tells of a failure passes mask.
func NewLoop(dir string, mask func(string) string, read func() (Reading, error)) *Loop {
	return &Loop{bell: bellOf(dir), mask: mask, read: read, wanted: make(chan os.Signal, 1)}
}

// HeedHangUps makes SIGHUP ask for a reload.
func (l *Loop) HeedHangUps() { signal.Notify(l.wanted, syscall.SIGHUP) }

// Run returns when ctx ends, or when a Reading that was not on trial does.
func (l *Loop) Run(ctx context.Context, first Reading) error {
	presence := l.bell.Presence()
	defer presence.Leave()
	l.now = first
	for last, waits := first, false; ; {
		opened := false
		err := l.now.Run(func() error {
			opened = true
			return presence.Attend(ctx)
		})
		due, reloading := errors.AsType[*attempt](err)
		switch {
		case ctx.Err() != nil && (reloading || !opened):
			return nil
		case ctx.Err() != nil:
			return err
		case reloading:
			last, l.now, l.trial, waits = l.now, due.next, due, false
		case err != nil && l.OnTrial():
			l.now, l.trial.failure = last, err
		case l.trial != nil && store.IsTrouble(err) || errors.Is(err, store.ErrUnavailable) && !l.OnProbation:
			if !waits { // as a running engine would: after a power cut, the database may be the last to start
				l.now.Log.Error("cannot start until the database works; waiting for it", "err", store.Explained(err))
			}
			if waits = true; !sleep.For(ctx, retryTime) {
				return nil
			}
		default:
			return err
		}
	}
}

// OnTrial reports whether the settings are new, and have yet to show that they work.
func (l *Loop) OnTrial() bool { return l.trial != nil && l.trial.failure == nil }

// Ask checks the settings file. If that is good, the engine soon stops
// and another starts with it, so an HTTP handler should answer at once.
func (l *Loop) Ask() error {
	if l.OnProbation {
		return errors.New("this process does not reload its settings; use `reins reload`")
	}
	if _, err := l.read(); err != nil {
		return err
	}
	select {
	case l.wanted <- syscall.SIGHUP:
	default: // one is already due
	}
	return nil
}

// Await returns ErrDue once there are good new settings. It is for a Reading that has no engine.
func (l *Loop) Await(ctx context.Context, db *store.DB) error {
	due, err := l.next(ctx, db)
	if err != nil {
		return err
	}
	return due
}

// EndTrial tells whoever asked for the last reload how it went, and returns its failure.
// Watch does that by itself; a Reading with no engine must call it.
func (l *Loop) EndTrial() (failure error) {
	if l.trial != nil {
		failure = l.trial.failure
		l.report(l.trial.call, failure)
	}
	l.trial = nil
	return failure
}

// next waits for good new settings.
func (l *Loop) next(ctx context.Context, db *store.DB) (*attempt, error) {
	for {
		call, err := l.bell.Next(ctx, l.wanted)
		if err != nil {
			return nil, err
		}
		due := &attempt{call: call}
		if due.next, err = l.read(); err == nil && l.now.Settings.HasModel() { // or no channel has been opened
			due.up, err = store.Get(ctx, db, tasks.ChannelsUp)
		}
		if err == nil && db.Troubled() && due.next.Settings.Database == l.now.Settings.Database {
			err = errors.New("the database is not working, so the bot could not start again; see its log")
		}
		if err == nil {
			return due, nil
		}
		l.report(call, err)
	}
}

func (l *Loop) report(call bell.Call, failure error) {
	var text string
	if failure == nil {
		l.now.Log.Info("the new settings are in force")
	} else {
		l.now.Log.Error("the settings were not reloaded; the old ones stay in force", "err", failure)
		text = l.mask(failure.Error())
	}
	if err := l.bell.Answer(call, text); err != nil {
		l.now.Log.Error("`reins reload` was not answered", "err", err)
	}
}
