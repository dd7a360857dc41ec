package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"reins/internal/datadir"
	"reins/internal/sleep"
)

// Holder names a process in the rows that it holds, as "seat/nonce". A seat is
// a numbered lock; seats are reused, so no lock file is ever removed.
type Holder string

// SeatsTopic is woken when a seat in a shared database ends. Nothing tells of one in a folder, so that is polled.
const SeatsTopic Topic = "seats"

// Seat is this process's proof to the others that it is alive.
type Seat struct {
	Holder Holder
	Leave  func() error
	db     *DB
	term   *term // nil on SQLite, where a seat lasts exactly as long as its lock
}

// TakeSeat takes the first free seat.
func (db *DB) TakeSeat(ctx context.Context) (*Seat, error) {
	for n := 0; ; n++ {
		name := strconv.Itoa(n)
		release, err := db.Lock(name)
		if errors.Is(err, ErrLocked) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("locking the data folder: %w", err)
		}
		seat := &Seat{Holder: Holder(name + "/" + rand.Text()[:8]), Leave: release, db: db}
		if server, shared := db.backend.(*postgres); shared {
			if err := seat.enter(ctx, server); err != nil {
				return nil, errors.Join(err, release())
			}
		}
		return seat, nil
	}
}

// enter also writes the holder's name in the folder, where whoever has the lock next will find it.
func (s *Seat) enter(ctx context.Context, server *postgres) error {
	endTerm, err := server.beginTerm(ctx, s)
	if err != nil {
		return err
	}
	if err := os.WriteFile(s.db.nameplate(s.Holder), []byte(s.Holder), 0o600); err != nil {
		endTerm()
		return err
	}
	release := s.Leave
	s.Leave = sync.OnceValue(func() error {
		endTerm()
		return release()
	})
	return nil
}

func (h Holder) seat() string {
	seat, _, _ := strings.Cut(string(h), "/")
	return seat
}

func (db *DB) nameplate(h Holder) string {
	return filepath.Join(db.dir, datadir.Locks, h.seat()+".holder")
}

// Gone reports whether a holder has certainly ended, or can write no more.
func (s *Seat) Gone(tx *Tx, holder Holder) (bool, error) {
	if s.term == nil {
		return s.lockIsFree(holder)
	}
	seated, err := Exists(tx, `SELECT 1 FROM seats WHERE holder = $1`, holder)
	return !seated && err == nil, err
}

// lockIsFree is for a holder of this folder. While a newcomer has its seat
// only the newcomer can tell, so whoever takes a seat must ask.
func (s *Seat) lockIsFree(holder Holder) (bool, error) {
	if holder.seat() == s.Holder.seat() {
		return holder != s.Holder, nil
	}
	lock := s.db.lockFile(holder.seat())
	free, err := lock.TryRLock() // shared, or two askers would take each other for the holder
	return free, errors.Join(err, lock.Unlock())
}

// endedHere lists the holders in a shared database that were of this folder, and have ended.
func (s *Seat) endedHere(tx *Tx) (ended []Holder, err error) {
	err = Each(tx, Value[Holder], func(holder Holder) error {
		if name, _ := os.ReadFile(s.db.nameplate(holder)); Holder(name) != holder { // with no such file, it is not of this folder
			return nil
		}
		free, err := s.lockIsFree(holder)
		if free {
			ended = append(ended, holder)
		}
		return err
	}, `SELECT holder FROM seats WHERE holder <> $1`, s.Holder)
	return ended, err
}

// Lost is closed when the others have taken this seat away. From then on every write fails, until Leave.
func (s *Seat) Lost() <-chan struct{} {
	if s.term == nil {
		return nil
	}
	return s.term.lost
}

// Sure reports whether the seat is certainly still ours. It asks nobody, so it
// can be the last thing done before an effect.
func (s *Seat) Sure() bool { return s.term == nil || s.term.isSure() }

// AwaitSure returns once Sure holds, or with the reason why it will not.
func (s *Seat) AwaitSure(ctx context.Context) error {
	for !s.Sure() {
		if s.term.isLost() {
			return ErrSeatLost
		}
		if !sleep.For(ctx, PollInterval) {
			return fmt.Errorf("%w: the seat has not been renewed", ErrUnavailable)
		}
	}
	return nil
}

// IsPeer reports whether a holder is another process on a shared database.
func (db *DB) IsPeer(holder Holder) bool {
	server, shared := db.backend.(*postgres)
	if !shared {
		return false
	}
	_, ours := server.seats.Load(holder)
	return !ours
}

// Seated reports whether a process has a seat, and so may be serving a chat.
func (db *DB) Seated(ctx context.Context) bool {
	if db.Shared() {
		seated, err := Get(ctx, db, func(tx *Tx) (bool, error) { return Exists(tx, `SELECT 1 FROM seats`) })
		return seated || err != nil
	}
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
