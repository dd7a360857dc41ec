package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// ErrLocked means that a live process holds the lock.
var ErrLocked = errors.New("another process holds the lock")

// Lock takes a named lock on the data folder until release is called or the
// process ends, however it ends.
func (db *DB) Lock(name string) (release func() error, err error) {
	lock := db.lockFile(name)
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	taken, err := lock.TryLock()
	if err == nil && !taken {
		err = ErrLocked
	}
	return lock.Unlock, err
}

func (db *DB) lockFile(name string) *flock.Flock {
	return flock.New(filepath.Join(db.dir, "locks", name+".lock"))
}

// Holder names a process in the rows that it holds, as "seat/nonce". A seat is
// a numbered lock; seats are reused, so no lock file is ever removed.
type Holder string

// Seat is this process's proof to the others that it is alive.
type Seat struct {
	Holder Holder
	Leave  func() error
	db     *DB
}

// TakeSeat takes the first free seat.
func (db *DB) TakeSeat() (*Seat, error) {
	for n := 0; ; n++ {
		name := strconv.Itoa(n)
		release, err := db.Lock(name)
		if errors.Is(err, ErrLocked) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("locking the data folder: %w", err)
		}
		return &Seat{Holder: Holder(name + "/" + rand.Text()[:8]), Leave: release, db: db}, nil
	}
}

// Gone reports whether a holder has certainly ended. While a newcomer has its
// seat only the newcomer can tell, so whoever takes a seat must ask.
func (s *Seat) Gone(holder Holder) (bool, error) {
	theirs, _, _ := strings.Cut(string(holder), "/")
	if ours, _, _ := strings.Cut(string(s.Holder), "/"); theirs == ours {
		return holder != s.Holder, nil
	}
	lock := s.db.lockFile(theirs)
	free, err := lock.TryRLock() // shared, or two askers would take each other for the holder
	return free, errors.Join(err, lock.Unlock())
}

// Seated reports whether a process has a seat, and so may be serving a chat.
func (db *DB) Seated() bool {
	for n := 0; ; n++ {
		lock := db.lockFile(strconv.Itoa(n))
		if _, err := os.Stat(lock.Path()); err != nil {
			return false
		}
		free, err := lock.TryRLock()
		if errors.Join(err, lock.Unlock()) != nil || !free {
			return true
		}
	}
}
