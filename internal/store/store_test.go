package store_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"reins/internal/standin"
	"reins/internal/store"
)

func takeNumber(tx *store.Tx) error {
	_, err := store.NextNumber(tx)
	return err
}

func lastNumber(tx *store.Tx) (int64, error) {
	last, _, err := store.One(tx, store.Value[int64], `SELECT last FROM numbers`)
	return last, err
}

func wantLast(t *testing.T, db *store.DB, want int64) {
	t.Helper()
	err := db.Read(t.Context(), func(tx *store.Tx) error {
		got, err := lastNumber(tx)
		if got != want {
			t.Errorf("the last number is %d, want %d", got, want)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func mustWrite(t *testing.T, db *store.DB, fn func(*store.Tx) error) {
	t.Helper()
	if err := db.Write(t.Context(), fn); err != nil {
		t.Error(err)
	}
}

func TestDroppingCachesLosesNothingAndWaitsForNobody(t *testing.T) {
	db := standin.OpenDB(t, t.TempDir())
	mustWrite(t, db, func(tx *store.Tx) error {
		db.DropCaches() // while the writer is busy
		return takeNumber(tx)
	})
	db.DropCaches()
	mustWrite(t, db, takeNumber)
	wantLast(t, db, 2)
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	db.DropCaches()
}

func TestReadsRunSideBySideAndCloseWaitsForThem(t *testing.T) {
	db := standin.OpenDB(t, t.TempDir())
	closed := make(chan error, 1)
	err := db.Read(t.Context(), func(tx *store.Tx) error {
		wantLast(t, db, 0)
		db.DropCaches()
		go func() { closed <- db.Close() }()
		for !errors.Is(db.Write(t.Context(), takeNumber), store.ErrClosed) { // until the closing has begun
			runtime.Gosched()
		}
		_, err := lastNumber(tx)
		return err
	})
	if err := errors.Join(err, <-closed); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Get(t.Context(), db, lastNumber); !errors.Is(err, store.ErrClosed) {
		t.Errorf("a read after the close gave %v", err)
	}
}

func TestAFailedWriteTakesNoOtherInItsGroupWithIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := standin.OpenDB(t, t.TempDir())
		release, boom := make(chan struct{}), errors.New("boom")
		go mustWrite(t, db, func(*store.Tx) error { <-release; return nil })
		synctest.Wait()

		endings := []func() error{func() error { return nil }, func() error { return boom }, func() error { panic("bug") }}
		var writes sync.WaitGroup
		ran, committed := 0, 0
		for i := range 30 {
			writes.Go(func() {
				err := db.Write(t.Context(), func(tx *store.Tx) error {
					ran++
					tx.AfterCommit(func() {
						if committed++; ran != 30 {
							t.Errorf("a commit came after %d writes, want one for all 30", ran)
						}
					})
					return errors.Join(takeNumber(tx), endings[i%3]())
				})
				if (err == nil) != (i%3 == 0) {
					t.Errorf("write %d: %v", i, err)
				}
			})
		}
		synctest.Wait()
		close(release)
		writes.Wait()
		if wantLast(t, db, 10); committed != 10 {
			t.Errorf("%d after-commit calls, want 10", committed)
		}
	})
}

func TestWritesAreDurableAndSurviveReopening(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#%20 名字")
	if runtime.GOOS == "windows" {
		dir = t.TempDir()
	}
	db := standin.OpenDB(t, dir)
	mustWrite(t, db, func(tx *store.Tx) error {
		const full = "2"
		if mode, _, err := store.One(tx, store.Value[string], tx.Either(`PRAGMA synchronous`, `SHOW synchronous_commit`)); mode != tx.Either(full, "on") {
			t.Errorf("synchronous = %s, %v", mode, err)
		}
		return takeNumber(tx)
	})
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	if err := db.Write(t.Context(), takeNumber); !errors.Is(err, store.ErrClosed) {
		t.Errorf("a write after Close: %v", err)
	}
	wantLast(t, standin.OpenDB(t, dir), 1)
}

func TestManyMayCreateAndWriteOneFolderAtOnce(t *testing.T) {
	dir := t.TempDir()
	server := standin.Server(t, dir)
	var openers sync.WaitGroup
	for range 6 {
		openers.Go(func() {
			db, err := server.Open(t.Context(), dir, nil, standin.Log(t))
			if err == nil {
				err = errors.Join(db.Write(t.Context(), takeNumber), db.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	openers.Wait()
	wantLast(t, standin.OpenDB(t, dir), 6)
}

func TestFollowersRunInTheWakingCommitOnAlarmsAndOnOthersWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		db, other := standin.OpenDB(t, dir), standin.OpenDB(t, dir)
		time.Sleep(time.Second)
		runs := make(chan struct{}, 10)
		stop, err := db.Follow(t.Context(), "topic", func(*store.Tx) error { runs <- struct{}{}; return nil })
		if err != nil {
			t.Fatal(err)
		}
		expect := func(when string, wait time.Duration, want int) {
			t.Helper()
			if time.Sleep(wait); len(runs) != want {
				t.Fatalf("%s: %d runs, want %d", when, len(runs), want)
			}
		}
		expect("at the start", 0, 1)
		mustWrite(t, db, func(tx *store.Tx) error { tx.Wake("topic"); return nil })
		expect("when the waking write returns", 0, 2)
		mustWrite(t, db, func(tx *store.Tx) error {
			tx.Wake("another")
			tx.WakeAt("topic", time.Now().Add(time.Hour))
			return nil
		})
		expect("before the alarm", time.Hour-time.Second, 2)
		expect("after the alarm", 2*time.Second, 3)
		mustWrite(t, other, takeNumber)
		expect("after another's write", 250*time.Millisecond, 4)
		stop()
		mustWrite(t, other, takeNumber)
		expect("once stopped", time.Second, 4)
	})
}

func TestAwaitSeesAnotherProcess(t *testing.T) {
	dir := t.TempDir()
	db, other := standin.OpenDB(t, dir), standin.OpenDB(t, dir)
	write := sync.OnceFunc(func() { mustWrite(t, other, takeNumber) })
	err := db.Await(standin.Context(t), func(tx *store.Tx) (bool, error) {
		last, err := lastNumber(tx)
		write()
		return last == 1, err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAHolderIsGoneOnlyOnceItsLockIsFree(t *testing.T) {
	db := standin.OpenDB(t, t.TempDir())
	sit := func() *store.Seat {
		seat, err := db.TakeSeat(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = seat.Leave() })
		return seat
	}
	expect := func(asker, about *store.Seat, want bool) {
		t.Helper()
		mustWrite(t, db, func(tx *store.Tx) error {
			gone, err := asker.Gone(tx, about.Holder)
			if gone != want {
				t.Errorf("%s finds %s gone: %v", asker.Holder, about.Holder, gone)
			}
			return err
		})
	}
	first, second := sit(), sit()
	expect(second, first, false)
	expect(first, first, false)
	if err := first.Leave(); err != nil {
		t.Fatal(err)
	}
	expect(second, first, true)
	heir := sit()
	expect(heir, first, true)
	expect(second, heir, false)
}

func TestTheFolderIsPrivate(t *testing.T) {
	standin.NeedSQLite(t, "it looks at the database's files")
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no Unix modes")
	}
	dir, shared := t.TempDir(), t.TempDir()
	if err := errors.Join(os.Chmod(dir, 0o755), os.Chmod(shared, 0o777|os.ModeSticky)); err != nil {
		t.Fatal(err)
	}
	mustWrite(t, standin.OpenDB(t, dir), takeNumber)
	for _, name := range []string{".", "reins.db", "reins.db-wal", "reins.db-shm"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	if _, err := store.Open(t.Context(), shared, nil, standin.Log(t)); err == nil || !strings.Contains(err.Error(), "shared by all users") {
		t.Errorf("opening a shared folder: %v", err)
	}
}

func BenchmarkWrite(b *testing.B) {
	db := standin.OpenDB(b, b.TempDir())
	b.SetParallelism(32)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if err := db.Write(context.Background(), takeNumber); err != nil {
				b.Error(err)
			}
		}
	})
}

func TestPagesYieldEachRowOnceAndStopWhenAsked(t *testing.T) {
	mustWrite(t, standin.OpenDB(t, t.TempDir()), func(tx *store.Tx) error {
		enough := errors.New("enough")
		for _, c := range []struct{ rows, stopAt, want int }{{0, -1, 0}, {1000, -1, 1000}, {1001, -1, 1001}, {1001, 501, 501}} {
			got := 0
			err := store.InPages(tx, store.Value[int], func(i int) error {
				if got++; i != got {
					return fmt.Errorf("row %d is %d", got, i)
				} else if i == c.stopAt {
					return enough
				}
				return nil
			}, `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1) SELECT i FROM n WHERE i > $2 AND i <= $1 ORDER BY i`,
				0, func(last int) []any { return []any{c.rows, last} })
			if got != c.want || (err != nil) != (c.stopAt > 0) {
				t.Errorf("%+v: %d rows, %v", c, got, err)
			}
		}
		return nil
	})
}

func TestASnapshotMayGoToARelativePath(t *testing.T) {
	db := standin.OpenDB(t, t.TempDir())
	t.Chdir(t.TempDir())
	if err := db.Snapshot(t.Context(), "."); err != nil || !store.ExistsIn(".") {
		t.Errorf("no snapshot: %v", err)
	}
}
