package store

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestANewerFormatOpensUnlessItNeedsANewerReader(t *testing.T) {
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	for _, statement := range []string{`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`, `UPDATE oldest_reader SET format = 9999`} {
		db, err := Open(t.Context(), dir, nil, log)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(db.Write(t.Context(), func(tx *Tx) error { return tx.Exec(statement) }), db.Close()); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Open(t.Context(), dir, nil, log); err == nil || !strings.Contains(err.Error(), "upgrade reins") {
		t.Errorf("got %v", err)
	}
}

func TestAMigrationBelowTheHighestAppliedStillRuns(t *testing.T) {
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	for range 2 { // the second DROP fails unless the table was made again
		db, err := Open(t.Context(), dir, nil, log)
		if err != nil {
			t.Fatal(err)
		}
		err = db.Write(t.Context(), func(tx *Tx) error {
			return errors.Join(tx.Exec(`DROP TABLE texts`), tx.Exec(`DELETE FROM goose_db_version WHERE version_id = 6`))
		})
		if err := errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestACopyHasTheDataButNoLogin(t *testing.T) {
	copied, log := t.TempDir(), slog.New(slog.DiscardHandler)
	db, err := Open(t.Context(), t.TempDir(), nil, log)
	if err != nil {
		t.Fatal(err)
	}
	err = db.Write(t.Context(), func(tx *Tx) error {
		return errors.Join(tx.Exec(`INSERT INTO channel_state (channel, name, value) VALUES ('wechat', 'session', 'the-login')`), tx.Exec(`INSERT INTO channel_health (channel, holder, state, cause, link, since) VALUES ('the-data', '', '', '', '', 0)`))
	})
	if err := errors.Join(err, db.CopyTo(t.Context(), copied), db.Close()); err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(filepath.Join(copied, fileName))
	if err != nil || bytes.Contains(file, []byte("the-login")) || !bytes.Contains(file, []byte("the-data")) {
		t.Errorf("the copy has the login, or lacks the data: %v", err)
	}
}
