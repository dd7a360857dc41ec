package backup

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"time"

	"reins/configs"
	"reins/internal/archive"
	"reins/internal/datadir"
	"reins/internal/store"
	"reins/memory/search"
)

// Restore needs neither the folder's settings nor its database to be whole: either may be why it is run.
type Restore struct {
	Dir    string
	To     string // a server's URL, ToSQLite, or empty for what the settings say
	Config string // the settings file, if it is not the backup's own
	Force  bool   // data that is there may be put aside
	Moved  bool   // the bot has not run since the backup

	Channels []configs.ChannelKind
	Terminal string // the channel that loses nothing by showing a reply twice
	// ResetChannels makes the channels and the console distrust what the backup says of them.
	ResetChannels func(*store.Tx) error

	Progress io.Writer
	Log      *slog.Logger

	report []string
}

// From restores a backup, and returns what the owner should know.
func (r *Restore) From(ctx context.Context, in io.Reader) (report []string, _ error) {
	err := r.unpack(ctx, in)
	return r.report, err
}

func (r *Restore) unpack(ctx context.Context, in io.Reader) error {
	backup, err := archive.NewReader(bufio.NewReaderSize(in, 256<<10))
	if err != nil {
		return err
	}
	if old, err := r.replaceable(); err != nil { // before the long part
		return err
	} else if len(old) > 0 {
		release, err := lockFolder(r.Dir)
		if err != nil {
			return err
		}
		release()
	}
	if _, err := os.Stat(r.Dir); errors.Is(err, fs.ErrNotExist) {
		defer os.Remove(r.Dir) // which works only if it is still empty
	}
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return err
	}
	r.report = []string{fmt.Sprintf("Restored %s as it was at %s.", r.Dir, backup.MadeAt.Format("2006-01-02 15:04 MST"))}
	return withScratch(r.Dir, func(staged string) error {
		if err := backup.Unpack(ctx, staged); err != nil {
			return err
		}
		server, err := r.target(staged)
		if err != nil {
			return err
		}
		if err := r.prepare(ctx, staged, server.URL == ""); err != nil {
			return err
		}
		if server.URL != "" {
			return r.installWith(ctx, server, staged)
		}
		return r.install(staged)
	})
}

// replaceable lists the folder's data, if that may be replaced.
func (r *Restore) replaceable() ([]string, error) {
	old, err := dataIn(r.Dir)
	if len(old) > 0 && !r.Force {
		return nil, fmt.Errorf("%s is not empty; name another folder with --data, or add --force to have its content put aside", r.Dir)
	}
	if len(old) > 0 && !store.ExistsIn(r.Dir) && !slices.Contains(old, datadir.Settings) && !slices.Contains(old, datadir.Workspaces) {
		return nil, fmt.Errorf("%s holds other things than a data folder does; name another with --data", r.Dir)
	}
	return old, err
}

// prepare sees that this binary can use the database, and keeps the bot from doing again what it did after the backup.
func (r *Restore) prepare(ctx context.Context, staged string, staysSQLite bool) error {
	if !store.ExistsIn(staged) {
		return errors.New("it holds no database")
	}
	db, err := store.Open(ctx, staged, nil, r.Log)
	if err != nil {
		return err
	}
	if staysSQLite { // a server's backup has no index
		err = search.Build(ctx, db, func(int64) {})
	}
	if err == nil && !r.Moved {
		var warnings []string
		err = db.Write(ctx, func(tx *store.Tx) (err error) {
			warnings, err = r.guardAgainstRepeats(tx)
			return err
		})
		r.report = append(r.report, warnings...)
	}
	return errors.Join(err, db.Close())
}

func (r *Restore) install(staged string) error {
	release, err := lockFolder(r.Dir)
	if err != nil {
		return err
	}
	defer release()
	old, err := r.replaceable()
	fresh, failed := dataIn(staged)
	if err := cmp.Or(err, failed); err != nil {
		return err
	}
	aside := ""
	if len(old) > 0 {
		if aside, err = os.MkdirTemp(r.Dir, replacedPrefix+time.Now().Format("2006-01-02-")); err != nil {
			return err
		}
		defer os.Remove(aside) // if a failure has left it empty
		r.report = append(r.report, fmt.Sprintf("What was there is in %s. Delete that when you no longer need it: erasing does not reach it.", aside))
	}
	if err := moveAll(old, r.Dir, aside); err != nil {
		return err
	}
	if err := moveAll(fresh, staged, r.Dir); err != nil {
		return errors.Join(err, moveAll(old, aside, r.Dir))
	}
	return os.Chmod(r.Dir, 0o700)
}
