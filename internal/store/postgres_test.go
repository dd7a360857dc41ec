package store_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"reins/internal/standin"
	"reins/internal/store"
)

func openOn(t *testing.T, server store.Server) *store.DB {
	t.Helper()
	db, err := server.Open(t.Context(), t.TempDir(), nil, standin.Log(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestAQueryMayRunWhileAnotherIsBeingRead(t *testing.T) {
	var got []string
	mustWrite(t, standin.OpenDB(t, t.TempDir()), func(tx *store.Tx) error {
		return store.Each(tx, store.Value[string], func(word string) error {
			number, err := store.NextNumber(tx)
			got = append(got, fmt.Sprint(word, number))
			return err
		}, `SELECT 'a' UNION ALL SELECT 'b' UNION ALL SELECT 'c'`)
	})
	if fmt.Sprint(got) != "[a1 b2 c3]" {
		t.Errorf("got %v", got)
	}
}

func TestAStatementThatFailsLateFailsOnlyItsOwnWrite(t *testing.T) {
	db := standin.OpenDB(t, t.TempDir())
	var writes sync.WaitGroup
	for i := range 20 {
		writes.Go(func() {
			err := db.Write(t.Context(), func(tx *store.Tx) error {
				return errors.Join(takeNumber(tx), tx.Exec(`INSERT INTO forgotten (account) VALUES ($1)`, fmt.Sprint(i%5, "\x00\xff")))
			})
			if err != nil && !strings.Contains(strings.ToLower(err.Error()), "unique") {
				t.Error(err)
			}
		})
	}
	writes.Wait()
	wantLast(t, db, 5)
}

func TestAProcessThatHasLostItsSeatWritesNothingAndItsDutyIsFree(t *testing.T) {
	standin.NeedPostgres(t)
	server := standin.Server(t, t.TempDir())
	frozen, other := openOn(t, server), openOn(t, server)
	seat, err := frozen.TakeSeat(t.Context())
	heir, failed := other.TakeSeat(t.Context())
	if err := errors.Join(err, failed); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = heir.Leave() }()
	wantDuty := func(db *store.DB, seat *store.Seat, want bool) {
		t.Helper()
		mustWrite(t, db, func(tx *store.Tx) error {
			has, err := seat.TakeDuty(tx, "a duty")
			if has != want {
				t.Errorf("%s has the duty: %v", seat.Holder, has)
			}
			return err
		})
	}
	wantDuty(frozen, seat, true)
	wantDuty(other, heir, false)
	mustWrite(t, other, func(tx *store.Tx) error { return tx.Exec(`DELETE FROM seats WHERE holder = $1`, seat.Holder) })
	if err := frozen.Write(t.Context(), takeNumber); !errors.Is(err, store.ErrSeatLost) || seat.Sure() {
		t.Errorf("a write gave %v, and the seat is sure: %v", err, seat.Sure())
	}
	<-seat.Lost()
	wantDuty(other, heir, true)
	if err := seat.Leave(); err != nil {
		t.Fatal(err)
	}
	mustWrite(t, frozen, takeNumber)
	wantLast(t, other, 1)
}

func TestARunningProcessStopsWritingToAFormatThatItCannotRead(t *testing.T) {
	standin.NeedPostgres(t)
	server := standin.Server(t, t.TempDir())
	old := openOn(t, server)
	defer wantLost(t, mustSit(t, old))
	mustWrite(t, openOn(t, server), func(tx *store.Tx) error { return tx.Exec(`UPDATE oldest_reader SET format = 9999`) })
	_, opening := server.Open(t.Context(), t.TempDir(), nil, standin.Log(t))
	for _, err := range []error{opening, old.Write(t.Context(), takeNumber)} {
		if err == nil || !strings.Contains(err.Error(), "upgrade reins") {
			t.Errorf("got %v", err)
		}
	}
}
