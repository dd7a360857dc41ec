package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"reins/internal/datadir"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const damaged = "the database is damaged; stop reins, and bring a backup back with `reins restore FILE --force`"

var errEmptied = errors.New("it is empty, though this folder has been used; bring a backup back with `reins restore FILE --force`, or delete it to start anew")

// PostgreSQL's codes.
const (
	readOnly     = "25006"
	badPassword  = "28P01"
	noDatabase   = "3D000"
	noSchema     = "3F000"
	notPermitted = "42501"
	diskFull     = "53100"
	serverFull   = "53300"
)

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// troubleOf says what an error of the database's means, and what to do. It is empty for any other.
func troubleOf(err error) string {
	switch codeOf(err) {
	case readOnly:
		return "the database server only reads; have database.url name the primary"
	case badPassword:
		return "the server refuses the user or the password in database.url"
	case serverFull:
		return "the server has no connection to spare; raise its max_connections"
	case noDatabase:
		return "reins does not make the database itself; make it with `createdb --owner=USER NAME`"
	case noSchema, notPermitted:
		return "the user in database.url must own the database, or a schema on its search_path"
	case diskFull:
		return "the database server's disk is full; free some space"
	}
	cause, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return ""
	}
	switch cause.Code() & 0xff { // the rest only refines it
	case codes.SQLITE_FULL:
		return "the disk is full; free some space"
	case codes.SQLITE_IOERR, codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN:
		return "the database's files cannot be used; check the disk's free space and health, and the data folder's permissions"
	case codes.SQLITE_BUSY:
		return "another program has kept the database locked; close it, or let it finish"
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
		return damaged
	}
	return ""
}

// Explained adds what to do, if err is the database's.
func Explained(err error) error {
	if trouble := troubleOf(err); trouble != "" {
		return fmt.Errorf("%w\n%s", err, trouble)
	}
	return err
}

// IsTrouble reports whether err is a fault of the database's, rather than of what was asked of it.
func IsTrouble(err error) bool { return troubleOf(err) != "" || errors.Is(err, ErrUnavailable) }

// Troubled reports whether writes are failing, or damage has been met since the database was opened.
func (db *DB) Troubled() bool { return db.writer.failing.Load() || db.writer.damaged.Load() }

// noteDamage is for an error that spares the transaction, as damage to one table does.
func (w *writer) noteDamage(err error) error {
	if err != nil && troubleOf(err) == damaged && !w.damaged.Swap(true) {
		w.log.Error(damaged, "err", err)
	}
	return err
}

// probe has a transaction write something, since one that does not would commit on a full disk too.
func (w *writer) probe() error {
	if w.trouble == "" || w.dialect != SQLite {
		return nil
	}
	return errors.Join(w.session.exec(`UPDATE numbers SET last = last + 1`), w.session.exec(`UPDATE numbers SET last = last - 1`))
}

// refuseEmptied keeps a file that has lost its content from passing for a new database.
func refuseEmptied(path string) error {
	info, missing := os.Stat(path)
	_, neverSeated := os.Stat(filepath.Join(filepath.Dir(path), datadir.Locks, "0.lock"))
	if missing == nil && neverSeated == nil && info.Size() == 0 {
		return errEmptied
	}
	return nil
}
