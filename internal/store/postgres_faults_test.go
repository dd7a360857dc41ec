package store_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"reins/internal/standin"
	"reins/internal/store"
)

// behindAWire opens a database that has taken one number, and names its server too.
func behindAWire(t *testing.T) (*store.DB, *standin.Wire, store.Server) {
	standin.NeedPostgres(t)
	t.Parallel()
	server := standin.Server(t, t.TempDir())
	wire := standin.StartWire(t, server.URL)
	db := openOn(t, store.Server{URL: wire.URL})
	mustWrite(t, db, takeNumber)
	return db, wire, server
}

func mustSit(t *testing.T, db *store.DB) *store.Seat {
	seat, err := db.TakeSeat(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = seat.Leave() })
	return seat
}

func wantLost(t *testing.T, seat *store.Seat) {
	t.Helper()
	select {
	case <-seat.Lost():
	case <-standin.Context(t).Done():
		t.Error("the seat is still held")
	}
}

func TestACommitThatIsCutShortIsLookedUp(t *testing.T) {
	db, wire, _ := behindAWire(t)
	const itsAnswer, itsRequest = "COMMIT\x00", ",a topic"
	for _, at := range []string{itsAnswer, itsRequest} {
		wire.CutAt(at)
		after := false
		err := db.Write(t.Context(), func(tx *store.Tx) error {
			tx.Wake("a topic")
			tx.AfterCommit(func() { after = true })
			return takeNumber(tx)
		})
		if made := at == itsAnswer; wire.AwaitsMark() || after != made || errors.Is(err, store.ErrUnavailable) == made {
			t.Errorf("cut at %q: %v; AfterCommit ran: %v", at, err, after)
		}
		wantLast(t, db, 2)
	}
}

func TestConnectionsThatGoSilentAreReplaced(t *testing.T) {
	db, wire, _ := behindAWire(t)
	for range 4 { // each reader
		wantLast(t, db, 1)
	}
	wire.Silence()
	ctx := standin.Context(t)
	var reading sync.WaitGroup
	reading.Go(func() {
		if err := db.Read(ctx, func(tx *store.Tx) error { return tx.Exec(`SELECT 1`) }); err != nil {
			t.Error(err)
		}
	})
	mustWrite(t, db, takeNumber)
	if reading.Wait(); ctx.Err() != nil {
		t.Error("it waited for the last limit")
	}
}

func TestAWriterThatVanishesInTheMiddleOfABatchDoesNotStopTheOthers(t *testing.T) {
	db, wire, server := behindAWire(t)
	other, inTurn := openOn(t, server), make(chan struct{})
	wire.SilenceAt("the mark")
	var vanishing sync.WaitGroup
	defer vanishing.Wait()
	vanishing.Go(func() {
		_ = db.Write(t.Context(), func(tx *store.Tx) error {
			close(inTurn)
			return errors.Join(tx.Exec(`SELECT $1`, "before"), tx.Exec(`SELECT $1`, "the mark"))
		})
	})
	<-inTurn
	mustWrite(t, other, takeNumber)
	wantLast(t, other, 2)
}

func TestASlowWriteIsNotTakenForAFrozenOne(t *testing.T) {
	for name, write := range map[string]func(*store.Tx) error{
		"in the server": func(tx *store.Tx) error { return tx.Exec(`SELECT pg_sleep(5.5)`) },
		"between its statements": func(tx *store.Tx) (err error) {
			for range 9 {
				time.Sleep(time.Second / 2) // the server's limit is on the real clock
				err = errors.Join(err, tx.Exec(`UPDATE numbers SET last = last`))
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			db, _, _ := behindAWire(t)
			mustWrite(t, db, write)
		})
	}
}

func TestAProcessThatCanRenewButNotWriteGivesUpItsSeat(t *testing.T) {
	db, wire, _ := behindAWire(t)
	seat := mustSit(t, db)
	for began, renewed := "", false; !renewed; time.Sleep(store.PollInterval) { // a renewal wakes nobody
		mustWrite(t, db, func(tx *store.Tx) error {
			until, _, err := store.One(tx, store.Value[string], `SELECT CAST(expires_at AS TEXT) FROM seats`)
			began, renewed = until, began != "" && began != until
			return err
		})
	}
	wire.Refuse(true)
	wire.CutAt("the mark")
	if err := db.Write(t.Context(), func(tx *store.Tx) error { return tx.Exec(`SELECT 'the mark'`) }); err == nil {
		t.Fatal("the write was not cut")
	}
	wantLost(t, seat)
}

func TestTroubleThatOnlyThePollMetEndsWithTheOutage(t *testing.T) {
	db, wire, _ := behindAWire(t)
	ran := make(chan struct{}, 8)
	stop, err := db.Follow(t.Context(), "a topic", func(tx *store.Tx) error {
		tx.AfterCommit(func() { ran <- struct{}{} })
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	<-ran
	wire.Unplug()
	for !db.Troubled() {
		time.Sleep(store.PollInterval)
	}
	wire.Refuse(false)
	select {
	case <-ran:
	case <-standin.Context(t).Done():
	}
	if db.Troubled() {
		t.Error("the database still counts as away")
	}
}

func TestAConnectionThatOnlyReadsIsReplaced(t *testing.T) {
	db, _, _ := behindAWire(t)
	mustWrite(t, db, func(tx *store.Tx) error { return tx.Exec(`SET default_transaction_read_only = on`) })
	if err := db.Write(t.Context(), takeNumber); !errors.Is(err, store.ErrUnavailable) || !strings.Contains(store.Explained(err).Error(), "primary") {
		t.Errorf("got %v", err)
	}
	mustWrite(t, db, takeNumber)
	wantLast(t, db, 2)
}

func TestSeveralProcessesMayMakeTheTablesAtOnce(t *testing.T) {
	standin.NeedPostgres(t)
	t.Parallel()
	server := standin.Server(t, t.TempDir())
	var opening sync.WaitGroup
	for range 4 {
		opening.Go(func() {
			db, err := server.Open(t.Context(), t.TempDir(), nil, standin.Log(t))
			if err == nil {
				err = errors.Join(db.Write(t.Context(), takeNumber), db.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	opening.Wait()
	wantLast(t, openOn(t, server), 4)
}

func TestAURLThatCannotBeUsedIsExplainedWithoutItsPassword(t *testing.T) {
	// Each has a setting that is refused too, so none is ever dialled.
	for address, want := range map[string]string{
		"postgres://me:12/sesame@db.example/reins?sslmode=no":             "percent-encoded",
		"postgres://me:12?sesame@db.example/reins?&sslmode=no":            "percent-encoded",
		"postgres://me:a@b/sesame@db.example/reins?sslmode=no":            "percent-encoded",
		"postgres://me:a%sesame@db.example/reins?sslmode=no":              "percent-encoded",
		"postgres://me:sesame@db.example/reins?sslmode=no":                "sslmode",
		"postgres://db.example/reins?user=a@b&password=sesame&sslmode=no": "sslmode",
	} {
		_, err := store.Server{URL: address}.Open(t.Context(), t.TempDir(), nil, standin.Log(t))
		if err == nil || strings.Contains(err.Error(), "sesame") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", address, err)
		}
	}
}
