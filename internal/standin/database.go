package standin

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"reins/internal/store"
)

// postgresVariable names a server, on which the tests then keep their data in place of SQLite.
const postgresVariable = "REINS_TEST_POSTGRES"

// OnPostgres reports whether this run of the tests is on PostgreSQL.
func OnPostgres() bool { return os.Getenv(postgresVariable) != "" }

// NeedSQLite skips a test of what only SQLite has, in the run on PostgreSQL.
func NeedSQLite(t testing.TB, why string) {
	if t.Helper(); OnPostgres() {
		t.Skip("only on SQLite: " + why)
	}
}

// NeedPostgres skips a test of what only PostgreSQL has, in the run on SQLite. CI makes both runs.
func NeedPostgres(t testing.TB) {
	if t.Helper(); !OnPostgres() {
		t.Skip("set " + postgresVariable + " to the URL of a PostgreSQL database to run this")
	}
}

// Server is where a data folder's data is kept in this run: on PostgreSQL, a
// schema of its own, which goes when the test that first asked for it ends.
func Server(t testing.TB, dir string) store.Server {
	t.Helper()
	if !OnPostgres() {
		return store.Server{}
	}
	address, err := url.Parse(os.Getenv(postgresVariable))
	if err != nil {
		t.Fatal(err)
	}
	schema := fmt.Sprintf("test_%.8x", sha256.Sum256([]byte(dir)))
	if created := administer(t, `CREATE SCHEMA `+schema); created == nil {
		t.Cleanup(func() {
			if err := administer(t, `DROP SCHEMA `+schema+` CASCADE`); err != nil {
				t.Log(err)
			}
		})
	} // else it is there already, or opening it will say why not
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	server := store.Server{URL: address.String()}
	if onFakeClock() {
		server.FakeClock = &commits
	}
	return server
}

// commits may count those of other tests too, which costs only a look.
var commits atomic.Int64

// onFakeClock knows a synctest bubble by its time, which has no monotonic reading.
func onFakeClock() bool { now := time.Now(); return now == now.Round(0) } //nolint:staticcheck // == compares that reading too

func administer(t testing.TB, statement string) error {
	ctx := context.WithoutCancel(t.Context())
	conn, err := pgx.Connect(ctx, os.Getenv(postgresVariable))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

// PointSettings adds this run's database to the settings in a data folder, unless they name one.
func PointSettings(t testing.TB, dir string) {
	t.Helper()
	PointFile(t, filepath.Join(dir, "reins.toml"), dir)
}

// PointFile is PointSettings for settings that are kept elsewhere.
func PointFile(t testing.TB, path, dir string) {
	t.Helper()
	if !OnPostgres() {
		return
	}
	settings, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	if bytes.Contains(settings, []byte("[database]")) {
		return
	}
	settings = fmt.Appendf(settings, "\n[database]\nurl = %q\n", Server(t, dir).URL)
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(path, settings, 0o600)); err != nil {
		t.Fatal(err)
	}
}

// OpenDB opens a real database for dir until the test ends.
func OpenDB(t testing.TB, dir string) *store.DB {
	t.Helper()
	db, err := Server(t, dir).Open(t.Context(), dir, nil, Log(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}
